"""The desk's pages that touch points and titles."""
