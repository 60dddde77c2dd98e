"""The pages of a player who is signed in."""
