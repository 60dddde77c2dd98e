"""Numbered rows of text from any kind of table, before anyone knows what its columns mean."""
