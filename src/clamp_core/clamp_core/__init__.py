"""Data types and protocols that the other CLAMP packages share."""
