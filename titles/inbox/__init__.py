"""What visitors and organisers ask of the secretary, and the one queue in which it waits."""
