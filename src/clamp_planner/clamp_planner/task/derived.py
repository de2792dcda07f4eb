"""Keeps derived facts up to date, looking only at the definitions that a change can affect."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, State

_Readers = dict[int, list[int]]
"""For each fact, the heads whose bodies have it."""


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
            stratum.derive(facts, set(stratum.bodies))
        return frozenset(facts)

    def updated(self, before: State, after: State) -> State:
        """Corrects the derived facts of `after`, which are still those of `before`."""
        facts = set(after)
        added = set(after - before)
        deleted = set(before - after)
        for stratum in self._strata:
            stratum.update(facts, added, deleted)
        return frozenset(facts)


class _Stratum:
    def __init__(self, derivations: Sequence[Derivation]) -> None:
        self.bodies = {derivation.fact: derivation.body for derivation in derivations}
        self._needing: _Readers = defaultdict(list)
        self._forbidding: _Readers = defaultdict(list)
        for derivation in derivations:
            checkpoint()
            for fact, value in derivation.body.literals():
                readers = self._needing if value else self._forbidding
                readers[fact].append(derivation.fact)

    def update(self, facts: set[int], added: set[int], deleted: set[int]) -> None:
        """Delete and rederive (DRed). What changes is put into `added` and `deleted` too.

        A head can become false only if it holds and has lost a literal, and true only if it has gained one.
        """
        doubted: set[int] = set()
        weakened = _heads(self._needing, deleted) | _heads(self._forbidding, added)
        while lost := weakened & facts:
            facts -= lost
            doubted |= lost
            weakened = _heads(self._needing, lost)
        strengthened = _heads(self._needing, added) | _heads(self._forbidding, deleted)
        derived = self.derive(facts, (doubted | strengthened) - facts)
        added |= derived - doubted
        deleted |= doubted - derived

    def derive(self, facts: set[int], due: set[int]) -> set[int]:
        """Adds to `facts` the heads that follow, starting with those that are due. Returns what it added."""
        derived = set()
        while implied := [head for head in due if self.bodies[head].holds(facts)]:
            checkpoint()
            facts.update(implied)
            derived.update(implied)
            due = _heads(self._needing, implied) - facts
        return derived


def _heads(readers: _Readers, facts: Iterable[int]) -> set[int]:
    return {head for fact in facts for head in readers.get(fact, ())}
