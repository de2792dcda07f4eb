"""How large a task may be. Sizes are counted before the work where they can be, and else as it goes."""

from clamp_core.errors import InputError

MAX_NESTING = 100
"""Parentheses inside one another."""
MAX_OBJECTS = 5_000
MAX_TYPES = 1_000
MAX_AXIOMS = 500
MAX_PARAMETERS = 100
MAX_DIGITS = 1_000
"""In the numerator or the denominator of a product or a quotient."""
MAX_NUMERIC_CASES = 64
"""Ways in which the start of a durative action may change the numbers of one later condition or effect."""
MAX_LITERAL_TIMES = 200
"""Different times among the timed initial literals."""
MAX_GROUND_ACTIONS = 500_000
MAX_GROUND_FACTS = 500_000
"""Facts that actions and derived predicates may add to the first state."""
MAX_CONDITIONAL_EFFECTS = 200_000
"""Conditional effects in all ground actions together."""
MAX_PARTIAL_MATCHES = 20_000_000
"""Argument lists that fit a part of a precondition, and are tried against the rest."""
MAX_EXPANSION = 3_000_000
"""Atoms in the goal, in one step, or in all derived predicates, with every quantifier written out."""
MAX_RULE_EXPANSION = 500_000
"""The same for the rules, which are judged in every state."""
MAX_GROUND_ATOMS = 8_000_000
"""Atoms in all ground actions together."""
MAX_OPEN_ATOMS = 500_000
"""Atoms under quantifiers that the facts which never change do not settle. These stay in memory."""
MAX_RULES = 20_000
"""Rules, with every outer `forall` written out."""
MAX_PLAN_STEPS = 100_000
MAX_REPLAYED_ATOMS = 30_000_000
"""Atoms in the steps of a plan, and in the rules and derived predicates of each state along it."""
MAX_REPLAYED_FACTS = 10_000_000
"""Facts in all the states along a plan together."""
MAX_RESTATED_LENGTH = 500
"""Characters. A longer instruction must be in plain commands."""
MAX_INSTRUCTION_LENGTH = 2_000
"""In characters."""
MAX_HIDDEN_STATES = 512
"""Hidden states of a trained guide."""


class LimitError(InputError):
    """A task is past one of these limits."""


class BoundedCount:
    """A running count that may not pass its limit."""

    def __init__(self, limit: int, unit: str) -> None:
        """`unit` names what is counted, such as "atoms", for the error."""
        self._limit = limit
        self._unit = unit
        self._spent = 0

    def spend(self, amount: int, where: str) -> None:
        """Adds to the count. Past the limit it raises `LimitError`, which names the work by `where`."""
        self.require_room(amount, where)
        self._spent += amount

    def require_room(self, amount: int, where: str) -> None:
        """Raises as `spend` would, but adds nothing."""
        if self._spent + amount > self._limit:
            raise LimitError(
                f"The task is past the limit of {self._limit} {self._unit} (at {where}). "
                "Use fewer objects, fewer variables or narrower types."
            )
