"""Taking over the past: the bulk load of results, and opening balances."""
