"""A stand-in for the xArm controller, on loopback, that drives the simulated arm."""
