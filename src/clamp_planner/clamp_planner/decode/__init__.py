"""Writing a plan token by token, under masks."""
