"""Chooses one mask for each object among SAM's overlapping proposals.

SAM's best-scored mask is usually the whole object. Geometry settles the rest: a mask within another is
a part of it (a handle, a logo, one face), unless it lies in it or is stacked with it.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask
from clamp_core.frame import Frame
from perception_bridge.colors import color_distance, typical_color
from perception_bridge.detect.sam import Segment
from perception_bridge.geometry.lift import Shape, lift
from perception_bridge.geometry.planes import Plane
from perception_bridge.geometry.support import carries
from perception_bridge.geometry.table import Tabletop

_PARTLY = 0.1
_MOSTLY = 0.7
_SAME = 0.85
_MIN_NESTED_SCORE = 0.75
_MIN_AREA = 3e-4
_MIN_STACKED_HEIGHT = 0.015
_MIN_CARRIER_WIDTH = 0.12
_STEP = 0.008
_BORDER_PIXELS = 3
_THIN = 0.02
_FLAT = 0.0018
_DIFFERENT_COLOR = 0.2


def select_objects(proposals: Sequence[Segment], frame: Frame, tabletop: Tabletop) -> list[Mask]:
    """Masks that do not overlap."""
    judge = _Judge(frame, tabletop)
    chosen: list[Mask] = []
    for proposal in _distinct(proposals):
        mask = proposal.mask
        host = max(range(len(chosen)), key=lambda i: _share(mask, chosen[i]), default=None)
        # SAM's mask of a plate may take in all of the banana on it, or only patches.
        if host is not None and (overlap := _share(mask, chosen[host])) > _PARTLY:
            rest = _solid(chosen[host] & ~mask)
            inner = mask & ~_union([other for i, other in enumerate(chosen) if i != host], mask)
            if (
                proposal.score > _MIN_NESTED_SCORE
                and _share(mask, inner) > _MOSTLY
                and judge.are_separate(inner, rest)
            ):
                chosen[host] = rest
                chosen.append(inner)
                continue
            if overlap > _MOSTLY:
                continue
        rest = _solid(mask & ~_union(chosen, mask))
        if _area(rest) < 0.15 * _area(mask) or not judge.is_large_enough(rest):
            continue
        parts = [
            i for i, other in enumerate(chosen) if _share(other, mask) > _SAME and judge.is_part(other, rest)
        ]
        whole = rest | _union([chosen[i] for i in parts], mask)
        if parts or _area(rest) > 0.3 * _area(mask):
            chosen = [other for i, other in enumerate(chosen) if i not in parts] + [whole]
    for index in reversed(range(len(chosen))):
        body = judge.body_of(chosen[index], chosen)
        if (body := judge.bearer_of(chosen[index], chosen) if body is None else body) is not None:
            chosen[body] = chosen[body] | chosen[index]
            del chosen[index]
    # SAM often takes in an object's shadow.
    near_objects = ndimage.binary_dilation(~tabletop.background, iterations=2 * _BORDER_PIXELS)
    return [mask & near_objects for mask in chosen]


def _distinct(proposals: Sequence[Segment]) -> list[Segment]:
    """Best first, without repeats."""
    kept: list[Segment] = []
    for proposal in sorted(proposals, key=lambda segment: -segment.score):
        if not any(min(_share(proposal.mask, k.mask), _share(k.mask, proposal.mask)) > 0.9 for k in kept):
            kept.append(proposal)
    return kept


def _area(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _union(masks: Sequence[Mask], like: Mask) -> Mask:
    return reduce(np.logical_or, masks, np.zeros_like(like))


def _share(mask: Mask, within: Mask) -> float:
    coarse = mask[::3, ::3]
    return _area(coarse & within[::3, ::3]) / max(1, _area(coarse))


def _solid(mask: Mask) -> Mask:
    """Without the slivers that subtracting one mask from another leaves."""
    solid = np.zeros_like(mask)
    for window in ndimage.find_objects(mask.astype(np.uint8)):
        solid[window] = ndimage.binary_opening(mask[window], iterations=2)
    return solid


class _Judge:
    def __init__(self, frame: Frame, tabletop: Tabletop) -> None:
        self._frame = frame
        self._tabletop = tabletop

    def is_large_enough(self, mask: Mask) -> bool:
        depths = self._frame.depth[mask & self._tabletop.raised]
        return bool((depths**2).sum() / self._frame.intrinsics.fx**2 > _MIN_AREA)

    def is_part(self, mask: Mask, rest: Mask) -> bool:
        """For a mask that SAM preferred to the larger one around it."""
        part, whole = lift(mask, self._tabletop), lift(rest, self._tabletop)
        if part is None or whole is None:
            return part is None
        if not self.border(mask, rest).size:
            return False
        smaller = _area(mask) < 2 * _area(rest)
        return smaller and not self.are_separate(mask, rest) and not self.are_separate(rest, mask)

    def are_separate(self, first: Mask, second: Mask) -> bool:
        """Whether the first lies in the second, or either stands on the other."""
        one, other = lift(first, self._tabletop), lift(second, self._tabletop)
        if (
            one is None
            or other is None
            or not self.is_large_enough(first)
            or not self.is_large_enough(second)
        ):
            return False
        tint = color_distance(*(typical_color(self._frame.color, mask) for mask in (first, second)))
        unlike = tint > _DIFFERENT_COLOR
        if unlike and _stacked(one, other) and 1 / 3 < _area(first) / _area(second) < 3:
            return True
        if (_lies_in(one, other) or (unlike and _covers(one, other))) and self._stands_out(first, second):
            return True
        return unlike and _covers(other, one) and self._stands_out(second, first)

    def border(self, first: Mask, second: Mask) -> Floats:
        """For pairs of pixels that face each other across the masks' border: depth and height gained."""
        depth, heights = self._frame.depth, self._tabletop.points[..., 2]
        [(rows, columns)] = ndimage.find_objects(first.astype(np.uint8))
        reach = 3 * _BORDER_PIXELS
        window = tuple(slice(max(0, axis.start - reach), axis.stop + reach) for axis in (rows, columns))
        measured = np.isfinite(depth[window])
        core = ndimage.binary_erosion(first[window], iterations=_BORDER_PIXELS) & measured
        if not core.any():
            return np.empty((0, 2))
        distance, nearest = ndimage.distance_transform_edt(~core, return_indices=True)
        outside = second[window] & measured & (distance > 2 * _BORDER_PIXELS) & (distance < reach)
        inside = tuple(index[outside] for index in nearest)
        return np.column_stack(
            [values[window][outside] - values[window][inside] for values in (depth, heights)]
        )

    def _stands_out(self, inner: Mask, rest: Mask) -> bool:
        """Along much of their border `inner` is nearer and higher; a pattern or a floor is not."""
        farther, higher = self.border(inner, rest).T
        return bool(farther.size and np.mean((farther > _STEP) & (higher < -_STEP / 2)) > 0.4)

    def body_of(self, face: Mask, others: Sequence[Mask]) -> int | None:
        """If the mask is one flat face of a solid, the mask of like colour that it meets at an edge."""
        shape = lift(face, self._tabletop)
        if shape is None or shape.top < self._tabletop.table_height + _MIN_STACKED_HEIGHT:
            return None
        plane = Plane.through(shape.points)
        if plane.height(shape.points).std() > _FLAT:
            return None
        color = typical_color(self._frame.color, face)
        contact = [
            _area(np.abs(self.border(face, other)[:, 0]) < 1.5 * _STEP)
            if other is not face
            and (body := lift(other, self._tabletop))
            and body.kind == "object"
            and np.median(np.abs(plane.height(body.points))) > 2 * _FLAT
            and color_distance(color, typical_color(self._frame.color, other)) < _DIFFERENT_COLOR
            else 0
            for other in others
        ]
        return int(np.argmax(contact)) if max(contact) > 0.5 * np.sqrt(_area(face)) else None

    def bearer_of(self, handle: Mask, others: Sequence[Mask]) -> int | None:
        """If the mask is a thin thing in mid-air, the much larger one of like colour that it juts out of."""
        shape = lift(handle, self._tabletop)
        if shape is None or shape.width > _THIN or shape.lowest < self._tabletop.table_height + _STEP:
            return None
        color, surface = typical_color(self._frame.color, handle), KDTree(shape.points)
        for index, other in enumerate(others):
            if (
                _area(other) > 4 * _area(handle)
                and color_distance(color, typical_color(self._frame.color, other)) < _DIFFERENT_COLOR
                and (body := lift(other, self._tabletop))
                and not carries(body, shape)
                and np.min(surface.query(body.points)[0]) < _THIN
            ):
                return index
        return None


def _lies_in(shape: Shape, base: Shape) -> bool:
    """The base may still hold other things, and so not yet look like the plate or bowl that it is."""
    wide_enough = base.width > max(_MIN_CARRIER_WIDTH, 1.5 * shape.width)
    return carries(base, shape) or (
        wide_enough and bool(base.outline.depth_of(shape.center) > shape.width / 2)
    )


def _covers(shape: Shape, base: Shape) -> bool:
    """As a bowl covers its plate, of which only a long, low crescent shows."""
    low = base.top < shape.lowest + _MIN_STACKED_HEIGHT and base.top - base.lowest < 0.15 * base.length
    return low and min(base.length, shape.length) > _MIN_CARRIER_WIDTH


def _stacked(first: Shape, second: Shape) -> bool:
    lower, upper = sorted((first, second), key=lambda shape: shape.top)
    tall = all(shape.top - shape.lowest > _MIN_STACKED_HEIGHT for shape in (lower, upper))
    return tall and upper.lowest > lower.top - _STEP
