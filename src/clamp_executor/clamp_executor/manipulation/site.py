"""Ranks the spots of one place by the room that they leave the load and the gripper."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from clamp_core.arrays import Floats, rotate_z
from clamp_core.robot.model import Robot
from clamp_core.scene import Entity
from clamp_executor.belief import Load
from clamp_executor.displacement import moved
from clamp_executor.manipulation.grasps.fit import widest_grasp
from clamp_executor.manipulation.spots import ROOM, Spot
from clamp_executor.motion.gripper import CLEARANCE, lowest_height, overshoot
from clamp_executor.motion.surroundings import Surroundings

_RELEASE_OPENING = 0.016
_OPENING_AT_RIM = 0.028

SHORT_FALL = 0.02
"""Only into a container may a load fall farther than this, and only if a person agrees."""

_HALF_TURNS = (0, math.pi / 4, math.pi / 2, -math.pi / 4)
_TURN_WEIGHT = 0.002
# A load is let go this far above what it will rest on.
_DROP = 0.003
_LEAST_OPENING = 0.007
_LONG_FALL_COST = 0.2
_PILE_COST = 0.1
# What rests this near to the height of a rim lies across it.
_ON_RIM = 0.004
# A retry keeps this far from a spot that has failed, unless there is nowhere else.
_ELSEWHERE = 0.04
_TRIED_COST = 1.0
_SQUARELY = 0.02
_STACKING_COST = 0.02
_SPOTS_A_TURN = 150
# More than for a grasp, since the wall beside the fingers is often one that is only guessed.
_CLEARANCE = 0.007
_UNSEEN_COST = 0.1
_UNIT_CORNERS = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1))))
_SHARE_IN_CORNERS = 0.08
_GRIPPERS_RANGE = 0.25
_DOWN = np.array([0.0, 0.0, -1.0])


def release_opening(load: Entity, robot: Robot) -> float:
    """How much the fingers part to let go. A bowl that hangs by its rim swings, and jams in a narrow gap."""
    return _OPENING_AT_RIM if _is_held_by_rim(load, robot) else _RELEASE_OPENING


def _is_held_by_rim(load: Entity, robot: Robot) -> bool:
    return load.kind == "container" and load.extent[1] > widest_grasp(robot)


@dataclass(frozen=True, eq=False)
class Release:
    pose: Floats
    """4x4, of the tool, when the fingers open."""
    entity: Entity
    """The load where it should come to rest."""
    turn: float
    fall: float
    """How far the load falls, at most."""
    gap: float
    """How far apart the fingers go."""


class Site:
    """A place to put the load: what it may rest on, and what it must keep clear of.

    Args:
        ground: The entities that it may rest on.
        floor: The height at which it rests if nothing lies there.
        room: What is kept free around it.
        highest_pile: It may go on top of other things that are lower than this. With None, on none.
        ceiling: What is higher than this is reached under, not from above.
    """

    def __init__(
        self,
        load: Load,
        around: Surroundings,
        ground: list[str],
        floor: float,
        room: float,
        highest_pile: float | None,
        ceiling: float = math.inf,
    ) -> None:
        carried = around.scene.with_contents([load.entity.name])
        counts = ~around.owned_by(carried) & (around.points[:, 2] < ceiling)
        is_ground = around.owned_by(ground)
        self.clutter = around.points[counts & ~is_ground]
        self._ground = around.points[counts & is_ground]
        others = [e for e in around.scene.entities if e.name not in carried and e.name not in ground]
        self._middles = [entity.position[:2] for entity in others if entity.kind == "object"]
        self._load = load
        self._footprint = _Footprint(load.entity)
        self._around = around
        self._floor = floor
        self._room = room
        self.highest_pile = highest_pile
        self._ceiling = ceiling
        self.ground_margin = -ROOM
        """Added to the load's outline, when asking how high the ground is under it."""
        self.is_flat = False
        """It is wide and level, so things go side by side while there is room."""
        self._rim = math.inf
        self._unseen_depth = 0.0

    def go_inside(self, base: Entity, unseen_depth: float, ground_margin: float) -> None:
        """The load must pass that one's rim. It may fall `unseen_depth` farther than the floor seems."""
        self._rim = base.top - _ON_RIM
        self._unseen_depth = unseen_depth
        self.ground_margin = ground_margin

    def ranked(self, spots: list[Spot], tried: Sequence[Floats]) -> Iterator[Release]:
        """By the shortest fall, give or take the spots' own costs."""
        if not spots:
            return
        entity = self._load.entity
        xys = np.array([spot.xy for spot in spots])
        ground, clutter = (
            _around(cloud, xys, entity.extent[0] + self._room) for cloud in (self._ground, self.clutter)
        )
        obstacles = _around(np.concatenate([self._ground, self.clutter]), xys, _GRIPPERS_RANGE)

        # Each entry has the least that its cost can be. The dearer parts are added only when it comes first.
        queue: list[_Option] = []
        costs = [
            spot.cost
            + self._stacking_cost(spot.xy)
            + self._unseen_cost(spot.xy)
            + _tried_cost(spot.xy, tried)
            for spot in spots
        ]
        for spot, cost in zip(spots, costs, strict=True):
            floor = self._floor if spot.floor is None else spot.floor
            for turn in spot.turns or _HALF_TURNS:
                queue.append(_Option(cost + floor, len(queue), cost, spot.xy, turn, floor))
        heapq.heapify(queue)
        tries: Counter[float] = Counter()
        while queue:
            option = heapq.heappop(queue)
            if option.pose is not None:
                resting = moved(entity, np.array([*option.xy, option.rest]), option.turn)
                yield Release(option.pose, resting, option.turn, option.fall, option.gap)
            elif option.rest is None:
                for fitting in self._with_room_for_load(option, ground, clutter):
                    heapq.heappush(queue, fitting)
            elif tries[option.turn] < _SPOTS_A_TURN:
                tries[option.turn] += 1
                if whole := self._with_room_for_gripper(option, obstacles):
                    heapq.heappush(queue, whole)

    def _unseen_cost(self, xy: Floats) -> float:
        """What is put where the image cuts it off cannot be seen to be in its place."""
        view = self._around.scene.view
        if view is None:
            return 0.0
        entity = self._load.entity
        corners = _UNIT_CORNERS * [entity.extent[0], entity.extent[0], entity.extent[2]] + [*xy, self._floor]
        return _UNSEEN_COST * float(np.mean(~view.covers(corners)))

    def _stacking_cost(self, xy: Floats) -> float:
        """Squarely on a thing in a container, the load would be seen as stacked on it."""
        is_squarely_on = any(math.dist(xy, middle) < _SQUARELY for middle in self._middles)
        return _STACKING_COST if is_squarely_on else 0.0

    def _with_room_for_load(self, option: "_Option", ground: Floats, clutter: Floats) -> Iterator["_Option"]:
        """The load's outline is the same after half a turn, but the gripper's is not."""
        entity = self._load.entity
        rest = max(
            option.floor, self._footprint.highest_under(option.xy, option.turn, ground, self.ground_margin)
        )
        piled = self._footprint.highest_under(option.xy, option.turn, clutter, self._room)
        if rest > self._rim or piled >= max(rest, self.highest_pile or rest):
            return
        own_cost = option.own_cost + (_PILE_COST if self.is_flat and piled > rest else 0)
        # The wrist is stillest if the load turns with the arm.
        swing = math.atan2(option.xy[1], option.xy[0]) - math.atan2(entity.position[1], entity.position[0])
        for turn in (option.turn, option.turn - math.pi):
            cost = own_cost + _TURN_WEIGHT * abs(math.remainder(turn - swing, math.tau))
            yield replace(
                option,
                least_cost=cost + max(rest, piled),
                own_cost=cost,
                turn=turn,
                rest=max(rest, piled),
                is_piled=piled > rest,
            )

    def _with_room_for_gripper(self, option: "_Option", obstacles: Floats) -> "_Option | None":
        assert option.rest is not None, "the load's room is found first"
        load = self._load
        robot = self._around.robot
        pose = _tool_pose(load, option.xy, option.turn, option.rest + _DROP)
        held = load.release_gap - release_opening(load.entity, robot)
        gap = load.release_gap
        rise = overshoot(robot, pose, (held, gap), obstacles, _DOWN, _CLEARANCE)
        if self.is_flat and rise > SHORT_FALL / 2 and not _is_held_by_rim(load.entity, robot):
            # Between the things in a tray, the fingers may part only just enough.
            gap = held + _LEAST_OPENING
            # The walls of a fixture are higher, and hide more of what lies in it.
            clearance = CLEARANCE if self._rim < math.inf else _CLEARANCE
            rise = overshoot(robot, pose, (held, gap), obstacles, _DOWN, clearance)
        lowest = min(lowest_height(robot, pose, each) for each in (held, gap))
        rise = max(rise, self._around.table_height + CLEARANCE - lowest)
        fall = rise + _DROP
        if self._rim < math.inf and not option.is_piled:
            fall += self._unseen_depth
            if load.is_held_askew or self._unseen_depth:
                # It is left high on the wall, and slides down.
                fall += option.rest - option.floor
        if self.highest_pile is None and self._rim == math.inf and fall > SHORT_FALL:
            return None
        # Let go above its hole, a thing would topple.
        if self.highest_pile is None and option.rest + rise + _DROP > self._rim - _ON_RIM:
            return None
        pose[2, 3] += rise
        if option.rest + rise + load.entity.extent[2] > self._ceiling:
            return None
        cost = option.least_cost + rise + (_LONG_FALL_COST if fall > SHORT_FALL else 0)
        return replace(option, least_cost=cost, pose=pose, fall=fall, gap=gap)


@dataclass(frozen=True, order=True)
class _Option:
    """A spot and a turn, with what has been worked out for them so far."""

    least_cost: float
    index: int
    own_cost: float = field(compare=False)
    xy: Floats = field(compare=False)
    turn: float = field(compare=False)
    floor: float = field(compare=False)
    rest: float | None = field(default=None, compare=False)
    """The height of what the load would land on."""
    pose: Floats | None = field(default=None, compare=False)
    is_piled: bool = field(default=False, compare=False)
    fall: float = field(default=0.0, compare=False)
    gap: float = field(default=0.0, compare=False)


def _tried_cost(xy: Floats, tried: Sequence[Floats]) -> float:
    return _TRIED_COST if any(math.dist(xy, failed) < _ELSEWHERE for failed in tried) else 0.0


def _around(points: Floats, xys: Floats, margin: float) -> Floats:
    is_near = (points[:, :2] > xys.min(axis=0) - margin) & (points[:, :2] < xys.max(axis=0) + margin)
    return np.asarray(points[is_near.all(axis=1)])


class _Footprint:
    """A load seen from above: a rectangle if it has corners, and else a superellipse, as a fruit has."""

    def __init__(self, entity: Entity) -> None:
        self._yaw = entity.yaw
        self._half_size = np.array(entity.extent[:2]) / 2
        own = rotate_z(entity.points - entity.position, -entity.yaw)[:, :2]
        self._has_corners = bool(
            np.mean(_squircle(own / self._half_size.clip(_DROP)) > 1) > _SHARE_IN_CORNERS
        )

    def highest_under(self, spot: Floats, turn: float, points: Floats, margin: float) -> float:
        """The height of the highest point under it, grown by `margin`, at that spot."""
        own = rotate_z(points - [*spot, 0], -self._yaw - turn)
        scaled = own[:, :2] / (self._half_size + margin).clip(_DROP)
        is_under = np.maximum(*np.abs(scaled).T) < 1 if self._has_corners else _squircle(scaled) < 1
        return float(np.max(own[is_under, 2], initial=-np.inf))


def _squircle(scaled: Floats) -> Floats:
    """Under 1 inside the unit one. Squaring twice is quicker than a power."""
    x, y = np.square(np.square(scaled)).T
    return np.asarray(x + y)


def _tool_pose(load: Load, spot: Floats, turn: float, underside: float) -> Floats:
    """Where the tool is when the load, turned so, has the middle of its underside there."""
    pose = np.eye(4)
    pose[:3, :3] = rotate_z(load.pose[:3, :3].T, turn).T
    pose[:2, 3] = spot[:2] + rotate_z(load.pose[:3, 3] - load.entity.position, turn)[:2]
    pose[2, 3] = underside + load.hang
    return pose
