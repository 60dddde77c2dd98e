"""What staff do to players: editing, linking, banning and granting titles."""
