"""The one way from skills to the arm. A whole path is checked before any of it is sent."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, vector3, voxel_downsample
from clamp_core.cell.settings import Limits
from clamp_core.errors import ExecutionError
from clamp_core.robot.arm import Arm
from clamp_core.robot.poses import ToolPose, mid_range_yaw, wrap_yaw
from clamp_core.scene import UNSEEN_TOP, Entity
from clamp_executor.failures import Blocked, FailureError, OutOfReach
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.gripper import MAX_GAP

_ABOVE_TABLE = 0.008
_TABLE_DISAGREEMENT = 0.03
_HAND_RADIUS, _HAND_HEIGHT = 0.075, 0.3
_SAMPLE_SPACING = 0.01
_LARGEST_TURN = math.pi / 4
_LONGEST_PATH = 5.0
_NEGLIGIBLE = 0.001
_SIDEWAYS = 0.01
# No link comes lower than this; the gripper is checked apart.
_LOW = 0.05
_PART_OF = 0.1


class Waypoint(NamedTuple):
    pose: ToolPose
    share: float
    """Of the speed limit."""


class Surroundings(NamedTuple):
    """What the last look showed, and what the gripper carries."""

    table_height: float | None = None
    points: Floats = np.empty((0, 3))
    load_radius: float = 0.0
    load_hang: float = 0.0
    entities: tuple[Entity, ...] = ()
    """To name what is in the way."""


class GuardedArm:
    def __init__(self, arm: Arm, limits: Limits, envelope: ArmEnvelope | None = None) -> None:
        self.limits = limits
        self.envelope = envelope or ArmEnvelope()
        self.pose, self.finger_gap, self.stop = arm.pose, arm.finger_gap, arm.stop
        self._arm = arm

    @property
    def viewing_pose(self) -> ToolPose:
        return ToolPose(self.limits.viewing_pose, mid_range_yaw(0))

    def grip(self, width: float) -> None:
        if not 0 <= width <= MAX_GAP:
            raise ExecutionError(f"the gripper opens from 0 to {MAX_GAP} m, not {width:.3g}")
        self._arm.grip(width)

    def follow(self, path: Sequence[Waypoint], around: Surroundings) -> None:
        for pose, speed in self.checked(path, around):
            self._arm.move(pose, speed)

    def checked(
        self, path: Sequence[Waypoint], around: Surroundings, origin: ToolPose | None = None
    ) -> list[tuple[ToolPose, float]]:
        """The path as short moves, each with its speed. It begins at `origin`, or else where the arm is."""
        floor = self._floor(around)
        poses = [origin or self.pose(), *(waypoint.pose for waypoint in path)]
        for pose in poses[1:]:
            self._require_allowed(np.array(pose.position), floor)
            if not math.isfinite(pose.yaw):
                raise ExecutionError("the gripper's direction is not a number")
        moves = []
        for (start, end), waypoint in zip(pairwise(poses), path, strict=True):
            self._require_clear_way(start, end, around)
            speed = self.limits.speed * min(max(0.1, waypoint.share), 1)
            for piece in self._pieces(start, end):
                self._require_allowed(np.array(piece.position), floor)
                moves.append((piece, speed))
        return moves

    def _floor(self, around: Surroundings) -> float:
        stated, seen = self.limits.table_height, around.table_height
        if seen is not None and not abs(seen - stated) < _TABLE_DISAGREEMENT:
            raise ExecutionError(
                f"the camera puts the table at z = {seen:.3f} m, and the limits at {stated:.3f}. "
                "Check the calibration, the depth's unit and table_height."
            )
        if not (
            np.isfinite(around.points).all() and 0 <= around.load_radius < 1 and abs(around.load_hang) < 1
        ):
            raise ExecutionError("perception gave sizes or points that make no sense")
        return max(stated, seen or stated) + _ABOVE_TABLE

    def _require_allowed(self, position: Floats, floor: float) -> None:
        box, (x, y, z) = self.limits.tool_box, position
        place = f"({x:.2f}, {y:.2f}, {z:.2f})"
        if not ((position >= box.low) & (position <= box.high)).all():
            raise ExecutionError(f"{place} is outside the tool's box")
        if z < floor:
            raise ExecutionError(f"{place} is too close to the table, or under it")
        if not self.envelope.within_reach(position):
            raise FailureError(OutOfReach(vector3(position)))

    def _require_clear_way(self, start: ToolPose, end: ToolPose, around: Surroundings) -> None:
        if not (length := math.dist(start.position, end.position)) < _LONGEST_PATH:
            raise ExecutionError("the arm reports a pose that makes no sense")
        way = np.linspace(start.position, end.position, 2 + int(length / _SAMPLE_SPACING))[1:]
        radius, hang = max(_HAND_RADIUS, around.load_radius), max(around.load_hang, _ABOVE_TABLE)
        for number, box in enumerate(self.limits.keep_out, start=1):
            low, high = (
                np.subtract(box.low, [radius, radius, _HAND_HEIGHT]),
                np.add(box.high, [radius, radius, hang]),
            )
            if ((way > low) & (way < high)).all(axis=1).any():
                raise ExecutionError(f"the gripper or its load would enter keep-out box {number}")
        if not all(self.envelope.within_reach(point) for point in way):
            raise ExecutionError("the way there leads out of the arm's reach")
        # Straight up and down, the fingers pass close by things, and grasps and placements see to that.
        sideways = math.dist(start.position[:2], end.position[:2]) > _SIDEWAYS
        if sideways:
            high_enough = around.points[around.points[:, 2] > way[:, 2].min() - hang]
            for point in way if len(high_enough) else ():
                near = np.linalg.norm(high_enough[:, :2] - point[:2], axis=1) < radius
                if (blocking := near & (high_enough[:, 2] > point[2] - hang)).any():
                    raise FailureError(_blocked(high_enough[blocking][0], around))
        # Straight up, the links draw away from whatever is under them.
        if sideways or end.position[2] < start.position[2]:
            self._require_clear_links(way, around)

    def _require_clear_links(self, way: Floats, around: Surroundings) -> None:
        tall = voxel_downsample(
            around.points[around.points[:, 2] > self.limits.table_height + _LOW], _SAMPLE_SPACING
        )
        for tool in way if len(tall) else ():
            if (touched := self.envelope.touches(tool, tall)).any():
                raise FailureError(_blocked(tall[touched][0], around))

    def _pieces(self, start: ToolPose, end: ToolPose) -> Iterator[ToolPose]:
        first, last = (np.array([*pose.position, wrap_yaw(pose.yaw)]) for pose in (start, end))
        length, turn = math.dist(start.position, end.position), abs(last[3] - first[3])
        if length < _NEGLIGIBLE and turn < 10 * _NEGLIGIBLE:
            return
        # Only an arm that must be given short moves needs short turns.
        turns = turn / _LARGEST_TURN if self.limits.longest_move < 1 else 0
        count = max(1, math.ceil(max(length / self.limits.longest_move, turns)))
        for *position, yaw in np.linspace(first, last, count + 1)[1:]:
            yield ToolPose(vector3(np.array(position)), float(yaw))


def _blocked(point: Floats, around: Surroundings) -> Blocked:
    """Names the entity that the obstacle's point belongs to, if there is one."""
    x, y, z = map(float, point)
    near = [e for e in around.entities if math.dist(e.position[:2], (x, y)) < _PART_OF + e.extent[0] / 2]
    tall_enough = [entity for entity in near if entity.cut_off or entity.top > z - _LOW]
    tallest = max(tall_enough, key=lambda entity: (entity.cut_off, entity.top), default=None)
    of_unknown_height = z > (around.table_height or 0) + UNSEEN_TOP - _LOW
    return Blocked(tallest.name if tallest else None, (x, y), of_unknown_height)
