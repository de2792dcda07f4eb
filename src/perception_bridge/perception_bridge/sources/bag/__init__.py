"""Frames from a ROS 2 or ROS 1 bag."""
