"""Candidate masks, from SAM prompted wherever depth shows something on the table."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Mask
from clamp_core.frame import Frame
from clamp_core.interrupt import checkpoint
from perception_bridge.colors import color_distance
from perception_bridge.detect.sam import Segment, Segmenter
from perception_bridge.geometry.table import Tabletop

_MAX_PROMPTS = 400
_SEED_SPACING = 0.009
_RETRY_DISTANCE = 0.018
_SETTLED_DISTANCE = 0.05
_SAME_LEVEL = 0.015
_MIN_SCORE = 0.55
_CONFIDENT = 0.88
_MAX_BACKGROUND = 0.35
_MIN_CONNECTED = 0.85


def propose(frame: Frame, tabletop: Tabletop, segmenter: Segmenter) -> list[Segment]:
    """Overlapping readings of the image: objects, their parts and their groups."""
    proposals: list[Segment] = []
    tried: list[tuple[tuple[int, int], Mask | None]] = []

    def adds_nothing(seed: tuple[int, int], earlier: tuple[int, int], confident: Mask | None) -> bool:
        step = tabletop.points[seed] - tabletop.points[earlier]
        settled = confident is not None and confident[seed] and abs(step[2]) < _SAME_LEVEL
        if np.linalg.norm(step) > (_SETTLED_DISTANCE if settled else _RETRY_DISTANCE):
            return False
        return color_distance(frame.color[seed] / 255, frame.color[earlier] / 255) < 0.15

    for seed in _seeds(frame, tabletop):
        checkpoint()
        if len(tried) == _MAX_PROMPTS:
            break
        if any(adds_nothing(seed, *earlier) for earlier in tried):
            continue
        found = [segment for segment in segmenter.at(seed[1], seed[0]) if could_be_object(segment, tabletop)]
        best = max(found, key=lambda segment: segment.score, default=None)
        tried.append((seed, best.mask if best and best.score > _CONFIDENT else None))
        proposals += found
    return proposals


def _seeds(frame: Frame, tabletop: Tabletop) -> Iterator[tuple[int, int]]:
    """Rows and columns on a grid, those deepest inside an object first."""
    if not tabletop.raised.any():
        return
    stride = max(
        2, round(_SEED_SPACING * frame.intrinsics.fx / float(np.median(frame.depth[tabletop.raised])))
    )
    inset = ndimage.distance_transform_edt(tabletop.raised)[::stride, ::stride]
    rows, columns = np.nonzero(inset > stride / 3)
    for index in np.argsort(-inset[rows, columns], kind="stable"):
        yield int(rows[index] * stride), int(columns[index] * stride)


def could_be_object(segment: Segment, tabletop: Tabletop) -> bool:
    mask = segment.mask[::2, ::2]
    area = np.count_nonzero(mask)
    if segment.score < _MIN_SCORE or not area:
        return False
    if np.count_nonzero(mask & tabletop.background[::2, ::2]) > _MAX_BACKGROUND * area:
        return False
    return bool(np.bincount(ndimage.label(mask)[0][mask]).max() > _MIN_CONNECTED * area)
