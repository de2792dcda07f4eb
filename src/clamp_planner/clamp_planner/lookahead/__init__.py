"""What decoding uses of a guide."""
