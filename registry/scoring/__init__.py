"""From a ranking to awards. Pure functions: nothing here imports Django."""
