"""USEBIO XML, which most scoring programs write."""
