"""Finds a drawer or a door that nobody taught, and guesses how it opens. Lengths are in metres.

It is a box with a flat top, from one side of which a handle stands out. A handle in the middle of that side
is a drawer's. One near an end is a door's, with its hinge at the other end.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError
from scipy import ndimage

from clamp_core.arrays import Floats, rotate_z, vector3, voxel_downsample
from clamp_core.cell.fixtures import Fixture, Volume
from perception_bridge.geometry.outline import Outline

_SPACING = 0.003
_CELL = 0.01
_NOISE = 0.004
_NEIGHBOURS = np.ones((3, 3), bool)
_LOWEST_BODY = 0.06
_SIDES = (0.11, 0.8)
# Shares of the rectangle around a top.
_LEAST_SEEN = 0.6
_LEAST_SQUARE = 0.75
_CORNER = 0.015

# How far a handle stands out, so that a finger fits behind it, and how large it is.
_STAND_OFF = (0.022, 0.07)
_CLEAR_OF_FACE = 0.01
_LOWEST_HANDLE = 0.025
_UNDER_TOP = 0.016
_TALLEST_HANDLE = 0.045
_SHORTEST_BAR = 0.04
_BAR_THICKNESS = 0.01
_GAP_AT_BAR = 0.028
_WIDEST_GAP = 0.07
_KNOB_GRIP = 0.011
_FEWEST_POINTS = 10
_FEWEST_ON_FACE = 100
# Of the front's width, from its middle.
_MIDDLE = 0.12
_NEAR_END = 0.22

# Drawers come out by at least this share of the body's depth.
_SAFE_TRAVEL = 0.72
_LONGEST_TRAVEL = 0.22
_SWING = math.radians(105)
_WALL = 0.012
_BESIDE_TRAY = 0.022
_FLOOR = 0.018
_TRAY_WALL = 0.007
_LEAST_OPEN = 0.07


class _Front(NamedTuple):
    """One side of a box. Its own frame is at the middle of the box's foot, with x out of that side."""

    origin: Floats
    yaw: float
    depth: float
    width: float
    height: float

    def own(self, points: Floats) -> Floats:
        return rotate_z(points - self.origin, -self.yaw)

    def placed(self, x: float, y: float, z: float) -> tuple[float, float, float]:
        return vector3(rotate_z(np.array([x, y, z]), self.yaw) + self.origin)

    def volume(self, x: tuple[float, float], width: float, z: tuple[float, float]) -> Volume:
        center = self.placed(sum(x) / 2, 0, sum(z) / 2)
        return Volume(center=center, size=(x[1] - x[0], width, z[1] - z[0]), yaw=self.yaw)


def find_untaught(points: Floats, table_height: float) -> Iterator[Fixture]:
    """Yields each shut drawer or door among N x 3 points that stand above the table."""
    points = voxel_downsample(points, _SPACING).astype(float)
    for top in _flat_tops(points, table_height):
        guesses = [_fixture_at(front, points) for front in _fronts_of(top, table_height)]
        found = [fixture for fixture in guesses if fixture]
        if len(found) == 1:
            yield found[0]


def as_seen_open(fixture: Fixture, fraction: float, points: Floats) -> Fixture:
    """Corrects a guess by a look at it once its handle is that far on its way, among N x 3 points.

    A drawer may have come to its stop sooner than was thought. Its floor and its walls show only now.
    """
    body = fixture.body
    origin = np.array([*body.center[:2], body.bottom])
    front = _Front(origin, body.yaw, *body.size)
    if fixture.kind == "hinge":
        return _with_floor(fixture, points) if fraction == 1 else fixture
    travel = fraction * fixture.travel
    if travel < _LEAST_OPEN:
        return fixture
    x, y, z = front.own(points).T
    is_beside = (x > front.depth / 2 + _WALL) & (x < front.depth / 2 + travel - 2 * _WALL)
    is_tray = is_beside & (np.abs(y) < front.width / 2) & (z < front.height)
    if is_tray.sum() < _FEWEST_ON_FACE:
        return fixture
    width = 2 * (float(np.percentile(np.abs(y[is_tray]), 99)) - _TRAY_WALL)
    inside = _tray(front, travel, max(width, front.width / 2), fixture.inside.bottom - body.bottom)
    opened = fixture.model_copy(update={"open": fixture.handle_at(fraction).position, "inside": inside})
    return _with_floor(opened, points)


def _with_floor(fixture: Fixture, points: Floats) -> Fixture:
    inside = fixture.inside
    heights = points[inside.depth_of(points) > _WALL, 2]
    heights = heights[heights < inside.top - 2 * _WALL]
    if len(heights) < _FEWEST_ON_FACE:
        return fixture
    floor = float(np.median(heights[heights < np.percentile(heights, 10) + _NOISE]))
    center = (*inside.center[:2], (floor + inside.top) / 2)
    inside = inside.model_copy(update={"center": center, "size": (*inside.size[:2], inside.top - floor)})
    return fixture.model_copy(update={"inside": inside})


def _flat_tops(points: Floats, table_height: float) -> Iterator[Floats]:
    """Yields the points of each level patch that is large enough."""
    high = points[points[:, 2] > table_height + _LOWEST_BODY]
    fewest = _LEAST_SEEN * (_SIDES[0] / _SPACING) ** 2 / 2
    while len(high) > fewest:
        counts, edges = np.histogram(
            high[:, 2], np.arange(high[:, 2].min(), high[:, 2].max() + 2 * _NOISE, _NOISE)
        )
        is_level = np.abs(high[:, 2] - edges[counts.argmax()] - _NOISE / 2) < 1.5 * _NOISE
        level, high = high[is_level], high[~is_level]
        if len(level) < fewest:
            return
        cells = tuple(((level[:, :2] - level[:, :2].min(axis=0)) / _CELL).astype(int).T + 1)
        taken = np.zeros([axis.max() + 2 for axis in cells], bool)
        taken[cells] = True
        # Rims and handles are thinner than this.
        labels, count = ndimage.label(ndimage.binary_opening(taken, _NEIGHBOURS))
        for number in range(1, count + 1):
            if np.count_nonzero(labels == number) * _CELL**2 > _LEAST_SEEN * _SIDES[0] ** 2:
                yield level[ndimage.binary_dilation(labels == number, _NEIGHBOURS)[cells]]


def _fronts_of(top: Floats, table_height: float) -> list[_Front]:
    """The four sides of the box with that top. None if the top is no rectangle."""
    outline = Outline(top)
    center, _, _, yaw = outline.smallest_rectangle()
    aligned = rotate_z(top - [*center, 0], -yaw)[:, :2]
    low, high = np.percentile(aligned, [0.3, 99.7], axis=0)
    length, width = (high - low).tolist()
    origin = np.array([*center, table_height]) + rotate_z(np.array([*(low + high) / 2, 0]), yaw)
    corners = np.array([[x, y, 0] for x in (-length / 2, length / 2) for y in (-width / 2, width / 2)])
    is_square = np.mean(outline.depth_of(rotate_z(corners, yaw) + origin) > -_CORNER) >= _LEAST_SQUARE
    if not (is_square and _SIDES[0] < min(length, width) and max(length, width) < _SIDES[1]):
        return []
    height = float(np.median(top[:, 2])) - table_height
    sizes = [(length, width), (width, length)] * 2
    return [
        _Front(origin, math.remainder(yaw + turns * math.pi / 2, math.tau), depth, across, height)
        for turns, (depth, across) in enumerate(sizes)
    ]


def _fixture_at(front: _Front, points: Floats) -> Fixture | None:
    own = front.own(points)
    face = front.depth / 2
    own = own[(np.abs(own[:, 1]) < front.width / 2) & (own[:, 2] < front.height + _NOISE)]
    handle = _handle_among(
        own[(own[:, 0] > face + _CLEAR_OF_FACE) & (own[:, 0] < face + 2 * _STAND_OFF[1])], face
    )
    if handle is None:
        return None
    left, right = np.percentile(handle[:, 1], [2, 98]).tolist()
    middle = (left + right) / 2
    is_bar = right - left > _SHORTEST_BAR
    tip = float(np.percentile(handle[:, 0], 98))
    x = tip - (_BAR_THICKNESS / 2 if is_bar else _KNOB_GRIP)
    z = float(np.percentile(handle[:, 2], 90)) - _BAR_THICKNESS / 2
    keys = {
        "shut": front.placed(x, middle, z),
        "yaw": math.remainder(front.yaw + (0 if is_bar else math.pi / 2), math.tau),
        "body": front.volume((-face, face), front.width, (0, front.height)),
        "gap": _GAP_AT_BAR if is_bar else min(right - left + _GAP_AT_BAR, _WIDEST_GAP),
    }
    if z > front.height - _UNDER_TOP:
        # It may be on the edge of a lid or a flap, which a straight pull would drag along.
        return None
    if abs(middle) < _MIDDLE * front.width:
        travel = min(_SAFE_TRAVEL * front.depth, _LONGEST_TRAVEL)
        inside = _tray(front, travel, front.width - 2 * _BESIDE_TRAY, _FLOOR)
        keys |= {"kind": "slide", "open": front.placed(x + travel, middle, z), "inside": inside}
    elif abs(middle) > _NEAR_END * front.width:
        side = -math.copysign(1, middle)
        hinge = np.array([face - _NOISE, side * front.width / 2, 0])
        opened = hinge + rotate_z([x, middle, z] - hinge, side * _SWING)
        inside = front.volume(
            (_WALL - face, face - _WALL), front.width - 2 * _WALL, (_FLOOR, front.height - _WALL)
        )
        keys |= {
            "kind": "hinge",
            "open": front.placed(*opened),
            "hinge": front.placed(*hinge)[:2],
            "inside": inside,
        }
    try:
        return Fixture.model_validate(keys)
    except ValidationError:
        # The handle is neither in the middle nor near an end, or the sizes are not those of furniture.
        return None


def _handle_among(ahead: Floats, face: float) -> Floats | None:
    """The one lump, of the points before a face, that comes out of it and hangs clear of the table."""
    if len(ahead) < _FEWEST_POINTS:
        return None
    cells = tuple(((ahead - ahead.min(axis=0)) / _CELL).astype(int).T)
    taken = np.zeros([axis.max() + 1 for axis in cells], bool)
    taken[cells] = True
    labels, count = ndimage.label(taken, np.ones((3, 3, 3)))
    handles = []
    for number in range(1, count + 1):
        lump = ahead[labels[cells] == number]
        if len(lump) < _FEWEST_POINTS:
            continue
        (near, _, low), (far, _, high) = np.percentile(lump, [2, 98], axis=0)
        is_attached = near < face + 2 * _CLEAR_OF_FACE and _STAND_OFF[0] < far - face < _STAND_OFF[1]
        if is_attached and low > _LOWEST_HANDLE and high - low < _TALLEST_HANDLE:
            handles.append(lump)
    return handles[0] if len(handles) == 1 else None


def _tray(front: _Front, travel: float, width: float, floor: float) -> Volume:
    """The part of a drawer that is out of its body when it has come that far."""
    face = front.depth / 2
    return front.volume((face + 2 * _TRAY_WALL, face + travel - _WALL), width, (floor, front.height - _WALL))
