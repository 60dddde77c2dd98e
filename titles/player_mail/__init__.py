"""The mail that players choose."""
