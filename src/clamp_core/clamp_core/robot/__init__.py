"""What every arm has in common: the pose of its tool, and the calls that move it."""
