"""Released paths and names that the project no longer uses. See `registry.released`."""
