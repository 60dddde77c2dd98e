"""The Django admin, made into the secretary's desk."""
