"""From a domain and a scene or problem to a ground task."""
