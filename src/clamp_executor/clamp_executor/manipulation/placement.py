"""Where to let go of a carried entity."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, rotate_z
from clamp_core.cell.fixtures import Volume
from clamp_core.cell.workspace import Workspace
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Scene
from clamp_executor.belief import Load, moved
from clamp_executor.failures import FailureError, NoRoom
from clamp_executor.motion.gripper import in_axes, lowest_tool_height, obstacle_points, with_far_side

_TURNS = (0, math.pi / 4, math.pi / 2, -math.pi / 4)
_DROP = 0.003
_MAX_DROP_ON = 0.02
_MAX_HEAP = 0.035
_ROOM = 0.006
_TABLE_ROOM = 0.035
_TABLE_GRID = 0.03
_FIXTURE_GRID, _WALL_ROOM = 0.014, 0.008
_ELSEWHERE = 0.04
_SQUARELY, _STACKING_COST = 0.02, 0.02
_EDGE = 0.1
_COMFORTABLE_REACH = (0.32, 0.6)


@dataclass(frozen=True)
class Release:
    pose: ToolPose
    entity: Entity
    """Where it should come to rest."""


class _Spot(NamedTuple):
    xy: Floats
    cost: float


def place_on_entity(
    load: Load, base: Entity, scene: Scene, inside: bool, tried: Sequence[Floats] = ()
) -> Release:
    # What the base itself stands on or in is under it, not in the way.
    beneath = {relation.target for relation in scene.relations if relation.subject == base.name}
    ground = [entity for entity in scene.entities if entity.name in {base.name, *beneath}]
    floor = base.opening.floor if base.opening and base.kind in ("container", "surface") else base.top
    # A container takes a pile, up to a little over its rim.
    site = _Site(load, scene, ground, floor, _ROOM, base.top + _MAX_HEAP if inside else None)
    return site.best(_spots_on(base, load.entity), f"{'in' if inside else 'on'} {base.name}", tried)


def place_in_fixture(
    load: Load, base: Entity, inside: Volume, scene: Scene, tried: Sequence[Floats] = ()
) -> Release:
    """Low enough for it to close. Against the walls leaves most room, and the far one hides least."""
    room = np.maximum(np.array(inside.size[:2]) / 2 - load.entity.extent[0] / 2 - _WALL_ROOM, 0)
    xs, ys = (np.linspace(-half, half, 1 + 2 * math.ceil(half / _FIXTURE_GRID)) for half in room)
    grid = rotate_z(np.array(list(product(xs, ys, [0]))), inside.yaw) + inside.center
    spots = [
        _Spot(
            point[:2],
            -0.3 * math.dist(point[:2], scene.camera_pose[:2, 3]) - 0.5 * math.dist(point, inside.center),
        )
        for point in grid[inside.depth_of(grid) >= min(inside.size[:2]) / 2 - room.min() - 1e-6]
    ]
    highest_pile = inside.top - load.entity.extent[2]
    site = _Site(load, scene, [base], inside.bottom, _ROOM, highest_pile)
    return site.best(spots, f"in {base.name}", tried)


def place_on_table(load: Load, scene: Scene, workspace: Workspace, xy: Floats | None = None) -> Release:
    """At `xy`, or wherever there is the most room."""
    site = _Site(load, scene, [], scene.table_height, _TABLE_ROOM if xy is None else _ROOM, None)
    spots = _free_spots(workspace, site.clutter, load.entity.extent[0] / 2) if xy is None else [_Spot(xy, 0)]
    return site.best(spots, "on the table")


class _Site:
    """A place to put the load: what it may rest on, and what it must keep clear of."""

    def __init__(
        self,
        load: Load,
        scene: Scene,
        ground: list[Entity],
        floor: float,
        room: float,
        highest_pile: float | None,
    ) -> None:
        carried = scene.with_contents([load.entity.name])
        others = [e for e in scene.entities if e.name not in carried and e not in ground]
        # Beside a fruit, the room that the camera shows is partly filled by its unseen side.
        whole = [replace(e, points=with_far_side(e)) if e.kind == "object" else e for e in others]
        self.clutter = obstacle_points(whole, scene.obstacles)
        self._ground = obstacle_points(ground)
        self._obstacles = np.concatenate([self.clutter, self._ground])
        self._middles = [entity.position[:2] for entity in others if entity.kind == "object"]
        self._load = load
        self._table_height = scene.table_height
        self._floor = floor
        self._room = room
        self._highest_pile = highest_pile

    def best(self, spots: list[_Spot], where: str, tried: Sequence[Floats] = ()) -> Release:
        """The release with the shortest fall, give or take the spots' own costs, away from those `tried`."""
        options = [
            (spot.cost + self._stacking_cost(spot.xy) + bottom + 0.001 * abs(turn), spot.xy, turn, bottom)
            for spot in spots
            for turn in _TURNS
            if (bottom := self._release_height(spot.xy, turn)) is not None
        ]
        if not options:
            raise FailureError(NoRoom(self._load.entity.name, where))
        _, xy, turn, bottom = min(
            options,
            key=lambda option: (any(math.dist(option[1], xy) < _ELSEWHERE for xy in tried), option[0]),
        )
        resting = moved(self._load.entity, np.array([*xy, self._floor]), turn)
        return Release(_tool_pose(self._load, xy, turn, bottom), resting)

    def _stacking_cost(self, xy: Floats) -> float:
        """Squarely on a thing in a container, the load would be seen as stacked on it."""
        return _STACKING_COST * any(math.dist(xy, middle) < _SQUARELY for middle in self._middles)

    def _release_height(self, xy: Floats, turn: float) -> float | None:
        """Of the load's underside; None if it cannot be left there."""
        load = self._load
        rest = max(self._floor, _highest_under(load.entity, xy, turn, self._ground, -_ROOM))
        piled = _highest_under(load.entity, xy, turn, self.clutter, self._room)
        pose = _tool_pose(load, xy, turn, max(rest, piled) + _DROP)
        clear = lowest_tool_height(
            np.array(pose.position), pose.yaw, load.release_gap, self._obstacles, self._table_height
        )
        bottom = max(pose.position[2], clear) - load.hang
        if self._highest_pile is not None:
            return bottom if piled < self._highest_pile else None
        return bottom if piled < rest and bottom - rest < _MAX_DROP_ON else None


def _spots_on(base: Entity, entity: Entity) -> list[_Spot]:
    """Off-centre is preferred where it costs no height, which leaves room for the next thing."""
    if base.opening is None or base.kind in ("object", "fixture"):
        return [_Spot(np.array(base.position[:2]), 0)]
    center = np.array(base.opening.center)
    spots = [_Spot(center, _DROP + 0.001)]
    for offset in np.arange(0.012, base.opening.radius - entity.extent[0] / 2 - 2 * _ROOM, 0.012):
        for angle in np.radians(np.arange(0, 360, 30)):
            xy = center + offset * np.array([math.cos(angle), math.sin(angle)])
            spots.append(_Spot(xy, 0.1 * abs(float(offset) - max(0.04, base.opening.radius - 0.05))))
    return spots


def _free_spots(workspace: Workspace, clutter: Floats, radius: float) -> list[_Spot]:
    """The roomiest, which are also those that the camera can see."""
    xs, ys = (np.arange(workspace.low[i] + _EDGE, workspace.high[i] - _EDGE, _TABLE_GRID) for i in (0, 1))
    spots = [
        _Spot(xy, -float(np.min(np.linalg.norm(clutter[::10, :2] - xy, axis=1), initial=0.15)))
        for xy in map(np.array, product(xs, ys))
        if _COMFORTABLE_REACH[0] < np.linalg.norm(xy) < _COMFORTABLE_REACH[1]
        and not any(fixture.sweeps(np.array([*xy, 0]), radius + _ROOM) for _, fixture in workspace.fixtures)
    ]
    return sorted(spots, key=lambda spot: spot.cost)[:30]


def _highest_under(entity: Entity, spot: Floats, turn: float, points: Floats, margin: float) -> float:
    along, across = in_axes(points, spot, entity.yaw + turn)
    # A rounded box: between a block's corners and a fruit's curve.
    reach = np.square(np.square(along / max(_DROP, entity.extent[0] / 2 + margin))) + np.square(
        np.square(across / max(_DROP, entity.extent[1] / 2 + margin))
    )
    return float(np.max(points[reach < 1, 2], initial=-np.inf))


def _tool_pose(load: Load, spot: Floats, turn: float, bottom: float) -> ToolPose:
    offset = rotate_z(np.array(load.pose.position) - load.entity.position, turn)
    return ToolPose(
        (float(spot[0] + offset[0]), float(spot[1] + offset[1]), bottom + load.hang), load.pose.yaw + turn
    )
