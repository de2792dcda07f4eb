"""Ties a domain to what the camera sees and what the arm can do."""
