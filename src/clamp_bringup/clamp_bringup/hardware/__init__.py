"""Setting up and checking a real cell."""
