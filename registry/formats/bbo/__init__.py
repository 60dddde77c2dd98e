"""Results from Bridge Base Online: its leaderboard page, and the CSV that BBO Extractor makes."""
