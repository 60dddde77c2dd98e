"""One reader per file format. Pure functions: nothing here imports Django."""
