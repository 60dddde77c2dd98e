"""Signs of farming, and withdrawing a span of results."""
