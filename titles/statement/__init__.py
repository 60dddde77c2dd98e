"""A player's statement: its lines, how each award was calculated, and the chart."""
