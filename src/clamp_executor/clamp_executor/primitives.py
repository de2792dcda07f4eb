"""The Code-as-Policies primitives that skills are written over. No model text is ever run as code."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.config import Workspace
from clamp_core.errors import ExecutionError
from clamp_core.protocols import Perceiver, ToolPose, mid_range
from clamp_core.scene import TABLE, Entity, Relation, Scene
from clamp_executor.belief import Belief
from clamp_executor.grasps import GraspProposer
from clamp_executor.gripper import MAX_GAP, obstacle_points
from clamp_executor.guard import GuardedArm, Surroundings, Waypoint
from clamp_executor.motion import APPROACH, near_the_way, path_over
from clamp_executor.motion_checks import require_in_workspace, require_plausible
from clamp_executor.own_body import without_robot
from clamp_executor.placement import Load, Placement, place_on_entity, place_on_table

log = logging.getLogger(__name__)

_EMPTY_GAP = 0.002
_WIDE_OPEN = MAX_GAP - 0.003
_RELEASE_OPENING = 0.016
_TRAVEL_CLEARANCE = 0.06
_MIN_TRAVEL_HEIGHT, _MAX_TRAVEL_HEIGHT = 0.16, 0.45
_BERTH = 0.15
# Before the first look, nothing is known of what stands on the table.
_BLIND_HEIGHT = 0.35
_NEARLY_THERE = 0.1
# Neighbours in a ranked list are nearly the same grasp, so a retry skips ahead.
_RETRY_STRIDE = 5


class Primitives:
    """Queries answer from the latest look. Motions raise `ExecutionError` when they cannot be done."""

    def __init__(
        self, arm: GuardedArm, perceiver: Perceiver, grasps: GraspProposer, workspace: Workspace
    ) -> None:
        self._arm = arm
        self._perceiver = perceiver
        self._grasps = grasps
        self._workspace = workspace
        self.phrases: Sequence[str] = ()
        """What each look asks perception to match."""
        self.ever_seen: set[str] = set()
        self._belief = Belief()
        self._load: Load | None = None
        self._unfinished_grip: float | None = None
        self._misses: Counter[str] = Counter()
        self._knows_hand = self._has_looked = False

    @property
    def scene(self) -> Scene:
        return self._belief.scene

    def look(self) -> Scene:
        """Moves the arm out of the camera's way, and perceives."""
        if not self._knows_hand and _EMPTY_GAP < (gap := self._arm.finger_gap()) < _WIDE_OPEN:
            raise ExecutionError(
                f"The fingers are {1000 * gap:.0f} mm apart, and may hold something. "
                "Put a hand under it, and run 'clamp reset --open-gripper'."
            )
        self._knows_hand = True
        # An interrupted grip may have stopped half way, with the object neither held nor free.
        if self._unfinished_grip is not None:
            self._grip(self._unfinished_grip)
        self._follow(self._path_over(ToolPose(self._arm.limits.viewing_pose, mid_range(0))))
        gap = self._arm.finger_gap()
        # The load has slipped out, or someone has opened the fingers.
        if self._load and not _EMPTY_GAP < gap < self._load.release_gap - _EMPTY_GAP:
            self._load = None
        # An empty hand is left wide open, so that after a restart any other gap means a load.
        if not self._load and _EMPTY_GAP < gap < _WIDE_OPEN:
            self._arm.grip(MAX_GAP)
        seen = self._perceiver.perceive(self.phrases)
        obstacles = without_robot(seen.obstacles, self._arm.pose(), *self._load_size())
        self._belief.update(replace(seen, obstacles=obstacles), gripping=self._load is not None)
        self._has_looked = True
        self.ever_seen.update(self.get_obj_names())
        return self.scene

    def forget(self) -> None:
        """After a reset, when a person may have rearranged the table or emptied the hand."""
        self._has_looked, self._unfinished_grip = False, None
        if not self._load or self._arm.finger_gap() > self._load.release_gap - _EMPTY_GAP:
            self._belief, self._load, self._knows_hand = Belief(), None, False

    def get_obj_names(self) -> list[str]:
        return [entity.name for entity in self.scene.entities]

    def is_obj_visible(self, name: str) -> bool:
        entity = self.scene.entity(name)
        return entity is not None and entity.visible

    def get_obj_pos(self, name: str) -> Floats:
        """The centre, in the robot's base frame."""
        return np.array(self.entity(name).position)

    def get_bbox(self, name: str) -> tuple[Floats, Floats]:
        """The lowest and highest corner of the axis-aligned box."""
        entity = self.entity(name)
        low, high = entity.points[:, :2].min(axis=0), entity.points[:, :2].max(axis=0)
        return np.array([*low, entity.bottom]), np.array([*high, entity.top])

    def get_color(self, name: str) -> str:
        return self.entity(name).color

    def denormalize_xy(self, xy: Sequence[float]) -> Floats:
        """From the unit square to the workspace."""
        low, high = np.array(self._workspace.low[:2]), np.array(self._workspace.high[:2])
        return np.asarray(low + np.array(xy) * (high - low))

    def say(self, message: str) -> None:
        log.info("%s", message)

    def entity(self, name: str) -> Entity:
        entity = self.scene.entity(name)
        if entity is None:
            raise ExecutionError(f"{name} is not in the scene")
        return entity

    def pick(self, name: str) -> None:
        if self._load:
            raise ExecutionError(f"the gripper already holds {self._load.entity.name}")
        if not self.is_obj_visible(name):
            raise ExecutionError(f"{name} cannot be seen, so it cannot be grasped")
        entity = self.entity(name)
        require_plausible(entity)
        grasps = self._grasps.propose(entity, self.scene)
        if not grasps:
            raise ExecutionError(f"there is no room for the fingers around {name}")
        grasp = grasps[self._misses[name] * _RETRY_STRIDE % len(grasps)]
        pose = ToolPose(grasp.pose.position, mid_range(grasp.pose.yaw))
        path = self._path_down_to(pose)
        self._misses[name] += 1
        self._arm.checked(path, self._surroundings())
        self._arm.grip(grasp.gap)
        self._follow(path)
        self._load = Load(entity, pose, grasp.gap)
        self._belief.expect(Relation("held", name))
        self._grip(0)
        if (gap := self._arm.finger_gap()) < _EMPTY_GAP:
            raise ExecutionError(f"the fingers closed without {name} between them")
        self._load = Load(entity, pose, min(gap + _RELEASE_OPENING, MAX_GAP))

    def put_first_on_second(self, first: str, second: str | Floats, inside: bool | None = None) -> None:
        """Picks `first`, unless it is held, and puts it at an entity, an x and y, or anywhere on the `table`.

        It goes inside a container and on top of anything else, unless `inside` says which.
        """
        if self.scene.held != first:
            self.pick(first)
        assert self._load, "what is held has a load"
        if isinstance(second, str) and second != TABLE:
            require_plausible(base := self.entity(second))
            inside = base.kind == "container" if inside is None else inside
            placement = place_on_entity(self._load, base, self.scene, inside)
            relation = Relation("in" if inside else "on", first, second)
        else:
            xy = None if isinstance(second, str) else np.asarray(second)[:2]
            placement = place_on_table(self._load, self.scene, self._workspace, xy)
            relation = Relation("on", first, TABLE)
        self._release(self._load, placement, relation)

    def stop(self) -> None:
        self._arm.stop()

    def _grip(self, width: float) -> None:
        self._unfinished_grip = width
        self._arm.grip(width)
        self._unfinished_grip = None

    def _release(self, load: Load, placement: Placement, relation: Relation) -> None:
        self._follow(self._path_down_to(placement.pose))
        if self._arm.finger_gap() < _EMPTY_GAP:
            raise ExecutionError(f"{load.entity.name} slipped out of the fingers")
        self._load = None
        self._belief.expect(relation, placement.entity)
        del self._misses[load.entity.name]
        self._grip(load.release_gap)

    def _path_down_to(self, target: ToolPose) -> list[Waypoint]:
        require_in_workspace(target, self._workspace)
        return [*self._path_over(target), Waypoint(target, APPROACH)]

    def _path_over(self, target: ToolPose) -> list[Waypoint]:
        around, start = self._surroundings(), self._arm.pose()
        table = self._arm.limits.table_height
        below = near_the_way(around.points, start, target, _BERTH + around.load_radius)
        clear = float(np.max(below[:, 2], initial=table)) + _TRAVEL_CLEARANCE + around.load_hang
        # What is too tall to pass over is left to the guard, which says where it is.
        clear = min(clear, table + _MAX_TRAVEL_HEIGHT)
        if not self._has_looked and math.dist(start.position[:2], target.position[:2]) > _NEARLY_THERE:
            clear = table + _BLIND_HEIGHT
        return path_over(
            start, target, float(np.max([clear, table + _MIN_TRAVEL_HEIGHT, target.position[2]]))
        )

    def _follow(self, path: Sequence[Waypoint]) -> None:
        self._arm.follow(path, self._surroundings())

    def _surroundings(self) -> Surroundings:
        scene, load = self.scene, self._load
        carried = (
            {load.entity.name, *(r.subject for r in scene.relations if r.target == load.entity.name)}
            if load
            else set()
        )
        tops = [[*entity.position[:2], entity.top] for entity in scene.entities if entity.name not in carried]
        points = obstacle_points([e for e in scene.entities if e.name not in carried], scene.obstacles)
        table = scene.table_height if self._has_looked else None
        return Surroundings(table, np.vstack([points, *tops]), *self._load_size())

    def _load_size(self) -> tuple[float, float]:
        """How far it reaches from the tool: sideways, and down."""
        if (load := self._load) is None:
            return 0.0, 0.0
        offset = math.dist(load.pose.position[:2], load.entity.position[:2])
        return offset + load.entity.extent[0] / 2, load.hang
