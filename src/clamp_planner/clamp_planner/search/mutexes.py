"""Pairs of literals that can never hold together (h²)."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from operator import or_
from typing import NamedTuple

import numpy as np

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import NO_FACTS, Condition, GroundLiteral, State
from clamp_planner.task.operators import ConditionalEffect, Operator
from clamp_planner.task.task import Task

# The table grows with the square of this; past it nothing is claimed.
_MAX_LITERALS = 30_000
_SWAPS = ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0x00000000F0F0F0F0))


class _Change(NamedTuple):
    needs: list[int]
    adds: list[int]
    deletes: list[int]
    also: int = 0
    """A bit for each literal that the step's other effects may add at the same time."""


class Mutexes:
    """Errs towards calling literals compatible: disjunctions and axioms are ignored."""

    def __init__(self, task: Task) -> None:
        ignored = task.derived | (task.monitors.event_facts if task.monitors else frozenset())
        negated = task.goal.false.union(
            *(op.precondition.false for op in task.operators),
            *(effect.condition.false for op in task.operators for effect in op.conditional),
        )
        facts = [fact for fact in range(len(task.facts)) if fact not in ignored]
        followed = [*((fact, True) for fact in facts), *((fact, False) for fact in facts if fact in negated)]
        self._numbers = {part: n for n, part in enumerate(followed)} if len(followed) <= _MAX_LITERALS else {}
        given = {n for (fact, value), n in self._numbers.items() if (fact in task.basic_init) == value}
        self._reached = _bits(given)
        # Bit g of row f is set once some reachable state may hold both f and g.
        self._rows = [self._reached * (number in given) for number in range(len(self._numbers))]
        changes = [change for op in task.operators for change in self._changes(op)]
        while self._sweep(changes):
            self._rows = _symmetric(self._rows)

    def exclusive(self, first: GroundLiteral, second: GroundLiteral) -> bool:
        numbers = self._numbers
        return (
            first in numbers and second in numbers and not self._rows[numbers[first]] >> numbers[second] & 1
        )

    def compatible(self, literals: Iterable[GroundLiteral]) -> bool:
        return (
            self._alongside([self._numbers[part] for part in literals if part in self._numbers]) is not None
        )

    def ruled_out_after(
        self, operator: Operator, literals: Iterable[GroundLiteral]
    ) -> frozenset[GroundLiteral]:
        after, numbers = self._after(self._changes(operator)[0]), self._numbers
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
        bits, everything = list(map(_bits, adds)), _bits(chain(always.adds, *adds))
        needing: dict[GroundLiteral, set[int]] = defaultdict(set)
        for number, effect in enumerate(effects):
            for part in effect.condition.required:
                needing[part].add(number)
        changes = [always._replace(also=everything)]
        for effect, own in zip(effects, adds, strict=True):
            checkpoint()
            condition, also = effect.condition, everything
            if rivals := set[int]().union(*(needing[fact, not value] for fact, value in condition.required)):
                also = reduce(or_, (b for n, b in enumerate(bits) if n not in rivals), _bits(always.adds))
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
        wanted = _bits(needs)
        return alongside if alongside & wanted == wanted else None

    def _after(self, change: _Change) -> int:
        alongside = self._alongside(change.needs)
        if alongside is None:
            return 0
        return alongside ^ (alongside & _bits(change.deletes)) | _bits(change.adds) | change.also

    def _sweep(self, changes: list[_Change]) -> bool:
        rows, before = self._rows, self._rows.copy()
        for change in changes:
            checkpoint()
            if after := self._after(change):
                self._reached |= after
                for number in change.adds:
                    rows[number] |= after
        return rows != before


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


def _bits(numbers: Iterable[int]) -> int:
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


def _symmetric(rows: list[int]) -> list[int]:
    """The bit matrix or-ed with its transpose."""
    width = (len(rows) + 7) // 8
    packed = b"".join(row.to_bytes(width, "little") for row in rows).ljust(8 * width * width, b"\0")
    matrix = np.frombuffer(packed, np.uint8).reshape(width, 8, width)
    # Each word holds a tile of 8 x 8 bits, which three exchanges transpose in place.
    tiles = np.ascontiguousarray(matrix.transpose(0, 2, 1)).view("<u8")[..., 0].copy()
    for distance, mask in _SWAPS:
        checkpoint()
        shift = np.uint64(distance)
        moved = (tiles ^ (tiles >> shift)) & np.uint64(mask)
        tiles ^= moved ^ (moved << shift)
    mirrored = np.ascontiguousarray(tiles.T).view(np.uint8).reshape(width, width, 8).transpose(0, 2, 1)
    checkpoint()
    merged = (matrix | mirrored).reshape(8 * width, width)
    return [int.from_bytes(row.tobytes(), "little") for row in merged[: len(rows)]]
