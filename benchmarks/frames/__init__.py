"""Perception on labelled RGB-D frames, and how long a look takes."""
