"""Pairs of literals that can never hold together (h²)."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.search.bitsets import bitset, symmetric_closure
from clamp_planner.task.condition import NO_FACTS, Condition, GroundLiteral, State
from clamp_planner.task.operators import ConditionalEffect, Operator
from clamp_planner.task.task import Task

# The table grows with the square of this; past it nothing is claimed.
_MAX_LITERALS = 30_000


class _Change(NamedTuple):
    needs: list[int]
    adds: list[int]
    deletes: list[int]
    also: int = 0
    """A bit for each literal that the step's other effects may add at the same time."""


class Mutexes:
    """Errs towards calling literals compatible: disjunctions and axioms are ignored."""

    def __init__(self, task: Task) -> None:
        followed = _followed_literals(task)
        if len(followed) > _MAX_LITERALS:
            followed = []
        self._numbers = {part: number for number, part in enumerate(followed)}
        given = {n for (fact, value), n in self._numbers.items() if (fact in task.basic_init) == value}
        self._reached = bitset(given)
        # Bit g of row f is set once some reachable state may hold both f and g.
        self._rows = [self._reached if number in given else 0 for number in range(len(followed))]
        changes = [change for op in task.operators for change in self._changes(op)]
        while self._sweep(changes):
            self._rows = symmetric_closure(self._rows)

    def exclusive(self, first: GroundLiteral, second: GroundLiteral) -> bool:
        """True proves that no reachable state holds both."""
        numbers = self._numbers
        if first not in numbers or second not in numbers:
            return False
        return not self._rows[numbers[first]] >> numbers[second] & 1

    def compatible(self, literals: Iterable[GroundLiteral]) -> bool:
        """False proves that no reachable state holds them all."""
        numbers = [self._numbers[part] for part in literals if part in self._numbers]
        return self._alongside(numbers) is not None

    def ruled_out_after(
        self, operator: Operator, literals: Iterable[GroundLiteral]
    ) -> frozenset[GroundLiteral]:
        """Returns those of the literals that cannot hold just after the operator."""
        unconditional = self._changes(operator)[0]
        after = self._after(unconditional)
        numbers = self._numbers
        return frozenset(part for part in literals if part in numbers and not after >> numbers[part] & 1)

    def _changes(self, op: Operator) -> list[_Change]:
        """What the operator always does, and then what it does when each conditional effect fires."""
        checkpoint()
        needs = op.precondition
        always = _Change(
            needs=self._known(needs.true, needs.false),
            adds=self._known(op.adds, op.deletes - op.adds),
            deletes=self._known(op.deletes.union(*(_never_kept(e, needs) for e in op.conditional)), op.adds),
        )
        if not op.conditional:
            return [always]
        effects = _one_for_each_condition(op.conditional)
        adds = [self._known(e.adds, e.deletes - op.adds) for e in effects]
        bits = list(map(bitset, adds))
        everything = bitset(chain(always.adds, *adds))
        needing: dict[GroundLiteral, set[int]] = defaultdict(set)
        for number, effect in enumerate(effects):
            for part in effect.condition.required:
                needing[part].add(number)
        changes = [always._replace(also=everything)]
        for effect, own in zip(effects, adds, strict=True):
            checkpoint()
            condition = effect.condition
            # Effects whose conditions contradict this one cannot fire with it.
            rivals = set[int]().union(*(needing[fact, not value] for fact, value in condition.required))
            also = everything
            if rivals:
                also = reduce(or_, (b for n, b in enumerate(bits) if n not in rivals), bitset(always.adds))
            deletes = always.deletes + self._known(effect.deletes, effect.adds)
            changes.append(
                _Change(always.needs + self._known(condition.true, condition.false), own, deletes, also)
            )
        return changes

    def _known(self, true: Iterable[int], false: Iterable[int]) -> list[int]:
        parts = [(fact, True) for fact in true] + [(fact, False) for fact in false]
        return [self._numbers[part] for part in parts if part in self._numbers]

    def _alongside(self, needs: list[int]) -> int | None:
        """What may hold together with all the needs; None if they exclude each other."""
        alongside = self._reached
        for need in needs:
            alongside &= self._rows[need]
        wanted = bitset(needs)
        return alongside if alongside & wanted == wanted else None

    def _after(self, change: _Change) -> int:
        alongside = self._alongside(change.needs)
        if alongside is None:
            return 0
        # This is `alongside & ~deletes`, without the cost of a long negative integer.
        surviving = alongside ^ (alongside & bitset(change.deletes))
        return surviving | bitset(change.adds) | change.also

    def _sweep(self, changes: list[_Change]) -> bool:
        """Applies every change once, and says whether that reached a new pair."""
        rows = self._rows
        before = rows.copy()
        for change in changes:
            checkpoint()
            if after := self._after(change):
                self._reached |= after
                for number in change.adds:
                    rows[number] |= after
        return rows != before


def _followed_literals(task: Task) -> list[GroundLiteral]:
    """Every basic fact, and the negations that some condition asks for."""
    ignored = task.derived | task.event_facts
    negated = task.goal.false.union(
        *(op.precondition.false for op in task.operators),
        *(effect.condition.false for op in task.operators for effect in op.conditional),
    )
    facts = [fact for fact in range(len(task.facts)) if fact not in ignored]
    return [(fact, True) for fact in facts] + [(fact, False) for fact in facts if fact in negated]


def _one_for_each_condition(effects: Iterable[ConditionalEffect]) -> list[ConditionalEffect]:
    merged: dict[Condition, ConditionalEffect] = {}
    for effect in effects:
        known = merged.get(effect.condition, effect)
        merged[effect.condition] = effect._replace(
            adds=known.adds | effect.adds, deletes=known.deletes | effect.deletes
        )
    return list(merged.values())


def _never_kept(effect: ConditionalEffect, given: Condition) -> State:
    """A fact that the effect deletes whenever it holds, as in `(when (p) (not (p)))`."""
    condition = effect.condition
    open_facts = condition.true - given.true
    if condition.choices or len(open_facts) > 1 or not condition.false <= given.false:
        return NO_FACTS
    return effect.deletes & open_facts if open_facts else effect.deletes
