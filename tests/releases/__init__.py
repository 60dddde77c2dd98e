"""What each release offered and stored, and the tests that hold later code to it."""
