"""Keeps derived facts up to date, looking only at the definitions that a change can affect."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, State


class Derivation(NamedTuple):
    """A ground axiom: the fact holds wherever the body does."""

    fact: int
    body: Condition
    recursive: bool


class Deriver:
    """Evaluates stratified axioms, one stratum after another."""

    def __init__(self, strata: Sequence[Sequence[Derivation]]) -> None:
        self._strata = [_Stratum(stratum) for stratum in strata]

    def first(self, basic: State) -> State:
        """Returns the state that has these basic facts and all that follows from them."""
        facts = set(basic)
        for stratum in self._strata:
            stratum.recompute(facts, set(stratum.bodies))
        return frozenset(facts)

    def updated(self, before: State, after: State) -> State:
        """Corrects the derived facts of `after`, which are still those of `before`."""
        facts = set(after)
        changed = set(before ^ after)
        for stratum in self._strata:
            changed |= stratum.recompute(facts, stratum.affected_by(changed))
        return frozenset(facts)


class _Stratum:
    def __init__(self, derivations: Sequence[Derivation]) -> None:
        self.bodies = {derivation.fact: derivation.body for derivation in derivations}
        self._readers: dict[int, list[int]] = defaultdict(list)
        for derivation in derivations:
            checkpoint()
            for fact, _ in derivation.body.literals():
                self._readers[fact].append(derivation.fact)

    def affected_by(self, changed: Iterable[int]) -> set[int]:
        affected: set[int] = set()
        while changed := self._reading(changed) - affected:
            affected |= changed
        return affected

    def recompute(self, facts: set[int], heads: set[int]) -> set[int]:
        """Brings those heads to their least fixed point in `facts`, and gives the ones that changed."""
        held = facts & heads
        facts -= held
        due = heads
        while implied := [head for head in due if self.bodies[head].holds(facts)]:
            checkpoint()
            facts.update(implied)
            due = self._reading(implied) - facts
        return held ^ (facts & heads)

    def _reading(self, facts: Iterable[int]) -> set[int]:
        return {head for fact in facts for head in self._readers.get(fact, ())}
