"""Getting the tool to a pose safely."""
