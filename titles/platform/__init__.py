"""The part of the organisers' API that tells of their own players."""
