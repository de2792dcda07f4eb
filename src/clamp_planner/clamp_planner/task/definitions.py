"""Replaces derived facts in rules by their definitions, so that heuristics can see what changes them."""

from collections.abc import Sequence

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, GroundLiteral, literal
from clamp_planner.task.derived import Derivation

# Definitions that build on each other can double in size at each level.
_MAX_ATOMS = 500_000
_MAX_LEVELS = 8


class Definitions:
    """A condition means the same either way, so one that would grow too large is left as it is."""

    def __init__(self, strata: Sequence[Sequence[Derivation]]) -> None:
        self._bodies: dict[int, Condition] = {}
        self._sizes: dict[int, int] = {}
        self._inlined: dict[GroundLiteral, Condition] = {}
        self._atoms_left = _MAX_ATOMS
        levels: dict[int, int] = {}
        for stratum in strata:
            for fact, body, recursive in stratum:
                checkpoint()
                level = 1 + max((levels.get(used, 0) for used in body.occurrences()), default=0)
                if not recursive and level <= _MAX_LEVELS:
                    levels[fact] = level
                    self._bodies[fact] = body
                    self._sizes[fact] = self._size(body)

    def inlined(self, condition: Condition) -> Condition:
        """Returns the condition with its derived facts replaced, while the budget of atoms lasts."""
        growth = sum(self._sizes.get(fact, 0) for fact in condition.occurrences())
        if growth > self._atoms_left:
            return condition
        self._atoms_left -= growth
        return condition.rewritten(self._literal)

    def _size(self, condition: Condition) -> int:
        return sum(self._sizes.get(fact, 1) for fact in condition.occurrences())

    def _literal(self, fact: int, value: bool) -> Condition:
        if (fact, value) not in self._inlined:
            if fact in self._bodies:
                body = self._bodies[fact] if value else self._bodies[fact].negated()
                self._inlined[fact, value] = body.rewritten(self._literal)
            else:
                self._inlined[fact, value] = literal(fact, value)
        return self._inlined[fact, value]
