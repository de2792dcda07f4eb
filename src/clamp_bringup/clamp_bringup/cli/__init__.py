"""The `clamp` command, a file for each subcommand."""
