"""From a file to a result that can be submitted: read, matched, decided on, scored and checked."""
