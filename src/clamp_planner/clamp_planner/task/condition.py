"""Ground formulas over numbered facts, with negation pushed to the leaves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from collections.abc import Set as AbstractSet
from itertools import chain, starmap
from typing import NamedTuple

State = frozenset[int]
"""The numbers of the facts that are true."""
GroundLiteral = tuple[int, bool]
"""A fact's number and a truth value."""

NO_FACTS: State = frozenset()


class Condition(NamedTuple):
    """All of `true`, none of `false`, and one alternative of each of `choices`."""

    true: State = NO_FACTS
    false: State = NO_FACTS
    choices: tuple[tuple[Condition, ...], ...] = ()

    def holds(self, state: AbstractSet[int]) -> bool:
        if not (self.true <= state and self.false.isdisjoint(state)):
            return False
        # Plain loops: this is the planner's innermost call, and generators double its time.
        for choice in self.choices:
            for alternative in choice:
                if alternative.holds(state):
                    break
            else:
                return False
        return True

    def unmet_parts(self, state: State) -> int:
        """How many of its literals and disjunctions do not hold."""
        unmet = [choice for choice in self.choices if not any(option.holds(state) for option in choice)]
        return len(self.true - state) + len(self.false & state) + len(unmet)

    def negated(self) -> Condition:
        return any_of(
            [
                *(literal(fact, False) for fact in self.true),
                *(literal(fact) for fact in self.false),
                *(all_of(alternative.negated() for alternative in choice) for choice in self.choices),
            ]
        )

    @property
    def required(self) -> list[GroundLiteral]:
        """The literals that stand under no disjunction."""
        positive = [(fact, True) for fact in sorted(self.true)]
        negative = [(fact, False) for fact in sorted(self.false)]
        return positive + negative

    @property
    def alternatives(self) -> tuple[Condition, ...]:
        """The disjuncts if this is a plain disjunction, and otherwise the condition itself."""
        if len(self.choices) == 1 and not (self.true or self.false):
            return self.choices[0]
        return (self,)

    def occurrences(self) -> Iterator[int]:
        """Yields the fact of each literal, once for each time that it occurs."""
        yield from self.true
        yield from self.false
        for choice in self.choices:
            for alternative in choice:
                yield from alternative.occurrences()

    def literals(self) -> set[GroundLiteral]:
        """Returns every literal, including those under disjunctions."""
        return set(self.required).union(*(c.literals() for choice in self.choices for c in choice))

    def rewritten(self, replacement: Callable[[int, bool], Condition]) -> Condition:
        """Returns the condition with each literal replaced by `replacement(fact, value)`."""
        choices = (any_of(c.rewritten(replacement) for c in choice) for choice in self.choices)
        return all_of(chain(starmap(replacement, self.required), choices))


ALWAYS = Condition()
NEVER = Condition(choices=((),))


def all_of(parts: Iterable[Condition]) -> Condition:
    """Returns the conjunction of the parts, which is `NEVER` if they plainly contradict each other."""
    needed = []
    for part in parts:
        if part is NEVER:
            return NEVER
        if part is not ALWAYS:
            needed.append(part)
    if len(needed) < 2:
        return needed[0] if needed else ALWAYS
    trues, falses, choices = zip(*needed, strict=True)
    true = union(trues)
    false = union(falses)
    return Condition(true, false, tuple(chain(*choices))) if true.isdisjoint(false) else NEVER


def union(sets: Iterable[State]) -> State:
    """Shares a lone set rather than copying it: these are most of a large task's memory."""
    filled = list(filter(None, sets))
    if len(filled) > 1:
        return filled[0].union(*filled[1:])
    return filled[0] if filled else NO_FACTS


def literal(fact: int, value: bool = True) -> Condition:
    """Returns the condition that the fact has that truth value."""
    return Condition(true=frozenset([fact])) if value else Condition(false=frozenset([fact]))


def any_of(parts: Iterable[Condition]) -> Condition:
    """Returns the disjunction of the parts, with nested disjunctions flattened."""
    alternatives: list[Condition] = []
    for part in parts:
        if part is ALWAYS:
            return ALWAYS
        if part is not NEVER:
            alternatives += part.alternatives
    if len(alternatives) == 1:
        return alternatives[0]
    return Condition(choices=(tuple(alternatives),)) if alternatives else NEVER
