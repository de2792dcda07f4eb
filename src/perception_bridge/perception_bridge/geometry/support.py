"""What each shape rests on or in: another shape, a fixture or the table. Lengths are in metres."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.scene import TABLE, Hole
from perception_bridge.geometry.fixtures import SeenFixture
from perception_bridge.geometry.level import Level
from perception_bridge.geometry.lift import Shape

# Surfaces that are seen this far apart may touch.
_GAP = 0.012
# The camera does not see under the widest part of a round thing, so its underside may be lower by this
# share of its width.
_HIDDEN_UNDERSIDE = 0.6
# Of a container's width. Anything wider rests on the rim.
_WIDEST_CONTENT = 0.95
_THINNEST_FLOOR = 0.001
_STRAY_PERCENT = 10


class Support(NamedTuple):
    """What one shape rests on or in."""

    kind: Literal["on", "in"]
    shape: int | None
    """The index of the shape underneath, or None if that is `ground`."""
    height: float
    """Of the surface that it rests on."""
    ground: str = TABLE
    """The table, or the name of a fixture."""


def find_supports(
    shapes: Sequence[Shape],
    table_height: float,
    fixtures: Sequence[SeenFixture] = (),
    boards: Sequence[Level] = (),
) -> list[Support]:
    """Returns the support of each shape: the highest thing underneath it, or else the table."""
    found: dict[int, Support] = {}
    for index, shape in enumerate(shapes):
        found[index] = _support_among_shapes(index, shapes, _level_under(shape, table_height, boards), found)
    return [_support_among_fixtures(shapes[index], support, fixtures) for index, support in found.items()]


def carries(base: Shape, shape: Shape) -> bool:
    """Whether `shape` lies in the container, or on the surface, `base`."""
    opening = base.opening
    if opening is None or base.kind == "object":
        return False
    if base.holes:
        return _hole_under(shape, base) is not None
    if shape.top <= max(opening.floor, base.lowest + _GAP):
        return False
    if base.kind == "surface":
        return bool(base.outline.depth_of(shape.center) > 0) and shape.lowest > opening.floor - _GAP
    if shape.width > _WIDEST_CONTENT * base.width or shape.lowest < base.lowest - _GAP / 2:
        return False
    in_mouth = opening.depth_of(shape.center) > 0
    well_inside = base.outline.depth_of(shape.center) > opening.radius / 2
    reaches_rim = shape.lowest < base.top + _HIDDEN_UNDERSIDE * shape.width / 2
    return bool(in_mouth or well_inside) and reaches_rim


def _hole_under(shape: Shape, rack: Shape) -> Hole | None:
    """The one that it stands in. What is longer than a hole lies over it."""
    for hole in rack.holes:
        across = (
            2 * np.linalg.norm(np.subtract(hole.outline, hole.center), axis=1).max() if hole.outline else 0
        )
        is_small_enough = shape.length < max(across, 2 * hole.radius) + _GAP / 2
        if is_small_enough and hole.depth_of(shape.center) > 0 and shape.top > hole.floor:
            return hole
    return None


def _level_under(shape: Shape, table_height: float, boards: Sequence[Level]) -> float:
    """Every board of a shelf is "the table"."""
    below = [board for board in boards if board.height < shape.lowest + _GAP]
    heights = [board.height for board in below if board.outline.depth_of(shape.center) > -shape.length]
    return max(heights, default=table_height)


def _support_among_shapes(
    index: int, shapes: Sequence[Shape], table_height: float, found: dict[int, Support]
) -> Support:
    """`found` holds the supports of earlier shapes, so that no two shapes rest on each other."""
    shape = shapes[index]
    options: dict[int, Support] = {}
    for other, base in enumerate(shapes):
        if other == index or _rests_on(other, index, found):
            continue
        if support := _support_by(base, other, shape, table_height):
            options[other] = support
    # In a container, a heap is no stack.
    if any(support.kind == "in" for support in options.values()):
        options = {
            other: support
            for other, support in options.items()
            if support.kind == "in" or _is_squarely_on(shape, shapes[other])
        }
    if not options:
        return Support("on", None, table_height)
    highest = max(options, key=lambda other: shapes[other].lowest)
    return options[highest]


def _support_by(base: Shape, base_index: int, shape: Shape, table_height: float) -> Support | None:
    if base.opening and carries(base, shape):
        opening = _hole_under(shape, base) or base.opening
        floor = max(opening.floor, table_height + _THINNEST_FLOOR)
        return Support("in" if base.kind == "container" else "on", base_index, min(floor, shape.lowest))
    # A few flying pixels may trail from a thing down to the table.
    lowest = shape.lowest
    if lowest < base.top - _GAP:
        lowest = float(np.percentile(shape.points[:, 2], _STRAY_PERCENT))
    gap = lowest - base.top
    touches = -_GAP < gap < _GAP + _HIDDEN_UNDERSIDE * shape.width
    is_higher = shape.top > base.top + _GAP / 2
    # What rests on a thing hides its top, so the outline of the part seen may fall short of the centre.
    is_over = base.outline.depth_of(shape.center) > -_GAP or shape.outline.depth_of(base.center) > -_GAP
    if touches and is_higher and is_over:
        return Support("on", base_index, min(base.top, lowest))
    return None


def _is_squarely_on(shape: Shape, base: Shape) -> bool:
    return bool(np.linalg.norm(shape.center - base.center) < _GAP and abs(shape.lowest - base.top) < _GAP / 2)


def _rests_on(upper: int, lower: int, found: dict[int, Support]) -> bool:
    """Whether `lower` is anywhere in the stack under `upper`."""
    below: int | None = upper
    while below is not None and below != lower:
        below = found[below].shape if below in found else None
    return below == lower


def _support_among_fixtures(shape: Shape, support: Support, fixtures: Sequence[SeenFixture]) -> Support:
    """A fixture takes the place of the table, or of another shape in a heap inside the fixture."""
    center = np.array([*shape.center, 0])
    for seen in fixtures:
        inside = seen.fixture.inside
        is_level = shape.lowest < inside.top and (
            not seen.fixture.carcass or shape.lowest > inside.bottom - _GAP
        )
        if seen.state == "open" and inside.depth_of(center) > 0 and is_level:
            # What is in a bowl in a drawer is in the bowl.
            if support.kind == "in":
                return support
            return Support("in", None, min(inside.bottom, shape.lowest), seen.name)
        if support.shape is not None or seen.fixture.carcass:
            continue
        for top in _tops_at(center, seen):
            if shape.lowest > top - _GAP:
                return Support("on", None, min(top, shape.lowest), seen.name)
    return support


def _tops_at(point: Floats, seen: SeenFixture) -> list[float]:
    """Returns the heights of the fixture's body and of its lid, where they cover the point."""
    fixture = seen.fixture
    body = seen.fixture.body
    tops = []
    if body.depth_of(point) > 0:
        tops.append(body.top)
    if fixture.kind == "lid" and seen.handle and body.depth_of(fixture.unmoved(point, seen.handle.pose)) > 0:
        lid_rise = seen.handle.pose.position[2] - fixture.shut[2]
        tops.append(body.top + lid_rise)
    return tops
