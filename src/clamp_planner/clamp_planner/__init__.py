"""Plans that are valid by construction, from a PDDL action model and a frozen language model."""
