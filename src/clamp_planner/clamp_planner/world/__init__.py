"""A problem that other programs edit, and plans that are carried out on it with no camera or arm."""
