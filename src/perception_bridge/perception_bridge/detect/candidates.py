"""Boils SAM's proposals down to the distinct masks that could show something on the table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from clamp_core.arrays import Mask
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.sam import Segment
from perception_bridge.masks import area, filled, hull_of, narrowed, window_around, without_specks

_SAME_MASK = 0.88
"""Intersection over union."""
# Shares of a mask.
_LEAST_PLAUSIBLE = 0.8
_LEAST_FOREGROUND = 0.15
_WELL_SEEN = 0.5
_SPECK = 0.03
_NATURAL_EXCESS = 1.1
_SMOOTHING = 7
"""Pixels."""
# Metres.
_SMALLEST_SIDE = 0.012
_PINHOLE = 0.008


@dataclass(eq=False)
class Candidate:
    mask: Mask
    score: float
    """The best that SAM gave it. For one mask, that varies widely with the prompt."""
    is_pointed_at: bool = False
    """Whether SAM also gave it for a mere point."""

    @cached_property
    def cells(self) -> Mask:
        """Every fourth pixel, which is enough to compare masks by."""
        return self.mask[::2, ::2].copy()

    @cached_property
    def size(self) -> int:
        """In cells."""
        return max(1, area(self.cells))

    def share_in(self, other: "Candidate") -> float:
        return area(self.cells & other.cells) / self.size

    def overlap(self, other: "Candidate") -> float:
        """Returns the intersection over the union."""
        shared = area(self.cells & other.cells)
        return shared / (self.size + other.size - shared)


def candidates_from(proposals: Sequence[Segment], canvas: Canvas) -> list[Candidate]:
    """Returns the candidates, with the best-scored first."""
    kept: list[Candidate] = []
    for proposal in sorted(proposals, key=lambda segment: -segment.score):
        candidate = Candidate(proposal.mask, proposal.score)
        twin = next((other for other in kept if _is_repeat(candidate, other)), None)
        if twin is None and could_be_thing(proposal.mask, canvas):
            kept.append(candidate)
        if not proposal.is_boxed:
            (twin or candidate).is_pointed_at = True
    tidied = [
        replace(one, mask=_tidied(one.mask, canvas), score=one.score - _raggedness(one.mask) / 2)
        for one in kept
    ]
    return sorted(tidied, key=lambda candidate: -candidate.score)


def could_be_thing(mask: Mask, canvas: Canvas) -> bool:
    size = area(mask)
    if size < canvas.pixels(_SMALLEST_SIDE) ** 2:
        return False
    is_plausible = area(mask & canvas.plausible) > _LEAST_PLAUSIBLE * size
    return is_plausible and area(mask & canvas.foreground) > _LEAST_FOREGROUND * size


def _is_repeat(first: Candidate, second: Candidate) -> bool:
    is_like_size = min(first.size, second.size) > _SAME_MASK * max(first.size, second.size)
    return is_like_size and first.overlap(second) > _SAME_MASK


def _raggedness(mask: Mask) -> float:
    """Returns from 0 to 1 how much longer the outline is than a smoothed one. SAM's guesses are ragged."""
    own = np.pad(mask[window_around(mask)], _SMOOTHING)
    smooth = cv2.blur(own.astype(np.float32), (_SMOOTHING, _SMOOTHING)) > 0.5
    length, smooth_length = (area(one & ~narrowed(one, 1)) for one in (own, smooth))
    return float(np.clip(length / max(1, smooth_length) - _NATURAL_EXCESS, 0, 1))


def _tidied(mask: Mask, canvas: Canvas) -> Mask:
    """Takes out specks, pinholes, and the shadow that SAM often adds to a thing."""
    solid = mask & canvas.plausible
    if area(mask & canvas.raised) > _WELL_SEEN * area(mask):
        solid = mask & ~canvas.robot & (hull_of(mask & canvas.foreground) | (solid & ~canvas.open_table))
    solid = without_specks(solid, _SPECK * area(mask))
    holes = filled(solid) & ~solid
    return np.asarray(solid | (holes & ~without_specks(holes, canvas.pixels(_PINHOLE) ** 2)))
