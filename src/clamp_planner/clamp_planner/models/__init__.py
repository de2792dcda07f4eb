"""Language models that score candidate tokens."""
