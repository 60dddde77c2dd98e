"""PBN, the Portable Bridge Notation."""
