"""Mends the masks of large boxes by their shape. Lengths are in metres.

SAM may outline a cabinet's top apart from its sides, and a hot plate apart from its burner.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from clamp_core.arrays import Mask
from perception_bridge.detect.canvas import Canvas
from perception_bridge.geometry.outline import Outline
from perception_bridge.masks import area, opened, pieces_of, union, widened

_FLUSH = 0.008
_LOWEST = 0.015
_NARROWEST = 0.15
_OVERHANG = 0.03
_EDGE = 0.012
_SKIRT = 0.11
_HOT_PLATE = 0.06
# No gripper could take a thing that is this wide and lies flush.
_MAT = 0.085
_INLAY = 0.012
_TOP_BOARD = 0.12
"""Of the height."""
_MOSTLY = 0.7
_LEAST_RIM = 0.25
_UPWARD = 0.95


def with_whole_slabs(masks: Sequence[Mask], canvas: Canvas) -> list[Mask]:
    """Returns masks that do not overlap. Some may be empty."""
    masks = list(masks)
    for slab in _slabs_in(canvas):
        parts = [mask for mask in masks if slab.has_part(mask)]
        unclaimed = opened((slab.surface | slab.skirt) & ~union(masks, canvas.shape), 3)
        masks = [mask for mask in masks if not any(mask is part for part in parts)]
        whole = union([*parts, unclaimed], canvas.shape)
        extras = slab.extras_in(whole)
        masks = _with_extras(masks, extras)
        masks.append(whole & ~extras)
    return masks


def _with_extras(masks: list[Mask], extras: Mask) -> list[Mask]:
    """Each piece of them joins a mask that it touches, or else is a thing of its own."""
    for piece in pieces_of(opened(extras, 2), 1):
        around = widened(piece, 2)
        touched = next((index for index, mask in enumerate(masks) if (mask & around).any()), None)
        if touched is None:
            masks.append(piece)
        else:
            masks[touched] = masks[touched] | piece
    return masks


def _slabs_in(canvas: Canvas) -> Iterator["_Slab"]:
    is_level = canvas.raised & (canvas.normals @ canvas.up > _UPWARD) & (canvas.relief > _LOWEST)
    for top in pieces_of(opened(is_level, 2), canvas.pixels(_NARROWEST / 3) ** 2):
        points = canvas.points[top]
        low, high = np.percentile(points[:, 2], [5, 95])
        outline = Outline(points)
        if high - low < _FLUSH and outline.smallest_rectangle().width > _NARROWEST:
            slab = _Slab(outline, float(low), float(np.median(canvas.relief[top])), canvas)
            if slab.is_a_top:
                yield slab


class _Slab:
    """A wide, level top, and the sides under its edge."""

    def __init__(self, outline: Outline, height: float, rise: float, canvas: Canvas) -> None:
        self._canvas = canvas
        self._height = height
        self._rise = rise
        insets = np.full(canvas.shape, -np.inf)
        insets[canvas.raised] = outline.depth_of(canvas.points[canvas.raised])
        above = canvas.points[..., 2] - height
        self._top = (insets > -_EDGE) & (np.abs(above) < _FLUSH)
        self._sides = (insets > -_EDGE) & (insets < _OVERHANG) & (above < 0)
        self.surface: Mask = self._top | self._sides
        self._inlay = (insets > 0) & (above > 0) & (above < _INLAY)
        is_beside = (insets < -_FLUSH) & (rise < _HOT_PLATE)
        self._apart: Mask = canvas.raised & (is_beside | (above > 2 * _FLUSH))
        """What stands on it, and what is beside a low one."""
        self.skirt: Mask = is_beside & (insets > -_SKIRT) & (above < _HOT_PLATE)
        """Where a hot plate has its knob, of which SAM may leave parts out."""
        at_edge = np.abs(insets) < _EDGE
        has_rim = area(at_edge & (above > _FLUSH)) > _LEAST_RIM * area(at_edge)
        has_hollow = area((insets > _OVERHANG) & (above < -_FLUSH)) > _LEAST_RIM * area(self._top)
        self.is_a_top = not (has_rim or has_hollow)
        """It is neither the floor of a tray, nor the rim of a basket."""

    def extras_in(self, mask: Mask) -> Mask:
        """The mask's pixels that show other things. A flush piece, such as a plate's rim, stays."""
        heights = self._canvas.points[..., 2]
        pieces = pieces_of(mask & self._apart, 1)
        others = (piece for piece in pieces if abs(heights[piece].max() - self._height) > _FLUSH)
        return union(others, self._canvas.shape)

    def has_part(self, mask: Mask) -> bool:
        shown = mask & self._canvas.raised
        if area(shown & self._top) > area(self._top) / 3:
            return True
        if area(shown) < 3 or area(shown & (self.surface | self._inlay)) < _MOSTLY * area(shown):
            return False
        points = self._canvas.points[shown]
        if area(shown & self._sides) > area(shown) / 2:
            # The side of a book that lies under this one stops short of the top.
            return bool(points[:, 2].max() > self._height - max(_FLUSH, _TOP_BOARD * self._rise))
        return Outline(points).smallest_rectangle().width > _MAT
