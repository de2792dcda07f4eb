"""From a frame to named masks."""
