"""What an organiser's program needs to follow the site: its tokens, and the feed of changes that the first opens."""
