"""The numbers of a ground task.

A state stays a set of fact numbers. Each comparison is a fact, which is kept up to date as a derived one is.
The values themselves are one further fact, the largest, which stands for an entry in a table of valuations.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Literal, NamedTuple

from clamp_planner.limits import LimitError
from clamp_planner.pddl.arithmetic import COMPARE, is_met, simplest, updated, value_of
from clamp_planner.pddl.model import Atom, Comparison, Expression, Number, Operation
from clamp_planner.task.condition import State
from clamp_planner.task.linear import Linear, as_linear
from clamp_planner.task.operators import GroundUpdate, Operator

FIRST_VALUATION = 1 << 40
"""No atom has a fact number this large."""

_MOST_REPEATS = 2_000
NEVER_ENOUGH = 10**9
"""The repeats of an operator that does not move a comparison the right way."""

Valuation = tuple[Number | None, ...]


class Move(NamedTuple):
    """What an update does to a variable, as far as that is the same in every state."""

    variable: Atom
    kind: Literal["up", "down", "to", "any"]
    value: Number = 0
    """For `to`."""


class Numbers:
    def __init__(self, first: Mapping[Atom, Number | None], comparisons: Mapping[int, Comparison]) -> None:
        """`first` has each variable's initial value. `comparisons` are by fact, and read only variables."""
        self.comparisons = comparisons
        self.has_overflowed = False
        self._places = {variable: place for place, variable in enumerate(first)}
        self._valuations: list[Valuation] = []
        self._facts: dict[Valuation, int] = {}
        self._first = tuple(first.values())
        self._margins = {fact: _margin_of(comparison) for fact, comparison in comparisons.items()}
        self._readers: dict[Atom, list[int]] = defaultdict(list)
        for fact, comparison in comparisons.items():
            for variable in dict.fromkeys(comparison.terms):
                self._readers[variable].append(fact)
        self._watches = {variable: self._watch(variable) for variable in first}

    def first(self) -> State:
        """The facts that the initial state has of its numbers."""
        true = (fact for fact in self.comparisons if self._holds(fact, self._first))
        return frozenset([self._fact_of(self._first), *true])

    def after(self, operator: Operator, before: State, after: State) -> State:
        """Corrects the numbers of `after`, which are still those of `before`."""
        old_fact = max(before)
        old = self._valuations[old_fact - FIRST_VALUATION]
        new = list(old)
        for update in operator.updates:
            if update.condition.holds(before):
                place = self._places[update.variable]
                new[place] = updated(update.operator, new[place], self._value(update.amount, old))
        valuation = tuple(new)
        facts = set(after)
        facts.remove(old_fact)
        facts.add(self._fact_of(valuation))
        for update in operator.updates:
            place = self._places[update.variable]
            if new[place] != old[place]:
                watch = self._watches[update.variable]
                facts -= watch.facts
                facts |= watch.true_at(new[place])
                facts.update([fact for fact in watch.others if self._holds(fact, valuation)])
        return frozenset(facts)

    def helped_by(self, move: Move) -> Iterator[tuple[int, bool]]:
        """Each comparison that the move may make true or false. It can change no other in that way."""
        for fact in self._readers[move.variable]:
            comparison = self.comparisons[fact]
            margin = self._margins[fact]
            if move.kind == "to" and set(comparison.terms) == {move.variable}:
                yield fact, is_met(comparison, lambda _: move.value)
            elif move.kind in ("to", "any") or margin is None or comparison.operator == "=":
                yield from ((fact, True), (fact, False))
            else:
                is_rising = (margin.weights[move.variable] > 0) == (move.kind == "up")
                yield fact, is_rising == (comparison.operator in (">", ">="))

    def repeats(self, fact: int, operator: Operator, state: State) -> int:
        """About how many steps of the operator would turn the comparison round. At least 1."""
        margin = self._margins[fact]
        if margin is None:
            return 1
        valuation = self._valuations[max(state) - FIRST_VALUATION]
        gain: Number = 0
        for update in operator.updates:
            weight = margin.weights.get(update.variable, 0)
            if not weight:
                continue
            if update.operator not in ("increase", "decrease"):
                return 1
            with suppress(LimitError):
                amount = self._value(update.amount, valuation) or 0
                gain += weight * amount if update.operator == "increase" else -weight * amount
        values = (weight * (valuation[self._places[term]] or 0) for term, weight in margin.weights.items())
        now = margin.constant + sum(values)
        if not gain or now * gain > 0:
            return NEVER_ENOUGH
        steps = min(Fraction(-now, gain), Fraction(_MOST_REPEATS))
        must_pass = COMPARE[self.comparisons[fact].operator](0, 0) == (fact in state)
        return max(1, math.floor(steps) + 1 if must_pass else math.ceil(steps))

    def _watch(self, variable: Atom) -> "_Watch":
        readers = self._readers[variable]
        alone = {}
        for fact in readers:
            margin = self._margins[fact]
            if margin and list(margin.weights) == [variable]:
                alone[fact] = self.comparisons[fact], margin
        return _Watch(variable, alone, [fact for fact in readers if fact not in alone])

    def _holds(self, fact: int, valuation: Valuation) -> bool:
        comparison = self.comparisons[fact]
        margin = self._margins[fact]
        if margin is None:
            return is_met(comparison, lambda term: valuation[self._places[term]])
        total = margin.constant
        for term, weight in margin.weights.items():
            value = valuation[self._places[term]]
            if value is None:
                return comparison.if_undefined
            total += weight * value
        return COMPARE[comparison.operator](total, 0)

    def _value(self, expression: Expression, valuation: Valuation) -> Number | None:
        return value_of(expression, lambda term: valuation[self._places[term]])

    def _fact_of(self, valuation: Valuation) -> int:
        fact = self._facts.setdefault(valuation, FIRST_VALUATION + len(self._valuations))
        if fact - FIRST_VALUATION == len(self._valuations):
            self._valuations.append(valuation)
        return fact


class _Watch:
    """The comparisons that read one variable. Most read no other, so they are remembered by its value."""

    def __init__(
        self, variable: Atom, alone: Mapping[int, tuple[Comparison, Linear]], others: Sequence[int]
    ) -> None:
        self.facts = frozenset([*alone, *others])
        self.others = others
        self._tests = [
            (
                fact,
                COMPARE[comparison.operator],
                simplest(margin.weights[variable]),
                simplest(-margin.constant),
            )
            for fact, (comparison, margin) in alone.items()
        ]
        undefined = frozenset(fact for fact, (comparison, _) in alone.items() if comparison.if_undefined)
        self._true_at: dict[Number | None, State] = {None: undefined}

    def true_at(self, value: Number | None) -> State:
        if value not in self._true_at:
            assert value is not None, "that is known from the start"
            true = [fact for fact, compare, weight, bound in self._tests if compare(weight * value, bound)]
            self._true_at[value] = frozenset(true)
        return self._true_at[value]


def move_of(update: GroundUpdate) -> Move:
    variable, amount = update.variable, update.amount
    if isinstance(amount, Atom | Operation) or update.operator in ("scale-up", "scale-down"):
        return Move(variable, "any")
    if update.operator == "assign":
        return Move(variable, "to", amount)
    return Move(variable, "up" if (amount > 0) == (update.operator == "increase") else "down")


def _margin_of(comparison: Comparison) -> Linear | None:
    """Its left side less its right."""
    return as_linear(Operation("-", comparison.left, comparison.right))
