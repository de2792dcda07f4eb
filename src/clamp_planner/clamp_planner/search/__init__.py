"""Finding, shortening and repairing witnesses: plans that prove a goal can still be reached."""
