"""The scheme's figures, the replay, the outlook, and their twins in SQL."""
