"""Backups: one zip file of the database, the original files and the secret key."""
