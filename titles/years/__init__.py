"""Year starts, at which balances are depreciated."""
