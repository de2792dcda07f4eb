"""The holes of a rack, and the slots of a tray. They are found on a map of its top. Lengths are in metres."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask, rotate_z
from clamp_core.frame import Intrinsics
from clamp_core.scene import Hole, Opening
from perception_bridge.geometry.lift import Shape
from perception_bridge.geometry.outline import Outline
from perception_bridge.geometry.projection import project
from perception_bridge.geometry.table import Tabletop

_CELL = 0.001
_MOST_CELLS = 300
_NOISE = 0.004
_SHORTEST_RACK = 0.04
_LOWEST_RACK = 0.012
_NARROWEST_HOLE = 0.008
_SHALLOWEST_HOLE = 0.008
_SAME_SIZE = 0.004
# Shares of the top's map.
_LEAST_SOLID = 0.08
_MOST_OUTSIDE = 0.2
# Shares of a hole, and of the ring around it.
_LEAST_CONVEX = 0.8
_LEAST_MEASURED = 0.3
_MOST_SOLID = 0.2
_LEAST_OPEN = 0.15
_LEAST_RING = 0.95
# What stands in a hole is at least this far above its floor.
_OVER_FLOOR = 0.006
_FEWEST_POINTS = 12


class _TopMap:
    """What the camera sees along its line of sight to each cell of a thing's top, in the thing's own axes."""

    def __init__(self, shape: Shape, mask: Mask, tabletop: Tabletop, lens: Intrinsics) -> None:
        heights = shape.points[:, 2]
        self.top = float(np.median(heights[np.abs(heights - shape.top) < _NOISE]))
        self.cell = max(_CELL, shape.length / _MOST_CELLS)
        self.camera = tabletop.camera_pose[:3, 3]
        along, across = (np.arange(-side / 2, side / 2, self.cell) for side in (shape.length, shape.width))
        offsets = np.stack(np.meshgrid(along, across, [0], indexing="ij"), axis=-1)[:, :, 0]
        self.places = rotate_z(offsets, shape.yaw) + np.array([*shape.center, self.top])

        columns, rows, _ = project(self.places.reshape(-1, 3), tabletop.camera_pose, lens)
        pixels = tuple(
            np.clip(np.round(values), 0, size - 1).astype(int).reshape(offsets.shape[:2])
            for values, size in zip((rows, columns), mask.shape, strict=True)
        )
        self.seen = tabletop.points[pixels]
        self.is_own = mask[pixels]
        rise = self.seen[..., 2] - self.top
        self.solid = self.is_own & (np.abs(rise) <= _NOISE)
        self.covered = rise > _NOISE
        # A deep or a dark hole may give no depth.
        self.open = ~(rise >= -_NOISE)

    def cells_of(self, hole: Opening, inset: float = 0.0) -> Mask:
        return np.asarray(hole.depth_of(self.places) > inset)


def with_holes(
    shape: Shape,
    mask: Mask,
    tabletop: Tabletop,
    lens: Intrinsics,
    known: Sequence[Hole],
    taught: Sequence[Hole],
) -> Shape:
    """Returns the shape as a rack, if it has two holes or more. Otherwise it stays as it is.

    `known` holes were seen before, and count if this frame does not speak against them.
    """
    known, taught = ([hole for hole in holes if _is_within(hole, shape)] for holes in (known, taught))
    is_rack_sized = shape.length > _SHORTEST_RACK and shape.top - tabletop.table_height > _LOWEST_RACK
    if not (is_rack_sized and (len(taught) > 1 or _has_flat_top(shape))):
        return shape
    top_map = _TopMap(shape, mask, tabletop, lens)
    if len(taught) > 1:
        holes = taught
    else:
        holes = _whole_holes(top_map)
        for hole in [*known, *_rest_of_pattern(holes, shape)]:
            is_new = all(other.depth_of(np.array(hole.center)) < -hole.radius / 2 for other in holes)
            if is_new and _may_be_there(hole, top_map):
                holes.append(hole)
        if len(holes) < 2 or not _is_all_top_or_holes(top_map, holes, shape):
            return shape
    holes = [replace(hole, filled=_is_filled(hole, top_map)) for hole in holes]
    center, radius = shape.outline.largest_circle()
    opening = Opening(center, radius, min(hole.floor for hole in holes), shape.outline.main_corners())
    return replace(shape, kind="container", opening=opening, dent=None, holes=tuple(holes))


def _is_within(hole: Hole, shape: Shape) -> bool:
    """By its rectangle, since what stands in a rack may hide a corner of it."""
    offset = rotate_z(np.array([*hole.center - shape.center, 0]), -shape.yaw)
    return bool(abs(offset[0]) < shape.length / 2 and abs(offset[1]) < shape.width / 2)


def _has_flat_top(shape: Shape) -> bool:
    """Much of it is at one height, and not only along its edge, as a bin's rim is."""
    on_top = shape.points[np.abs(shape.points[:, 2] - shape.top) < _NOISE]
    is_inner = shape.outline.depth_of(on_top) > shape.width / 4
    return bool(len(on_top) > _LEAST_SOLID * len(shape.points) and is_inner.sum() >= _FEWEST_POINTS)


def _whole_holes(top_map: _TopMap) -> list[Hole]:
    """Those whose rim is seen all the way round."""
    labels, _ = ndimage.label(ndimage.binary_opening(top_map.open, iterations=2))
    holes = []
    for number, window in enumerate(ndimage.find_objects(labels), start=1):
        if any(side.start == 0 or side.stop == size for side, size in zip(window, labels.shape, strict=True)):
            continue
        cells = labels == number
        ring = ndimage.binary_dilation(cells, iterations=3) & ~cells
        depths = top_map.seen[cells, 2]
        depths = depths[np.isfinite(depths)]
        if (
            len(depths) < _LEAST_MEASURED * cells.sum()
            or (top_map.solid | top_map.open)[ring].mean() < _LEAST_RING
        ):
            continue
        hole = _hole_of(top_map.places[cells], float(np.percentile(depths, 2)), top_map)
        is_sizeable = 2 * hole.radius > _NARROWEST_HOLE and top_map.top - hole.floor > _SHALLOWEST_HOLE
        if is_sizeable and top_map.open[top_map.cells_of(hole, _NOISE / 2)].mean() > _LEAST_CONVEX / 2:
            holes.append(hole)
    return holes


def _hole_of(places: Floats, floor: float, top_map: _TopMap) -> Hole:
    # The top of the far wall cannot be told from the rim, so the hole goes on a little that way.
    sight = places.mean(axis=0) - top_map.camera
    beyond = places + _NOISE * sight / -sight[2]
    outline = Outline(np.concatenate([places, beyond]))
    center, radius = outline.largest_circle()
    return Hole(center, radius, floor, outline.main_corners())


def _rest_of_pattern(holes: Sequence[Hole], shape: Shape) -> list[Hole]:
    """Holes of one size lie in even rows and columns, about the rack's middle."""
    if not holes or np.ptp([hole.radius for hole in holes]) > _SAME_SIZE:
        return []
    model = sorted(holes, key=lambda hole: hole.radius)[len(holes) // 2]
    offsets = rotate_z(np.array([[*hole.center - shape.center, 0] for hole in holes]), -shape.yaw)
    lines = (_even_lines(offsets[:, axis], model.radius) for axis in (0, 1))
    floor = float(np.median([hole.floor for hole in holes]))
    pattern = []
    for along, across in product(*lines):
        x, y = shape.center + rotate_z(np.array([along, across, 0]), shape.yaw)[:2]
        shift = np.subtract((x, y), model.center)
        outline = tuple((left, right) for left, right in (model.outline + shift).tolist())
        pattern.append(Hole((float(x), float(y)), model.radius, floor, outline))
    return pattern


def _even_lines(offsets: Floats, radius: float) -> list[float]:
    """The offsets of all rows, from those of some holes. The seen ones come first, as they are surest."""
    lines: list[float] = []

    def add(offset: float) -> None:
        if all(abs(offset - line) > radius for line in lines):
            lines.append(offset)

    for offset in offsets:
        add(float(offsets[np.abs(offsets - offset) < radius].mean()))
    for line in list(lines):
        add(-line)
    if len(lines) > 1:
        pitch = np.diff(sorted(lines)).min()
        count = round((max(lines) - min(lines)) / pitch)
        for offset in np.linspace(min(lines), max(lines), count + 1).tolist():
            add(offset)
    return lines


def _may_be_there(hole: Hole, top_map: _TopMap) -> bool:
    cells = top_map.cells_of(hole, min(_NOISE, hole.radius / 2))
    return bool(cells.any() and top_map.solid[cells].mean() < _MOST_SOLID)


def _is_all_top_or_holes(top_map: _TopMap, holes: Sequence[Hole], shape: Shape) -> bool:
    """Scissors have two holes too, but the camera sees past their edges."""
    rest = shape.outline.depth_of(top_map.places) > _NOISE
    for hole in holes:
        rest &= ~top_map.cells_of(hole)
    return bool(rest.any() and (top_map.open & ~top_map.is_own)[rest].mean() < _MOST_OUTSIDE)


def _is_filled(hole: Hole, top_map: _TopMap) -> bool:
    cells = top_map.cells_of(hole)
    if not cells.any() or top_map.open[cells].mean() < _LEAST_OPEN:
        return True
    # Its own walls lie on its outline, and anything else is well within that.
    seen = top_map.seen[cells | top_map.covered]
    is_in_it = (hole.depth_of(seen) > min(_NOISE, hole.radius / 2)) & (seen[:, 2] > hole.floor + _OVER_FLOOR)
    return bool(is_in_it.sum() > _LEAST_OPEN * cells.sum())
