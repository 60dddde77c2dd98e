"""Editions of the official list: numbered, dated and never changed."""
