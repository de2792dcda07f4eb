"""The places at which a load might be put down, before they are checked for room."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, rotate_z
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.cell.workspace import Workspace
from clamp_core.depth_view import DepthView
from clamp_core.scene import Entity, Opening, Scene, Zone
from clamp_core.spatial import gap_between
from clamp_executor.manipulation.destination import Beside
from clamp_executor.manipulation.fitting import LEAST_ROOM_IN_HOLE, Fit

ROOM = 0.006
"""What is kept free around a load, in metres."""

_RING_SPACING = 0.012
_CENTRE_COST = 0.004
_OFF_RING_WEIGHT = 0.1
_SLENDER = 1.4
_SHORT = 0.07
_SMALLEST_RING = 0.04
_RING_INSIDE_RIM = 0.05

_FIXTURE_GRID = 0.014
_WALL_ROOM = 0.008
_FAR_WALL_WEIGHT = 0.3
_ANY_WALL_WEIGHT = 0.5
_TOWARDS_OPENING = 0.2
_OFF_HANDIEST_WEIGHT = 0.3

_PACKING_GRID = 0.01
_MOST_ALONG_A_SIDE = 24
# What each metre costs: from the end that is filled first, from the side, and from the middle.
_ALONG_WEIGHT = 0.3
_ACROSS_WEIGHT = 0.2
_OFF_MIDDLE_WEIGHT = 0.03
_NEAR_CAMERA_WEIGHT = 0.1
_IN_LINE = 0.03
_IN_LINE_COST = 0.02
_SPARE_ROOM_WEIGHT = 2

_AREA_GRID = 0.015
_AMPLE_MARGIN = 0.03
_FROM_ANCHOR = 0.045
_OFF_ANCHOR_WEIGHT = 0.3
_AREA_SPOTS_KEPT = 120

_TABLE_GRID = 0.03
_WORKSPACE_EDGE = 0.1
_NEAREST_EASY_REACH = 0.32
_FARTHEST_EASY_REACH = 0.6
_OVER_TABLE = 0.02
_AMPLE_ROOM = 0.15
_CLUTTER_STRIDE = 10
_TABLE_SPOTS_KEPT = 30


class Spot(NamedTuple):
    xy: Floats
    cost: float
    """In metres: it is weighed against the height from which the load would fall."""
    turns: Sequence[float] = ()
    """If the load must be turned by one of these, give or take half a turn."""
    floor: float | None = None
    """Its height, if it has one of its own."""


def spots_on(base: Entity, load: Entity) -> list[Spot]:
    """The middle, and rings around it. Off-centre is preferred, which leaves room for the next thing."""
    if base.opening is None or base.kind in ("object", "fixture"):
        return [Spot(np.array(base.position[:2]), 0)]
    center = np.array(base.opening.center)
    widest = base.opening.radius - load.extent[0] / 2 - 2 * ROOM
    best = max(_SMALLEST_RING, base.opening.radius - _RING_INSIDE_RIM)
    # A slender thing stays standing only in the middle, where the floor is level.
    is_slender = load.extent[2] > max(_SLENDER * load.extent[0], _SHORT)
    leaves_no_room = load.extent[0] > base.opening.radius
    if is_slender or (leaves_no_room and base.kind == "surface"):
        best = 0
    spots = [Spot(center, _CENTRE_COST if best else 0)]
    for radius in np.arange(_RING_SPACING, widest, _RING_SPACING):
        for angle in np.radians(np.arange(0, 360, 30)):
            xy = center + radius * np.array([math.cos(angle), math.sin(angle)])
            spots.append(Spot(xy, _OFF_RING_WEIGHT * abs(float(radius) - best)))
    return spots


def spots_within(base: Entity, opening: Opening, load: Entity, camera_xy: Floats, pack: bool) -> list[Spot]:
    """A grid over an opening that is not round, with the load turned to fit.

    To `pack`, it is filled from the end that is far from the camera, which leaves the rest in one piece.
    """
    fit = Fit(load, base, opening)
    towards_camera = np.sign(rotate_z(np.array([*camera_xy - fit.middle, 0]), -fit.yaw)[:2] + 1e-9)
    spots = []
    for turn in fit.turns():
        reach = fit.reach_at(turn)
        offsets = _grid_within(np.maximum(fit.size / 2 - reach - ROOM, 0))
        places = fit.middle + rotate_z(offsets, fit.yaw)[:, :2]
        if pack:
            near_edges = offsets[:, :2] * towards_camera + reach + fit.size / 2
            costs = near_edges @ [_ALONG_WEIGHT, _ACROSS_WEIGHT]
        else:
            costs = _OFF_MIDDLE_WEIGHT * np.linalg.norm(offsets, axis=1)
        rooms = fit.room_at(places, turn)
        is_clear = rooms >= min(ROOM / 2, rooms.max())
        spots += [Spot(xy, cost, [turn]) for xy, cost in zip(places[is_clear], costs[is_clear], strict=True)]
    return spots


def spots_in_holes(rack: Entity, load: Entity, camera_xy: Floats) -> list[Spot]:
    """The free holes that it fits: the snuggest first, and so that the things hide little of each other."""
    filled = [np.array(hole.center) for hole in rack.holes if hole.filled]
    spots = []
    for hole in rack.holes:
        fit = Fit(load, rack, hole)
        turns = [] if hole.filled else fit.turns(LEAST_ROOM_IN_HOLE)
        if not turns:
            continue
        sight = fit.middle - camera_xy
        distance = float(np.linalg.norm(sight))
        sideways = np.array([-sight[1], sight[0]]) / distance
        in_line = sum(abs((other - fit.middle) @ sideways) < _IN_LINE for other in filled)
        cost = _SPARE_ROOM_WEIGHT * fit.size.sum() + _IN_LINE_COST * in_line - _NEAR_CAMERA_WEIGHT * distance
        spots.append(Spot(fit.middle, cost, turns, hole.floor))
    return spots


def spots_in_zone(zone: Zone, load: Entity, scene: Scene, pack: bool) -> list[Spot]:
    """As in a bin. If the load is larger than the zone, it goes to the middle."""
    (left, right), (near, far) = zone.x, zone.y
    middle = ((left + right) / 2, (near + far) / 2)
    corners = ((left, near), (right, near), (right, far), (left, far))
    opening = Opening(middle, zone.depth_of(middle), scene.table_height, corners)
    spots = spots_within(load, opening, load, scene.camera_pose[:2, 3], pack) or [Spot(np.array(middle), 0)]
    return [spot for spot in spots if _is_open_table(spot.xy, load.extent[1] / 2, scene, ())]


def spots_beside(beside: Beside, load: Entity, workspace: Workspace, scene: Scene) -> list[Spot]:
    """Those on the table that are clearly in that relation, the nearest to the other things first."""
    axes = (
        np.arange(low, high, _AREA_GRID)
        for low, high in zip(workspace.low[:2], workspace.high[:2], strict=True)
    )
    spots = []
    for x, y in product(*axes):
        there = replace(load, position=(x, y, load.position[2]))
        margin = beside.margin_of(there)
        gap = min(gap_between(there, anchor) for anchor in beside.anchors) if margin > 0 else 0
        if gap > ROOM:
            cost = _OFF_ANCHOR_WEIGHT * abs(gap - _FROM_ANCHOR) - min(margin, _AMPLE_MARGIN)
            spots.append(Spot(np.array([x, y]), cost))
    spots.sort(key=lambda spot: spot.cost)
    radius = load.extent[1] / 2
    is_inside = (spot for spot in spots if _is_well_within(workspace, spot.xy, load.extent[0] / 2))
    free = (spot for spot in is_inside if _is_open_table(spot.xy, radius, scene, workspace.fixtures))
    return list(islice(free, _AREA_SPOTS_KEPT))


def spots_in_fixture(inside: Volume, load: Entity, camera_xy: Floats) -> list[Spot]:
    """A grid. Against the walls leaves most room, and the far wall hides least."""
    half_room = np.maximum(np.array(inside.size[:2]) / 2 - load.extent[0] / 2 - _WALL_ROOM, 0)
    xs, ys = (np.linspace(-half, half, 1 + 2 * math.ceil(half / _FIXTURE_GRID)) for half in half_room)
    grid = rotate_z(np.array(list(product(xs, ys, [0]))), inside.yaw) + inside.center
    # In a round fixture, the grid's corners are too near the wall.
    least_depth = min(inside.size[:2]) / 2 - half_room.min() - 1e-6
    spots = []
    for point in grid[inside.depth_of(grid) >= least_depth]:
        from_camera = math.dist(point[:2], camera_xy)
        from_middle = math.dist(point, inside.center)
        spots.append(Spot(point[:2], -_FAR_WALL_WEIGHT * from_camera - _ANY_WALL_WEIGHT * from_middle))
    return spots


def spots_under_roof(inside: Volume, load: Entity, outward: Floats) -> list[Spot]:
    """The same grid. The gripper needs room on both sides, and the less deep it must reach, the better."""
    handiest = inside.center + outward * min(inside.size[:2]) * _TOWARDS_OPENING
    grid = (spot.xy for spot in spots_in_fixture(inside, load, handiest[:2]))
    return [Spot(xy, _OFF_HANDIEST_WEIGHT * math.dist(xy, handiest[:2])) for xy in grid]


def spots_on_table(workspace: Workspace, clutter: Floats, load: Entity, scene: Scene) -> list[Spot]:
    """The roomiest of those that the camera has seen to be empty. None is in a fixture's way or in a zone."""
    low = np.add(workspace.low, _WORKSPACE_EDGE)
    high = np.subtract(workspace.high, _WORKSPACE_EDGE)
    grid = product(np.arange(low[0], high[0], _TABLE_GRID), np.arange(low[1], high[1], _TABLE_GRID))
    margin = load.extent[0] / 2 + ROOM
    spots = []
    for xy in map(np.array, grid):
        if not _NEAREST_EASY_REACH < np.linalg.norm(xy) < _FARTHEST_EASY_REACH:
            continue
        is_in_zone = any(zone.depth_of(xy.tolist()) > -margin for zone in scene.zones)
        if is_in_zone or not _is_open_table(xy, margin, scene, workspace.fixtures):
            continue
        distances = np.linalg.norm(clutter[::_CLUTTER_STRIDE, :2] - xy, axis=1)
        spots.append(Spot(xy, -float(np.min(distances, initial=_AMPLE_ROOM))))
    return sorted(spots, key=lambda spot: spot.cost)[:_TABLE_SPOTS_KEPT]


def _grid_within(half_size: Floats) -> Floats:
    """N x 3 offsets, which include the middle and the corners."""
    counts = (min(1 + 2 * math.ceil(half / _PACKING_GRID), _MOST_ALONG_A_SIDE + 1) for half in half_size)
    xs, ys = (np.linspace(-half, half, count) for half, count in zip(half_size, counts, strict=True))
    return np.array(list(product(xs, ys, [0])))


def _is_well_within(workspace: Workspace, xy: Floats, radius: float) -> bool:
    """What reaches beyond the workspace is not seen whole."""
    return bool((xy - radius > workspace.low[:2]).all() and (xy + radius < workspace.high[:2]).all())


def _is_open_table(xy: Floats, radius: float, scene: Scene, fixtures: Sequence[tuple[str, Fixture]]) -> bool:
    if any(fixture.sweeps(np.array([*xy, 0]), radius) for _, fixture in fixtures):
        return False
    return scene.view is None or _is_seen_empty(xy, radius, scene.table_height, scene.view)


def _is_seen_empty(xy: Floats, radius: float, table_height: float, view: DepthView) -> bool:
    offsets = radius * np.array([[0, 0, 0], [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
    return bool((view.room_behind(offsets + np.array([*xy, table_height + _OVER_TABLE])) > 0).mean() > 0.7)
