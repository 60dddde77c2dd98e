"""A package, since the processes that it forks would run a plain module again, and so get its settings."""
