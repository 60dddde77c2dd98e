"""Made-up data, played out through the real services."""
