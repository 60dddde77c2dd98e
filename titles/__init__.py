"""What it adds up to: the ledger, years, standings, titles and the public pages."""
