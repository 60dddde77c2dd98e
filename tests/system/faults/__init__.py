"""A package, so that its sites are stopped when its tests end."""
