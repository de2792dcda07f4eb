"""Finds a drawer or a door that nobody taught, and guesses how it opens. Lengths are in metres.

It is a box with a flat top, from one side of which a handle stands out. A handle in the middle of that side
is a drawer's. One near an end is a door's, with its hinge at the other end.
"""

import math
from collections.abc import Iterator

import numpy as np
from pydantic import ValidationError

from clamp_core.arrays import Floats, rotate_z, voxel_downsample
from clamp_core.cell.fixtures import Fixture
from perception_bridge.geometry.boxes import SPACING, Front, find_boxes
from perception_bridge.geometry.chests import find_drawers
from perception_bridge.geometry.fronts import (
    BESIDE_TRAY,
    FLOOR,
    LEAST_OPEN,
    LONGEST_TRAVEL,
    TRAY_WALL,
    WALL,
    grips_before,
    tray,
)

_NOISE = 0.004
_UNDER_TOP = 0.016
_FEWEST_ON_FACE = 100
_NEAR_END = 0.22
"""Of the front's width, from its middle."""
# Drawers come out by at least this share of the body's depth.
_SAFE_TRAVEL = 0.72
_SWING = math.radians(105)


def find_untaught(points: Floats, table_height: float) -> Iterator[Fixture]:
    """Yields each drawer and each shut door among N x 3 points that stand above the table."""
    points = voxel_downsample(points, SPACING).astype(float)
    for fronts in find_boxes(points, table_height):
        guesses = [found for front in fronts if (found := _fixtures_at(front, points))]
        if len(guesses) == 1:
            yield from guesses[0]


def as_seen_open(fixture: Fixture, fraction: float, points: Floats) -> Fixture:
    """Corrects a guess by a look at it once its handle is that far on its way, among N x 3 points.

    A drawer may have come to its stop sooner than was thought. Its floor and its walls show only now.
    """
    body = fixture.body
    origin = np.array([*body.center[:2], body.bottom])
    front = Front(origin, body.yaw, *body.size)
    if fixture.kind == "hinge":
        return _with_floor(fixture, points) if fraction == 1 else fixture
    travel = fraction * fixture.travel
    if travel < LEAST_OPEN:
        return fixture
    x, y, z = front.own(points).T
    is_beside = (x > front.depth / 2 + WALL) & (x < front.depth / 2 + travel - 2 * WALL)
    is_tray = is_beside & (np.abs(y) < front.width / 2) & (z > 0) & (z < front.height)
    if is_tray.sum() < _FEWEST_ON_FACE:
        return fixture
    width = 2 * (float(np.percentile(np.abs(y[is_tray]), 99)) - TRAY_WALL)
    heights = fixture.inside.bottom - body.bottom, fixture.inside.top - body.bottom
    inside = tray(front, travel, max(width, front.width / 2), heights)
    opened = fixture.model_copy(update={"open": fixture.handle_at(fraction).position, "inside": inside})
    return _with_floor(opened, points)


def _with_floor(fixture: Fixture, points: Floats) -> Fixture:
    inside = fixture.inside
    heights = points[inside.depth_of(points) > WALL, 2]
    heights = heights[(heights > fixture.body.bottom) & (heights < inside.top - 2 * WALL)]
    if len(heights) < _FEWEST_ON_FACE:
        return fixture
    floor = float(np.median(heights[heights < np.percentile(heights, 10) + _NOISE]))
    center = (*inside.center[:2], (floor + inside.top) / 2)
    inside = inside.model_copy(update={"center": center, "size": (*inside.size[:2], inside.top - floor)})
    return fixture.model_copy(update={"inside": inside})


def _fixtures_at(front: Front, points: Floats) -> list[Fixture]:
    own = front.in_line(points)
    try:
        return find_drawers(front, own) or _only_fixture_at(front, own)
    except ValidationError:
        # The sizes are not those of furniture.
        return []


def _only_fixture_at(front: Front, own: Floats) -> list[Fixture]:
    grips = grips_before(front.face, own)
    # A handle near the top may be on the edge of a lid or a flap, which a straight pull would drag along.
    if len(grips) != 1 or grips[0].z > front.height - _UNDER_TOP:
        return []
    [grip] = grips
    x, y, z, _ = grip
    keys = {**grip.keys_on(front), "body": front.body}
    heights = FLOOR, front.height - WALL
    if grip.is_in_middle_of(front):
        travel = min(_SAFE_TRAVEL * front.depth, LONGEST_TRAVEL)
        inside = tray(front, travel, front.width - 2 * BESIDE_TRAY, heights)
        return [Fixture(kind="slide", open=front.placed(x + travel, y, z), inside=inside, **keys)]
    if abs(y) < _NEAR_END * front.width:
        return []
    side = -math.copysign(1, y)
    hinge = np.array([front.face - _NOISE, side * front.width / 2, 0])
    opened = front.placed(*hinge + rotate_z([x, y, z] - hinge, side * _SWING))
    inside = front.volume((WALL - front.face, front.face - WALL), front.width - 2 * WALL, heights)
    return [Fixture(kind="hinge", open=opened, hinge=front.placed(*hinge)[:2], inside=inside, **keys)]
