"""Balances and titles taken over from earlier records."""
