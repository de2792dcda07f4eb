"""How large a task may be. Past a limit it is refused before any costly work."""

MAX_NESTING = 100
MAX_OBJECTS = 5_000
MAX_TYPES = 1_000
MAX_AXIOMS = 500
MAX_PARAMETERS = 100
MAX_GROUND_ACTIONS = 500_000
MAX_EXPANSION = 3_000_000
"""Atoms in the conditions, effects and rules, with every quantifier written out."""
MAX_RULES = 20_000
"""With every outer `forall` written out."""
MAX_INSTRUCTION_LENGTH = 2_000
MAX_HIDDEN_STATES = 512
