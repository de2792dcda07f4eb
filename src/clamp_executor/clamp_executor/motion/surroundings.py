"""All that the arm must keep clear of, as one look leaves it known."""

import math
from collections.abc import Callable, Collection, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from clamp_core.arrays import Floats, Mask, vector3
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.settings import Box, Limits
from clamp_core.convex import Convex, inside_any
from clamp_core.errors import ExecutionError
from clamp_core.robot.links import Shape
from clamp_core.robot.model import Robot
from clamp_core.scene import TABLE, UNSEEN_TOP, Entity, Scene
from clamp_executor.failures import Blocked, Failure, OutOfReach
from clamp_executor.motion.cargo import HandState
from clamp_executor.motion.obstacle_boxes import kept_out_of
from clamp_executor.motion.occupancy import filled_entity, filled_obstacles
from clamp_executor.motion.planning.boxes import boxes_around
from clamp_executor.motion.planning.checker import Checker
from clamp_executor.motion.unseen import ends_of, hiding_places

_BERTH = 0.015
_NARROW_BERTH = 0.008
_HIDING_PLACES = "hiding places"
_BRIEF_EFFORT = 0.2
_TABLE_DISAGREEMENT = 0.03
_FARTHEST = 3.0
_AROUND_BASE = 0.16
_AROUND_GRIPPER = 0.15
_TABLE_SIZE = (4.0, 4.0, 0.2)
# A column of unknown height is taken for part of an entity that is this near to it.
_BESIDE_ENTITY = 0.1
_NEARLY = 0.05
_ON_SURFACE = 0.01
_THICKEST_BOARD = 0.02
_FEWEST_ON_BOARD = 5
_SURFACE_NOISE = 0.003
_UNSEEN_EDGES = 0.008
_OUTLINE_SAMPLES = 200

Vouches = Callable[[Floats, Floats], bool]
"""Given the hiding places and the known points, says whether no unknown thing stands in those places."""


class Surroundings:
    """The table, the keep-out boxes, and a cloud of points for each thing, seen or guessed.

    The search for a path uses `checker`, in which the clouds are grown into boxes. Grasps and the last check
    of a path use the points themselves, so that fingers can come close.

    `joints` is where the arm stands. Places where a whole thing could hide are solid, unless a person
    `vouches` for them. What the `earlier` surroundings worked out is kept, if they are of the same look.
    Raises `ExecutionError` if the scene makes no sense, or does not agree with the cell's limits.
    """

    def __init__(
        self,
        robot: Robot,
        joints: Floats,
        scene: Scene,
        limits: Limits,
        fixtures: Mapping[str, Fixture],
        vouches: Vouches | None = None,
        earlier: "Surroundings | None" = None,
    ) -> None:
        _require_sense(scene, limits)
        self.robot = robot
        self.scene = scene
        self.limits = limits
        self.berth = _BERTH
        """How far a planned path stays from things, apart from its straight first and last stretch."""
        self.effort = 1.0
        """The share of the usual work that a search among these is worth."""
        self.table_height = max(limits.table_height, scene.table_height)

        self._tool = robot.tool_pose(joints)[:3, 3]
        if earlier and (
            earlier.scene.view is not scene.view or earlier.scene.obstacles is not scene.obstacles
        ):
            earlier = None
        self._vacant: list[Convex] = earlier._vacant if earlier else _space_of_arm(robot, joints)
        self._unexplained: list[Floats] = (
            earlier._unexplained if earlier else filled_obstacles(scene, self._vacant)
        )
        self.clouds: dict[str, Floats] = {
            entity.name: self._cloud_of(entity, fixtures.get(entity.name), earlier)
            for entity in _standing(scene)
        }
        self.clouds |= {f"unexplained {number}": cloud for number, cloud in enumerate(self._unexplained)}

        self._hiding_places: Floats = (
            self._still_hidden(earlier, fixtures) if earlier else self._find_hiding_places()
        )
        known = np.concatenate([np.empty((0, 3)), *self.clouds.values()])
        if earlier:
            are_solid = _HIDING_PLACES in earlier.clouds and len(self._hiding_places) > 0
        else:
            are_solid = len(self._hiding_places) > 0 and not (vouches and vouches(self._hiding_places, known))
        if are_solid:
            self.clouds[_HIDING_PLACES] = self._hiding_places

        self._setting: tuple[object, ...] = ()
        self._index_points()

    @property
    def is_narrow(self) -> bool:
        return self.berth == _NARROW_BERTH

    @cached_property
    def from_safest(self) -> list["Surroundings"]:
        """The surroundings in which to look for a way, in turn. The last has less of a berth."""
        narrow = self._with(self.clouds, _NARROW_BERTH)
        if _HIDING_PLACES in self.clouds or not len(self._hiding_places):
            return [self, narrow]
        # A person may overlook something, so an easy way round the hiding places is still taken.
        # Where the gripper starts, no way could keep out of them.
        is_far = np.linalg.norm(self._hiding_places[:, :2] - self._tool[:2], axis=1) > _AROUND_GRIPPER
        if not is_far.any():
            return [self, narrow]
        wary = self._with(self.clouds | {_HIDING_PLACES: self._hiding_places[is_far]}, _BERTH)
        wary.effort = _BRIEF_EFFORT
        return [wary, self, narrow]

    @property
    def hiders(self) -> list[str]:
        """The things behind which a whole thing could hide, in words."""
        return self._in_front_of(self._hiding_places)

    def owned_by(self, names: Collection[str]) -> Mask:
        """Which of the points belong to those entities."""
        return np.asarray(np.array([name in names for name in self.clouds], bool)[self._owners])

    def body_of(self, entity: Entity) -> Floats:
        """Its likely shape, for taking hold of it: no hidden part makes it longer than it is seen to be."""
        cloud = self.clouds[entity.name]
        # Of a knob, only the ridge is asked about.
        if (whole := self.scene.entity(entity.name)) and entity.bottom > whole.bottom + _SURFACE_NOISE:
            cloud = cloud[cloud[:, 2] > entity.bottom]
        length = math.dist(*ends_of(entity.points[:, :2])) + _UNSEEN_EDGES
        outline = entity.points[:: 1 + len(entity.points) // _OUTLINE_SAMPLES, :2]
        return np.asarray(cloud[cdist(cloud[:, :2], outline).max(axis=1) < length])

    def underside_of(self, entity: Entity) -> float:
        """A height just above what it stands on. That may be a board which perception took for the table."""
        around = self.points_near(
            np.array([*entity.position[:2], entity.bottom]), entity.extent[0], [entity.name]
        )
        heights = around[around[:, 2] < entity.bottom + min(_THICKEST_BOARD, entity.extent[2] / 3), 2]
        board = np.percentile(heights, 75) if len(heights) >= _FEWEST_ON_BOARD else entity.bottom
        return float(max(board, entity.bottom)) + _SURFACE_NOISE

    def points_near(self, center: Floats, radius: float, without: Collection[str] = ()) -> Floats:
        is_near = np.linalg.norm(self.points - center, axis=1) < radius
        return np.asarray(self.points[is_near & ~self.owned_by(without)])

    def checker(self, hand: HandState, ignored: Collection[str] = (), gripper: bool = True) -> Checker:
        """The one checker, set up for this hand until the next call."""
        bounds = hand.cargo.bounds if hand.cargo else None
        left_out = {*ignored, *hand.carried} & self.groups.keys()
        setting = (hand.gap, bounds, left_out, gripper)
        if setting != self._setting:
            self._checker.configure(*setting)
            self._setting = setting
        return self._checker

    def checker_of_arm(self, hand: HandState) -> Checker:
        """The same, for the robot against itself and its load, and its links against keep-out boxes."""
        return self.checker(hand, ignored=self.groups.keys() - self._keep_out.keys(), gripper=False)

    def blame_point(self, index: int) -> Blocked:
        """Names what one of the points belongs to."""
        return self._blocked_by(list(self.clouds)[self._owners[index]], self.points[index])

    def blame_group(self, group: str | None, tool: Floats) -> Failure:
        """The same for the checker's culprit, when the tool was at that position."""
        if group in self._keep_out:
            return kept_out_of(self.limits, self._keep_out[group])
        if group is None or group not in self.clouds:
            return OutOfReach(vector3(tool))
        cloud = self.clouds[group]
        return self._blocked_by(group, cloud[np.linalg.norm(cloud - tool, axis=1).argmin()])

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points, leafsize=32, balanced_tree=False, compact_nodes=False)

    @cached_property
    def groups(self) -> dict[str, list[Shape]]:
        """The checker's obstacles."""
        table = np.eye(4)
        table[2, 3] = self.table_height + self.berth - _TABLE_SIZE[2] / 2
        berths = {name: _NARROW_BERTH if name == _HIDING_PLACES else self.berth for name in self.clouds}
        groups = {name: boxes_around(cloud, berths[name]) for name, cloud in self.clouds.items()}
        groups |= {
            name: [_shape_of(self.limits.keep_out[n - 1], self.berth)] for name, n in self._keep_out.items()
        }
        return groups | {TABLE: [Shape("box", table, _TABLE_SIZE)]}

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self.robot, self.groups)

    @cached_property
    def _keep_out(self) -> dict[str, int]:
        """The boxes that hold for the links too. One around the robot's own base cannot."""
        base = np.concatenate([np.zeros((1, 3)), *(shape.corners for shape in self.robot.links[0].shapes)])
        shoulder = self.robot.joint_frames(self.robot.home)[1][2, 3]
        low = base.min(axis=0)
        high = np.maximum(base.max(axis=0), [0, 0, shoulder])
        return {
            f"keep-out {number}": number
            for number, box in enumerate(self.limits.keep_out, start=1)
            if not ((low < box.high) & (high > box.low)).all()
        }

    def _cloud_of(self, entity: Entity, fixture: Fixture | None, earlier: "Surroundings | None") -> Floats:
        before = earlier.scene.entity(entity.name) if earlier else None
        if not (earlier and before and entity.name in earlier.clouds):
            return filled_entity(entity, self.scene, self._vacant, fixture)
        if before.points is entity.points:
            return earlier.clouds[entity.name]
        # The arm has put it there since the picture was taken.
        scene = self.scene if fixture else replace(self.scene, view=None)
        return filled_entity(entity, scene, self._vacant, fixture)

    def _still_hidden(self, earlier: "Surroundings", fixtures: Mapping[str, Fixture]) -> Floats:
        """If a fixture is imagined to have been opened, the look after that will show its inside."""
        places = earlier._hiding_places
        for state in set(self.scene.states) - set(earlier.scene.states):
            if state.kind == "open" and state.subject in fixtures:
                places = places[fixtures[state.subject].body.depth_of(places) < -_NEARLY]
        return places

    def _find_hiding_places(self) -> Floats:
        view = self.scene.view
        places = hiding_places(view, self.scene.table_height) if view else np.empty((0, 3))
        return np.asarray(places[~inside_any(self._vacant, places)])

    def _index_points(self) -> None:
        self.points = np.concatenate([np.empty((0, 3)), *self.clouds.values()])
        self._owners = np.repeat(np.arange(len(self.clouds)), [len(cloud) for cloud in self.clouds.values()])

    def _with(self, clouds: dict[str, Floats], berth: float) -> "Surroundings":
        """A copy that works out its own tree and checker."""
        other = copy(self)
        other.clouds = clouds
        other.berth = berth
        other._setting = ()
        other._index_points()
        for cached in ("tree", "groups", "_checker"):
            vars(other).pop(cached, None)
        return other

    def _in_front_of(self, places: Floats) -> list[str]:
        """What the camera sees instead of those places."""
        if self.scene.view is None or not len(places):
            return []
        surface = self.scene.view.surface_before(places)
        surface = surface[np.isfinite(surface).all(axis=1)]
        seen = {entity.name: entity.points for entity in self.scene.entities if len(entity.points)}
        names = []
        for name, points in seen.items():
            is_its = np.isfinite(KDTree(points).query(surface, distance_upper_bound=_ON_SURFACE)[0])
            if is_its.any():
                names.append(name)
        return names or ["something tall"]

    def _blocked_by(self, owner: str, point: Floats) -> Blocked:
        x, y, _ = vector3(point)
        if owner == _HIDING_PLACES:
            below = self._hiding_places[np.linalg.norm(self._hiding_places[:, :2] - [x, y], axis=1) < _NEARLY]
            return Blocked(None, (x, y), behind=self._in_front_of(below)[0])
        if entity := self.scene.entity(owner):
            return Blocked(owner, (x, y), entity.cut_off)
        if self.clouds[owner][:, 2].max() < self.scene.table_height + UNSEEN_TOP - _NEARLY:
            return Blocked(None, (x, y))
        cut_off = (entity for entity in self.scene.entities if entity.cut_off)
        near = (
            e.name for e in cut_off if math.dist(e.position[:2], (x, y)) < _BESIDE_ENTITY + e.extent[0] / 2
        )
        return Blocked(next(near, None), (x, y), of_unknown_height=True)


def _standing(scene: Scene) -> list[Entity]:
    """Leaves out what is shut away, which is remembered where it lay when that was open."""
    shut = set(scene.unopened)
    shut_away = scene.with_contents(r.subject for r in scene.relations if r.kind == "in" and r.target in shut)
    return [entity for entity in scene.entities if entity.name not in shut_away and len(entity.points)]


def _space_of_arm(robot: Robot, joints: Floats) -> list[Convex]:
    """Where no unseen thing can be: in the links as they stand, and where the shoulder turns."""
    poses = robot.link_poses(joints, 0)
    links = [link for link in robot.links if link.name not in robot.hand.links]
    solids = [
        shape.solid.moved(poses[link.name]).grown(2 * _BERTH) for link in links for shape in link.shapes
    ]
    column = Shape("cylinder", size=(2 * _AROUND_BASE, 2 * _AROUND_BASE, 2 * _FARTHEST))
    return [*solids, column.solid]


def _shape_of(box: Box, margin: float) -> Shape:
    pose = np.eye(4)
    pose[:3, 3] = np.add(box.low, box.high) / 2
    return Shape("box", pose, vector3(np.subtract(box.high, box.low) + 2 * margin))


def _require_sense(scene: Scene, limits: Limits) -> None:
    """Comparisons are written so that a value which is not a number fails them."""
    if not abs(scene.table_height - limits.table_height) < _TABLE_DISAGREEMENT:
        raise ExecutionError(
            f"the camera puts the table at z = {scene.table_height:.3f} m, and the limits at "
            f"{limits.table_height:.3f}. Check the calibration, the depth's unit and table_height."
        )
    numbers = [np.concatenate([e.points.ravel(), e.position, e.extent]) for e in scene.entities]
    if not (np.isfinite(scene.obstacles).all() and all((np.abs(n) < _FARTHEST).all() for n in numbers)):
        raise ExecutionError("perception gave sizes or points that make no sense")
