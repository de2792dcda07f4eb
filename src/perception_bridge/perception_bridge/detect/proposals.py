"""Candidate masks, from SAM prompted wherever depth shows something on the table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Mask
from clamp_core.frame import Frame
from clamp_core.interrupt import checkpoint
from perception_bridge.colors import color_distance
from perception_bridge.detect.sam import Segment, Segmenter
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import area

_MAX_PROMPTS = 400
_SEED_SPACING = 0.009
_RETRY_DISTANCE = 0.018
_SETTLED_DISTANCE = 0.05
_SAME_LEVEL = 0.015
_SAME_COLOR = 0.15
_MIN_SCORE = 0.55
_CONFIDENT = 0.88
_MAX_BACKGROUND = 0.35
_MIN_CONNECTED = 0.85


_Pixel = tuple[int, int]
"""A row and a column."""


class _Prompt(NamedTuple):
    pixel: _Pixel
    confident_mask: Mask | None
    """SAM's best answer, if it was sure of it."""


def propose(frame: Frame, tabletop: Tabletop, segmenter: Segmenter) -> list[Segment]:
    """Returns overlapping readings of the image: objects, their parts and their groups."""
    proposals: list[Segment] = []
    prompts: list[_Prompt] = []
    for seed in _seeds(frame, tabletop):
        checkpoint()
        if len(prompts) == _MAX_PROMPTS:
            break
        if any(_repeats(seed, earlier, frame, tabletop) for earlier in prompts):
            continue
        row, column = seed
        found = [segment for segment in segmenter.at(column, row) if could_be_object(segment, tabletop)]
        best = max(found, key=lambda segment: segment.score, default=None)
        confident_mask = best.mask if best and best.score > _CONFIDENT else None
        prompts.append(_Prompt(seed, confident_mask))
        proposals += found
    return proposals


def could_be_object(segment: Segment, tabletop: Tabletop) -> bool:
    """Whether the segment has a fair score, is mostly off the background, and is mostly in one piece."""
    mask = segment.mask[::2, ::2]
    pixels = area(mask)
    if segment.score < _MIN_SCORE or not pixels:
        return False
    if area(mask & tabletop.background[::2, ::2]) > _MAX_BACKGROUND * pixels:
        return False
    pieces, _ = ndimage.label(mask)
    largest_piece = np.bincount(pieces[mask]).max()
    return bool(largest_piece > _MIN_CONNECTED * pixels)


def _repeats(seed: _Pixel, earlier: _Prompt, frame: Frame, tabletop: Tabletop) -> bool:
    """Whether the seed is so near an earlier prompt, and so like it in colour, that it would add nothing."""
    step = tabletop.points[seed] - tabletop.points[earlier.pixel]
    mask = earlier.confident_mask
    is_settled = mask is not None and mask[seed] and abs(step[2]) < _SAME_LEVEL
    reach = _SETTLED_DISTANCE if is_settled else _RETRY_DISTANCE
    if np.linalg.norm(step) > reach:
        return False
    return color_distance(frame.color[seed] / 255, frame.color[earlier.pixel] / 255) < _SAME_COLOR


def _seeds(frame: Frame, tabletop: Tabletop) -> Iterator[_Pixel]:
    """Yields the raised pixels on a grid, those deepest inside an object first."""
    if not tabletop.raised.any():
        return
    distance = float(np.median(frame.depth[tabletop.raised]))
    stride = max(2, round(_SEED_SPACING * frame.intrinsics.fx / distance))
    inset = ndimage.distance_transform_edt(tabletop.raised)[::stride, ::stride]
    rows, columns = np.nonzero(inset > stride / 3)
    for index in np.argsort(-inset[rows, columns], kind="stable"):
        yield int(rows[index] * stride), int(columns[index] * stride)
