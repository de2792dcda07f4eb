Step[] steps  # In order; empty if the goal already holds
