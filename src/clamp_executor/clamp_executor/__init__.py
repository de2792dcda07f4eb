"""The closed loop that carries out plans on an arm."""
