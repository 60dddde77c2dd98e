"""Each change of state, as one verb-named function. Pages, commands and jobs only call these."""
