"""Lookahead that ranks admissible actions."""
