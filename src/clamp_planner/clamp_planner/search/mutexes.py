"""Pairs of facts that can never hold together (h²)."""

from collections.abc import Iterable

import numpy as np

from clamp_planner.task.task import Task

_BLOCK = 1024


class Mutexes:
    """Errs towards calling facts compatible: conditional deletes, disjunctions and axioms are ignored."""

    def __init__(self, task: Task) -> None:
        self._derived = task.derived
        start = _bits(task.basic_init)
        # Bit g of row f is set once some reachable state may hold both f and g.
        self._rows = [start if fact in task.basic_init else 0 for fact in range(len(task.facts))]
        self._reached = start
        while self._sweep(task):
            self._rows = _symmetric(self._rows)

    def exclusive(self, first: int, second: int) -> bool:
        if first in self._derived or second in self._derived:
            return False
        return not self._rows[first] >> second & 1

    def _sweep(self, task: Task) -> bool:
        rows, before = self._rows, self._rows.copy()
        for op in task.operators:
            needs = op.precondition.true - self._derived
            alongside = self._reached
            for fact in needs:
                alongside &= rows[fact]
            if all(alongside >> fact & 1 for fact in needs):
                adds = op.adds.union(*(effect.adds for effect in op.conditional))
                added = _bits(adds)
                after = alongside & ~_bits(op.deletes | op.precondition.false) | added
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
