"""A folder for each run, and a page made from it."""
