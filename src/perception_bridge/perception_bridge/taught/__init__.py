"""Things that a user has taught by showing them, such as parts with no English name."""
