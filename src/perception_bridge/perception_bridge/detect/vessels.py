"""Mends the masks of bowls and baskets by their shape. Lengths are in metres.

The shaded outside of a bowl looks unlike its inside, so SAM may leave it out, or give it to what the bowl
stands on. A basket's lining looks unlike the basket, so SAM takes it for a thing.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from clamp_core.arrays import Floats, Mask, transformed
from perception_bridge.detect.canvas import Canvas
from perception_bridge.geometry.lift import main_clusters
from perception_bridge.geometry.outline import Outline
from perception_bridge.geometry.rims import round_rim
from perception_bridge.masks import area, narrowed, widened

_FEWEST_POINTS = 40
_LIP = 0.005
_LEAST_HOLLOW = 0.018
_RING = 0.004
# How far from the inside of the wall its outside may be.
_THINNEST, _THICKEST = -0.003, 0.008
_LEAST_STAND = 0.015
_SAUCER_HEIGHT = 0.02
_RIM = 0.015
_LINING = 0.035
_LOWEST_BOX = 0.01
_CORNER = 0.006
_SECTOR = np.radians(15)
_FEWEST_IN_SECTOR = 5
# Shares of a vessel's width.
_MIDDLE = 0.3
_TAPERED = 0.8
_WIDE = 0.6
_NEARLY_ALL = 0.9


def with_whole_vessels(masks: Sequence[Mask], canvas: Canvas) -> list[Mask]:
    """Returns masks that do not overlap. Some may be empty."""
    masks = list(masks)
    for index in range(len(masks)):
        if bowl := _Bowl.shown_by(masks[index], canvas):
            whole = (masks[index] & ~bowl.stand) | bowl.wall
            masks = [mask & ~bowl.wall for mask in masks] + [bowl.stand]
            masks[index] = whole
    for index, mask in enumerate(masks):
        around = widened(mask, 2)
        for other, vessel in enumerate(masks):
            if other != index and (around & vessel).any() and _is_lining(mask, vessel, canvas):
                masks[other] = vessel | mask
                masks[index] = np.zeros_like(mask)
                break
    return masks


class _Bowl:
    """A round vessel. Its far wall shows its profile, which is the same all the way round.

    Heights and radii are in its own frame, whose origin is the middle of its mouth. It may be tilted.
    """

    def __init__(self, mask: Mask, to_own: Floats, radius: float, canvas: Canvas) -> None:
        self._mask = mask & canvas.raised
        self._canvas = canvas
        self._radius = radius
        points = transformed(canvas.points, to_own)
        self._heights = points[..., 2]
        self._radii = np.hypot(points[..., 0], points[..., 1])
        self._directions = points[..., 0] + 1j * points[..., 1]
        camera = transformed(canvas.camera, to_own)
        at_mouth = camera + (points - camera) * (camera[2] / (camera[2] - points[..., 2:]))
        is_through_mouth = np.hypot(at_mouth[..., 0], at_mouth[..., 1]) < radius
        self._inside = self._mask & is_through_mouth & (self._radii < radius + _LIP)

    @staticmethod
    def shown_by(mask: Mask, canvas: Canvas) -> "_Bowl | None":
        points = canvas.points[narrowed(mask, 1) & canvas.raised].astype(float)
        rim = round_rim(main_clusters(points)) if len(points) >= _FEWEST_POINTS else None
        if rim is None:
            return None
        bowl = _Bowl(mask, rim.to_own, rim.radius, canvas)
        return bowl if area(bowl._inside) >= _FEWEST_POINTS and bowl._floor < -_LEAST_HOLLOW else None

    @cached_property
    def wall(self) -> Mask:
        """The pixels of its wall, inside and out, whichever mask has them."""
        heights = self._heights[self._inside]
        radii = self._radii[self._inside]
        rings = np.floor(heights / _RING)
        numbers = np.unique(rings)
        profile = [np.percentile(radii[rings == number], 70) for number in numbers]
        beyond = self._radii - np.interp(self._heights, (numbers + 0.5) * _RING, profile)
        is_at_height = (self._heights > self._floor + _RING) & (self._heights < _LIP)
        return np.asarray(self._canvas.raised & is_at_height & (beyond > _THINNEST) & (beyond < _THICKEST))

    @cached_property
    def stand(self) -> Mask:
        """Those of its mask that show a thing that it sits in or on. A stem or a foot is narrow and round."""
        nothing = np.zeros_like(self._mask)
        if self._saucer.any():
            return self._saucer
        floor_radii = self._radii[self._inside & (self._heights < self._floor + _RING)]
        # Of a mug of tea, too, the camera sees no deeper than a level, and the wall goes on below that.
        is_tapered = np.percentile(floor_radii, 90) < _TAPERED * self._radius
        if not is_tapered or floor_radii.min() > _MIDDLE * self._radius:
            return nothing
        stand = self._mask & ~self.wall & ~self._inside & (self._heights < self._floor + _LEAST_STAND)
        points = self._canvas.points[stand]
        if len(points) < _FEWEST_POINTS:
            return nothing
        lowest, top = np.percentile(points[:, 2], [3, 90])
        upper = points[points[:, 2] > (lowest + top) / 2]
        is_wide = Outline(upper).smallest_rectangle().length > 2 * _WIDE * self._radius
        is_vessel = top - lowest > _LEAST_STAND and is_wide
        is_box = top - lowest > _LOWEST_BOX and self._has_corners(stand)
        return stand if is_vessel or is_box else nothing

    def _has_corners(self, mask: Mask) -> bool:
        """Whether it reaches further from the axis in two directions than in one between them."""
        radii = self._radii[mask]
        angles = np.angle(self._directions[mask] / self._directions[mask].mean())
        sectors = np.floor(angles / _SECTOR)
        numbers, counts = np.unique(sectors, return_counts=True)
        reaches = [np.percentile(radii[sectors == n], 90) for n in numbers[counts >= _FEWEST_IN_SECTOR]]
        dips = (min(max(reaches[:n]), max(reaches[n + 1 :])) - reaches[n] for n in range(1, len(reaches) - 1))
        return any(dip > _CORNER for dip in dips)

    @cached_property
    def _saucer(self) -> Mask:
        """Those of its mask that show something flat under it, which is wider than its mouth."""
        outside = self._mask & ~self._inside
        is_low = self._heights < np.min(self._heights[self._mask]) + _SAUCER_HEIGHT
        beyond = self._canvas.points[outside & is_low & (self._radii > self._radius + _THICKEST / 2)]
        if len(beyond) < _FEWEST_POINTS or Outline(beyond).smallest_rectangle().length < 2 * self._radius:
            return np.zeros_like(self._mask)
        return np.asarray(outside & is_low & ~self.wall)

    @cached_property
    def _floor(self) -> float:
        return float(np.percentile(self._heights[self._inside], 2))


def _is_lining(mask: Mask, vessel: Mask, canvas: Canvas) -> bool:
    """It hangs from the rim, close to the wall, along most of a side."""
    sheet, walls = (canvas.points[each & canvas.raised] for each in (mask, vessel))
    if not _FEWEST_POINTS < len(sheet) < len(walls):
        return False
    lowest, top = np.percentile(sheet[:, 2], [3, 97])
    rim_height = np.percentile(walls[:, 2], 97)
    rim = walls[walls[:, 2] > rim_height - _RIM]
    if abs(top - rim_height) > _RIM or top - lowest < 2 * _RIM or len(rim) < _FEWEST_POINTS:
        return False
    outline = Outline(rim)
    width = outline.smallest_rectangle().width
    insets = outline.depth_of(sheet)
    is_along_wall = np.mean((insets > -_LIP) & (insets < min(_LINING, _MIDDLE * width))) > _NEARLY_ALL
    return bool(is_along_wall and Outline(sheet).smallest_rectangle().length > _WIDE * width)
