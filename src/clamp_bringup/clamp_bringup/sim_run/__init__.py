"""Running and scoring tasks in the simulator."""
