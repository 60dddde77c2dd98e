"""The ledger's entries, the one routine that posts them, and amendments."""
