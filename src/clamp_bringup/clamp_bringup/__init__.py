"""The `clamp` command, and the wiring of the other packages."""
