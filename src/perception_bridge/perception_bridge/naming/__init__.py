"""What things are called, and which of them a phrase means."""
