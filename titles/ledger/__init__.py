"""Whatever writes results to the ledger: the one posting routine, amendments and links."""
