"""What the ledger adds up to: the stored standings, and what a change would do to them."""
