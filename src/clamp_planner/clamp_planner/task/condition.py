"""Ground formulas over numbered facts, with negation pushed to the leaves."""

from __future__ import annotations

from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from typing import NamedTuple

State = frozenset[int]

NO_FACTS: State = frozenset()


class Condition(NamedTuple):
    """All of `true`, none of `false`, and one alternative of each of `choices`."""

    true: State = NO_FACTS
    false: State = NO_FACTS
    choices: tuple[tuple[Condition, ...], ...] = ()

    def holds(self, state: AbstractSet[int]) -> bool:
        if not (self.true <= state and self.false.isdisjoint(state)):
            return False
        return not self.choices or all(any(c.holds(state) for c in choice) for choice in self.choices)

    def negated(self) -> Condition:
        return any_of(
            [
                *(Condition(false=frozenset([fact])) for fact in self.true),
                *(Condition(true=frozenset([fact])) for fact in self.false),
                *(all_of(alternative.negated() for alternative in choice) for choice in self.choices),
            ]
        )


ALWAYS = Condition()
NEVER = Condition(choices=((),))


def all_of(parts: Iterable[Condition]) -> Condition:
    true = false = NO_FACTS
    choices: tuple[tuple[Condition, ...], ...] = ()
    for part in parts:
        if part is NEVER:
            return NEVER
        if part.true:
            true = true | part.true if true else part.true
        if part.false:
            false = false | part.false if false else part.false
        choices += part.choices
    if not true.isdisjoint(false):
        return NEVER
    return Condition(true, false, choices) if true or false or choices else ALWAYS


def any_of(parts: Iterable[Condition]) -> Condition:
    alternatives = []
    for part in parts:
        if part is ALWAYS:
            return ALWAYS
        if part is not NEVER:
            alternatives.append(part)
    if len(alternatives) == 1:
        return alternatives[0]
    return Condition(choices=(tuple(alternatives),)) if alternatives else NEVER
