"""Things of plain shapes. A size is the outer x, y and z in metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from clamp_core.arrays import Vector3
from clamp_sim.scenes.errors import SceneValueError
from clamp_sim.surfaces import numbers
from clamp_sim.thing import (
    TRAY_FLOOR,
    Geom,
    Hollow,
    Span,
    box_geom,
    disc_geom,
    round_hollow,
    stave_geoms,
    tray_geoms,
)

_WALL = 0.004
_BOARD = 0.008
_THINNEST_WEB = 0.001
_STAVES = 24


@dataclass(frozen=True)
class ShapeGeometry:
    geoms: Sequence[Geom]
    radius: float
    """Of the circle that it covers on the table."""
    volume: float
    """Of its material."""
    hollows: Sequence[Hollow] = ()


def box(size: Vector3) -> ShapeGeometry:
    return ShapeGeometry([box_geom(*_spans(size))], _corner_radius(size), math.prod(size))


def sphere(size: Vector3) -> ShapeGeometry:
    """An ellipsoid, if the three lengths differ."""
    geom = {
        "type": "sphere" if len(set(size)) == 1 else "ellipsoid",
        "size": numbers([length / 2 for length in size]),
        "pos": numbers([0, 0, size[2] / 2]),
    }
    return ShapeGeometry([geom], max(size[:2]) / 2, math.prod(size) * math.pi / 6)


def cylinder(size: Vector3) -> ShapeGeometry:
    """Its axis is along the length that differs from the other two, so it may stand or lie."""
    x, y, z = size
    volume = math.prod(size) * math.pi / 4
    if x == y:
        return ShapeGeometry([disc_geom(x / 2, 0, z)], x / 2, volume)
    if z not in (x, y):
        raise SceneValueError("a cylinder is round, so two of its three lengths must be equal.", "size")
    end = (x / 2, 0) if y == z else (0, y / 2)
    axis = numbers([-end[0], -end[1], z / 2, *end, z / 2])
    geom = {"type": "cylinder", "size": str(z / 2), "fromto": axis}
    return ShapeGeometry([geom], _corner_radius(size), volume)


def open_bin(size: Vector3) -> ShapeGeometry:
    wall = _wall_for(size, _WALL)
    floor = _wall_for(size, TRAY_FLOOR)
    hollow = Hollow((size[0] / 2 - wall, size[1] / 2 - wall), floor, size[2])
    geoms = tray_geoms(*_spans(size), wall, floor)
    return _box_with_hollows(size, geoms, [hollow])


def open_tube(size: Vector3) -> ShapeGeometry:
    x, y, height = size
    if x != y:
        raise SceneValueError("a tube stands upright and is round, so its x and y must be equal.", "size")
    radius = x / 2
    wall = _wall_for(size, _WALL)
    floor = _wall_for(size, TRAY_FLOOR)
    middle = radius - wall / 2
    geoms = [disc_geom(radius, 0, floor), *stave_geoms((middle, floor), (middle, height), _STAVES, wall)]
    inner = radius - wall
    volume = math.pi * (radius**2 * height - inner**2 * (height - floor))
    return ShapeGeometry(geoms, radius, volume, [round_hollow(inner, floor, height)])


def shelf(size: Vector3, towards: tuple[float, float]) -> ShapeGeometry:
    """Open on the side that best faces `towards`, a direction in its own frame."""
    x, y, (_, height) = _spans(size)
    board = _wall_for(size, _BOARD)
    floor, *walls = tray_geoms(x, y, (0, height), board, floor=board)
    # In the order of the walls.
    facing = [-towards[0], towards[0], -towards[1], towards[1]]
    del walls[facing.index(max(facing))]
    roof = box_geom(x, y, (height - board, height))
    hollow = Hollow((x[1] - board, y[1] - board), board, height - board, has_roof=True)
    return _box_with_hollows(size, [floor, *walls, roof], [hollow])


def rack(size: Vector3, holes: tuple[int, int], hole_width: float) -> ShapeGeometry:
    """Rows of square holes along x and columns along y, each in the middle of an equal share."""
    x, y, z = _spans(size)
    floor = _wall_for(size, _WALL)
    rows = _hole_centers(size[0], holes[0], hole_width, "x")
    columns = _hole_centers(size[1], holes[1], hole_width, "y")
    geoms = [box_geom(x, y, (0, floor))]
    geoms += [box_geom(web, y, z) for web in _webs(x, rows, hole_width)]
    geoms += [box_geom(x, web, z) for web in _webs(y, columns, hole_width)]
    half_size = (hole_width / 2, hole_width / 2)
    hollows = [Hollow(half_size, floor, size[2], (row, column)) for row in rows for column in columns]
    return _box_with_hollows(size, geoms, hollows)


def _hole_centers(length: float, count: int, width: float, axis: str) -> list[float]:
    pitch = length / count
    widest = pitch - 2 * _THINNEST_WEB
    if round(width - widest, 9) > 0:
        raise SceneValueError(
            f"{count} holes of {width:g} m do not fit in the rack's {axis} of {length:g} m. Rows lie along x "
            "and columns along y. Make the rack larger, or the holes fewer or narrower.",
            "holes",
        )
    return [(index + 0.5) * pitch - length / 2 for index in range(count)]


def _webs(span: Span, centers: Sequence[float], width: float) -> list[Span]:
    """The stretches of material before, between and after the holes."""
    starts = [span[0], *(center + width / 2 for center in centers)]
    ends = [*(center - width / 2 for center in centers), span[1]]
    return list(zip(starts, ends, strict=True))


def _box_with_hollows(size: Vector3, geoms: Sequence[Geom], hollows: Sequence[Hollow]) -> ShapeGeometry:
    empty = sum(4 * math.prod(hollow.half_size) * (hollow.rim - hollow.floor) for hollow in hollows)
    return ShapeGeometry(geoms, _corner_radius(size), math.prod(size) - empty, hollows)


def _wall_for(size: Vector3, usual: float) -> float:
    """A small thing has thinner walls, so that it keeps a hollow."""
    return min(usual, min(size) / 3)


def _spans(size: Vector3) -> tuple[Span, Span, Span]:
    x, y, z = size
    return (-x / 2, x / 2), (-y / 2, y / 2), (0, z)


def _corner_radius(size: Vector3) -> float:
    return math.hypot(size[0], size[1]) / 2
