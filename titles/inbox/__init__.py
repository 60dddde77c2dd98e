"""What players and organisers ask of the secretary."""
