"""How a player proves an account, and what they can then change."""
