"""A robot cell: its settings, its workspace, its fixtures and its address."""
