"""Pairs of facts that can never hold together (h²)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from clamp_core.interrupt import checkpoint
from clamp_planner.task.task import Operator, Task

_BLOCK = 1024


class _Change(NamedTuple):
    needs: tuple[int, ...]
    adds: tuple[int, ...]
    deletes: tuple[int, ...]


class Mutexes:
    """Errs towards calling facts compatible: conditional deletes, disjunctions and axioms are ignored."""

    def __init__(self, task: Task) -> None:
        self._derived = task.derived
        # A fact that preconditions negate gets a second number, for its being false.
        negated = sorted({fact for op in task.operators for fact in op.precondition.false} - task.derived)
        self._false = {fact: len(task.facts) + index for index, fact in enumerate(negated)}
        given = {*task.basic_init, *self._negations(set(negated) - task.basic_init)}
        self._reached = _bits(given)
        # Bit g of row f is set once some reachable state may hold both f and g.
        self._rows = [self._reached * (fact in given) for fact in range(len(task.facts) + len(negated))]
        operators = [self._in_numbers(op) for op in task.operators]
        while self._sweep(operators):
            self._rows = _symmetric(self._rows)

    def exclusive(self, first: int, second: int) -> bool:
        if first in self._derived or second in self._derived:
            return False
        return not self._rows[first] >> second & 1

    def _negations(self, facts: Iterable[int]) -> list[int]:
        return [self._false[fact] for fact in facts if fact in self._false]

    def _in_numbers(self, op: Operator) -> _Change:
        adds = op.adds.union(*(effect.adds for effect in op.conditional))
        deletes = op.deletes.union(*(effect.deletes for effect in op.conditional)) - op.adds
        return _Change(
            needs=(*(op.precondition.true - self._derived), *self._negations(op.precondition.false)),
            adds=(*adds, *self._negations(deletes)),
            deletes=(*op.deletes, *self._negations(op.adds)),
        )

    def _sweep(self, operators: list[_Change]) -> bool:
        rows, before = self._rows, self._rows.copy()
        for needs, adds, deletes in operators:
            checkpoint()
            alongside = self._reached
            for fact in needs:
                alongside &= rows[fact]
            if all(alongside >> fact & 1 for fact in needs):
                added = _bits(adds)
                after = alongside & ~_bits(deletes) | added
                self._reached |= added
                for fact in adds:
                    rows[fact] |= after
        return rows != before


def _bits(facts: Iterable[int]) -> int:
    return sum(1 << fact for fact in facts)


def _symmetric(rows: list[int]) -> list[int]:
    """The bit matrix or-ed with its transpose, a block at a time to bound memory."""
    count, width = len(rows), (len(rows) + 7) // 8
    packed = np.frombuffer(b"".join(row.to_bytes(width, "little") for row in rows), np.uint8)
    matrix = packed.reshape(count, width)
    result = matrix.copy()
    for start in range(0, count, _BLOCK):
        block = np.unpackbits(matrix[start : start + _BLOCK], axis=1, count=count, bitorder="little")
        result[:, start // 8 : (start + _BLOCK) // 8] |= np.packbits(block.T, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in result]
