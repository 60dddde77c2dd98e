"""Who played: accounts, appearances, search and likely duplicates."""
