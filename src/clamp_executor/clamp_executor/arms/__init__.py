"""Drivers for real arms."""
