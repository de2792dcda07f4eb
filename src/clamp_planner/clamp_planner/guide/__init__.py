"""The tools that train, adapt and store guides. They use the planner; what it uses is in `lookahead`."""
