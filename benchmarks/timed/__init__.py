"""Other people's temporal and numeric PDDL."""
