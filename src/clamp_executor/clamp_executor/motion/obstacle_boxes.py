"""Turns another program's obstacles into keep-out boxes."""

from collections.abc import Iterator, Sequence
from itertools import product
from operator import lt

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.settings import Box, Limits
from clamp_executor.failures import KeptOut
from clamp_executor.motion.clearance import Sweep, enters_box

# A slanting box is cut into pieces, so that their upright boxes stand out from it by about this much.
_OVERHANG = 0.04
_MOST_PIECES = 256
_ON_TABLE = 0.01
_FARTHEST = 1.6


class Obstacle(Box):
    name: str
    """What a message calls it."""


def obstacles_for(name: str, pose: Floats, size: Floats, table_height: float) -> Iterator[Obstacle]:
    """Boxes along the base's axes, which together cover a box of that size at that 4x4 pose.

    What is out of reach is left out, and so is the table, which is kept clear of more finely.
    """
    axes = np.abs(pose[:3, :3])
    slants = np.sqrt(np.clip(1 - axes.max(axis=0) ** 2, 0, 1))
    counts = np.maximum(np.ceil(size * slants / _OVERHANG), 1)
    while counts.prod() > _MOST_PIECES:
        counts[counts.argmax()] = np.ceil(counts.max() / 2)
    half = axes @ (size / counts) / 2
    for place in product(*map(range, counts.astype(int))):
        middle = pose[:3, 3] + pose[:3, :3] @ (size * ((np.array(place) + 0.5) / counts - 0.5))
        low = np.maximum(middle - half, -_FARTHEST)
        high = np.minimum(middle + half, _FARTHEST)
        if (low < high).all() and high[2] > table_height + _ON_TABLE:
            yield Obstacle(low=vector3(low), high=vector3(high), name=name)


def kept_out_of(limits: Limits, number: int) -> KeptOut:
    """The failure for one of the keep-out boxes, counted from 1."""
    box = limits.keep_out[number - 1]
    return KeptOut(number, box.name if isinstance(box, Obstacle) else "")


def first_box_entered(sweep: Sweep, limits: Limits) -> KeptOut | None:
    if not limits.keep_out:
        return None
    low, high = sweep.corners.min(axis=(0, 1)).tolist(), sweep.corners.max(axis=(0, 1)).tolist()
    for number, box in enumerate(limits.keep_out, start=1):
        is_near = all(map(lt, low, box.high)) and all(map(lt, box.low, high))
        if is_near and enters_box(sweep, box).any():
            return kept_out_of(limits, number)
    return None


def with_obstacles(limits: Limits, obstacles: Sequence[Box]) -> Limits:
    return limits.model_copy(update={"keep_out": (*limits.keep_out, *obstacles)})
