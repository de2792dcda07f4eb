"""The Code-as-Policies primitives that skills are written over. No model text is ever run as code."""

import logging
from collections import Counter
from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.config import Workspace
from clamp_core.errors import ExecutionError
from clamp_core.protocols import Arm, Perceiver, ToolPose
from clamp_core.scene import TABLE, Entity, Relation, Scene
from clamp_executor.belief import Belief
from clamp_executor.grasps import GraspProposer
from clamp_executor.gripper import MAX_GAP
from clamp_executor.motion import APPROACH_SPEED, travel_over
from clamp_executor.motion_checks import require_in_workspace
from clamp_executor.placement import Load, Placement, place_on_entity, place_on_table

log = logging.getLogger(__name__)

VIEWING_POSE = ToolPose((-0.04, -0.4, 0.2))
"""Beside the base, where neither the arm nor its load hides the table."""

_EMPTY_GAP = 0.002
_RELEASE_OPENING = 0.016
_TRAVEL_CLEARANCE = 0.06
_MIN_TRAVEL_HEIGHT = 0.16
# Neighbours in a ranked list are nearly the same grasp, so a retry skips ahead.
_RETRY_STRIDE = 5


class Primitives:
    """Queries answer from the latest look. Motions raise `ExecutionError` when they cannot be done."""

    def __init__(self, arm: Arm, perceiver: Perceiver, grasps: GraspProposer, workspace: Workspace) -> None:
        self._arm = arm
        self._perceiver = perceiver
        self._grasps = grasps
        self._workspace = workspace
        self.phrases: Sequence[str] = ()
        """What each look asks perception to match."""
        self._belief = Belief()
        self._load: Load | None = None
        self._unfinished_grip: float | None = None
        self._misses: Counter[str] = Counter()

    @property
    def scene(self) -> Scene:
        return self._belief.scene

    def look(self) -> Scene:
        """Moves the arm out of the camera's way, and perceives."""
        # An interrupted grip may have stopped half way, with the object neither held nor free.
        if self._unfinished_grip is not None:
            self._grip(self._unfinished_grip)
        self._travel_over(VIEWING_POSE)
        # The load has slipped out, or someone has opened the fingers.
        if self._load and not _EMPTY_GAP < self._arm.finger_gap() < self._load.release_gap - _EMPTY_GAP:
            self._load = None
        return self._belief.update(self._perceiver.perceive(self.phrases), gripping=self._load is not None)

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
        grasps = self._grasps.propose(entity, self.scene)
        if not grasps:
            raise ExecutionError(f"there is no room for the fingers around {name}")
        grasp = grasps[self._misses[name] * _RETRY_STRIDE % len(grasps)]
        require_in_workspace(grasp.pose, self._workspace)
        self._misses[name] += 1
        self._arm.grip(grasp.gap)
        self._travel_over(grasp.pose)
        self._arm.move(grasp.pose, APPROACH_SPEED)
        self._load = Load(entity, grasp.pose, grasp.gap)
        self._belief.expect(Relation("held", name))
        self._grip(0)
        if (gap := self._arm.finger_gap()) < _EMPTY_GAP:
            raise ExecutionError(f"the fingers closed without {name} between them")
        self._load = Load(entity, grasp.pose, min(gap + _RELEASE_OPENING, MAX_GAP))

    def put_first_on_second(self, first: str, second: str | Floats, inside: bool | None = None) -> None:
        """Picks `first`, unless it is held, and puts it at an entity, an x and y, or anywhere on the `table`.

        It goes inside a container and on top of anything else, unless `inside` says which.
        """
        if self.scene.held != first:
            self.pick(first)
        assert self._load, "what is held has a load"
        if isinstance(second, str) and second != TABLE:
            base = self.entity(second)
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
        require_in_workspace(placement.pose, self._workspace)
        self._travel_over(placement.pose)
        self._arm.move(placement.pose, APPROACH_SPEED)
        if self._arm.finger_gap() < _EMPTY_GAP:
            raise ExecutionError(f"{load.entity.name} slipped out of the fingers")
        self._load = None
        self._belief.expect(relation, placement.entity)
        del self._misses[load.entity.name]
        self._grip(load.release_gap)

    def _travel_over(self, target: ToolPose) -> None:
        table = self.scene.table_height
        tallest = max((entity.top for entity in self.scene.entities), default=table)
        clear = tallest + _TRAVEL_CLEARANCE + (self._load.hang if self._load else 0)
        travel_over(self._arm, target, max(clear, table + _MIN_TRAVEL_HEIGHT, target.position[2]))
