"""Where to let go of a load. If there is nowhere, the failure is `NoRoom`."""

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
from clamp_executor.manipulation.spots import ROOM, Spot, spots_in_fixture, spots_on, spots_on_table
from clamp_executor.motion.gripper import in_axes, lowest_tool_height, obstacle_points, with_far_side

_TURNS = (0, math.pi / 4, math.pi / 2, -math.pi / 4)
_TURN_WEIGHT = 0.001
# A load is let go this far above what it will rest on.
_DROP = 0.003
# Only into a container may it fall farther than this.
_MAX_DROP_ON = 0.02
# A container takes a pile, up to this far over its rim.
_MAX_HEAP = 0.035
_TABLE_ROOM = 0.035
# A retry keeps this far from a spot that has failed.
_ELSEWHERE = 0.04
_SQUARELY = 0.02
_STACKING_COST = 0.02


@dataclass(frozen=True)
class Release:
    pose: ToolPose
    """Of the tool, when the fingers open."""
    entity: Entity
    """The load where it should come to rest."""


class _Option(NamedTuple):
    xy: Floats
    turn: float
    underside: float
    cost: float


def place_on_entity(
    load: Load, base: Entity, scene: Scene, inside: bool, tried: Sequence[Floats] = ()
) -> Release:
    """Choose where to let go, in or on the base, away from the spots `tried` if that can be done."""
    # What the base itself stands on or in is under it, not in the way.
    beneath = {relation.target for relation in scene.relations if relation.subject == base.name}
    ground = [entity for entity in scene.entities if entity.name in {base.name, *beneath}]
    floor = base.opening.floor if base.opening and base.kind in ("container", "surface") else base.top
    site = _Site(load, scene, ground, floor, ROOM, highest_pile=base.top + _MAX_HEAP if inside else None)
    where = f"in {base.name}" if inside else f"on {base.name}"
    return site.best(spots_on(base, load.entity), where, tried)


def place_in_fixture(
    load: Load, base: Entity, inside: Volume, scene: Scene, tried: Sequence[Floats] = ()
) -> Release:
    """The same for a fixture, low enough for it to close."""
    site = _Site(load, scene, [base], inside.bottom, ROOM, highest_pile=inside.top - load.entity.extent[2])
    return site.best(
        spots_in_fixture(inside, load.entity, scene.camera_pose[:2, 3]), f"in {base.name}", tried
    )


def place_on_table(load: Load, scene: Scene, workspace: Workspace, xy: Floats | None = None) -> Release:
    """The same on the table: at `xy`, or wherever there is the most room."""
    room = _TABLE_ROOM if xy is None else ROOM
    site = _Site(load, scene, [], scene.table_height, room, highest_pile=None)
    spots = spots_on_table(workspace, site.clutter, load.entity) if xy is None else [Spot(xy, 0)]
    return site.best(spots, "on the table")


class _Site:
    """A place to put the load: what it may rest on, and what it must keep clear of.

    Args:
        ground: The entities that it may rest on.
        floor: The height at which it rests if nothing lies there.
        room: What is kept free around it.
        highest_pile: It may go on top of other things that are lower than this. With None, on none.
    """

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

    def best(self, spots: list[Spot], where: str, tried: Sequence[Floats] = ()) -> Release:
        """The release with the shortest fall, give or take the spots' own costs, away from those `tried`."""
        options = []
        for spot, turn in product(spots, _TURNS):
            underside = self._release_height(spot.xy, turn)
            if underside is not None:
                cost = spot.cost + self._stacking_cost(spot.xy) + underside + _TURN_WEIGHT * abs(turn)
                options.append(_Option(spot.xy, turn, underside, cost))
        if not options:
            raise FailureError(NoRoom(self._load.entity.name, where))
        untried = [
            option for option in options if all(math.dist(option.xy, xy) >= _ELSEWHERE for xy in tried)
        ]
        chosen = min(untried or options, key=lambda option: option.cost)
        resting = moved(self._load.entity, np.array([*chosen.xy, self._floor]), chosen.turn)
        return Release(_tool_pose(self._load, chosen.xy, chosen.turn, chosen.underside), resting)

    def _stacking_cost(self, xy: Floats) -> float:
        """Squarely on a thing in a container, the load would be seen as stacked on it."""
        is_squarely_on = any(math.dist(xy, middle) < _SQUARELY for middle in self._middles)
        return _STACKING_COST if is_squarely_on else 0.0

    def _release_height(self, xy: Floats, turn: float) -> float | None:
        """The height of the load's underside when it is let go; None if it cannot be left there."""
        load = self._load
        rest = max(self._floor, _highest_under(load.entity, xy, turn, self._ground, -ROOM))
        piled = _highest_under(load.entity, xy, turn, self.clutter, self._room)
        pose = _tool_pose(load, xy, turn, max(rest, piled) + _DROP)
        clear = lowest_tool_height(
            np.array(pose.position), pose.yaw, load.release_gap, self._obstacles, self._table_height
        )
        bottom = max(pose.position[2], clear) - load.hang
        if self._highest_pile is not None:
            return bottom if piled < self._highest_pile else None
        return bottom if piled < rest and bottom - rest < _MAX_DROP_ON else None


def _highest_under(entity: Entity, spot: Floats, turn: float, points: Floats, margin: float) -> float:
    """The height of the highest point under the entity's footprint, grown by `margin`, at that spot."""
    along, across = in_axes(points, spot, entity.yaw + turn)
    half_length = max(_DROP, entity.extent[0] / 2 + margin)
    half_width = max(_DROP, entity.extent[1] / 2 + margin)
    # A superellipse: between a block's corners and a fruit's curve. Squaring twice is quicker than a power.
    is_under = np.square(np.square(along / half_length)) + np.square(np.square(across / half_width)) < 1
    return float(np.max(points[is_under, 2], initial=-np.inf))


def _tool_pose(load: Load, spot: Floats, turn: float, underside: float) -> ToolPose:
    """Where the tool is when the load, turned so, has the middle of its underside there."""
    offset = rotate_z(np.array(load.pose.position) - load.entity.position, turn)
    x, y = spot[:2] + offset[:2]
    return ToolPose((float(x), float(y), underside + load.hang), load.pose.yaw + turn)
