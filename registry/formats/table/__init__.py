"""The results table: a row for each entrant or player, under headings that people choose."""
