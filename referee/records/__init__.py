"""Writing, reading and verifying records."""
