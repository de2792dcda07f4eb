"""Where to grasp, where to let go, and how a fixture moves."""
