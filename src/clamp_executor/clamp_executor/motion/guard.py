"""The one way from skills to the arm. A whole path is checked before any of it is sent.

Comparisons are written so that a value which is not a number fails them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.settings import Limits
from clamp_core.errors import ExecutionError
from clamp_core.robot.arm import Arm
from clamp_core.robot.poses import ToolPose, mid_range_yaw, wrap_yaw
from clamp_executor.failures import FailureError, OutOfBounds, OutOfReach
from clamp_executor.motion.clearance import Surroundings, blocks_gripper, blocks_links, require_outside_boxes
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.gripper import MAX_GAP, TIP_BELOW_TOOL

_TABLE_DISAGREEMENT = 0.03
_SAMPLE_SPACING = 0.01
_LARGEST_TURN = math.pi / 4
_LONGEST_PATH = 5.0
_LARGEST_LOAD = 1.0
_NEGLIGIBLE_LENGTH = 0.001
_NEGLIGIBLE_TURN = 0.01
_SIDEWAYS = 0.01
_SLOWEST_SHARE = 0.1


class Waypoint(NamedTuple):
    """The end of a straight move."""

    pose: ToolPose
    share: float
    """The fraction of the speed limit at which to go there."""


class GuardedArm:
    """An arm that is sent nothing outside the cell's limits. A refusal is an `ExecutionError`."""

    def __init__(self, arm: Arm, limits: Limits, envelope: ArmEnvelope | None = None) -> None:
        self.limits = limits
        self.envelope = envelope or ArmEnvelope()
        self._arm = arm

    @property
    def viewing_pose(self) -> ToolPose:
        return ToolPose(self.limits.viewing_pose, mid_range_yaw(0))

    def pose(self) -> ToolPose:
        return self._arm.pose()

    def finger_gap(self) -> float:
        return self._arm.finger_gap()

    def stop(self) -> None:
        self._arm.stop()

    def grip(self, width: float) -> None:
        if not 0 <= width <= MAX_GAP:
            raise ExecutionError(f"the gripper opens from 0 to {MAX_GAP} m, not {width:.3g}")
        self._arm.grip(width)

    def follow(self, path: Sequence[Waypoint], around: Surroundings) -> None:
        """Check the whole path, and then move along it."""
        for pose, speed in self.checked(path, around):
            self._arm.move(pose, speed)

    def checked(
        self, path: Sequence[Waypoint], around: Surroundings, origin: ToolPose | None = None
    ) -> list[tuple[ToolPose, float]]:
        """The path as short moves, each with its speed. It begins at `origin`, or else where the arm is."""
        floor = self._lowest_tool_height(around)
        poses = [origin or self.pose(), *(waypoint.pose for waypoint in path)]
        for pose in poses[1:]:
            self._require_allowed(np.array(pose.position), floor)
            if not math.isfinite(pose.yaw):
                raise ExecutionError("the gripper's direction is not a number")
        moves = []
        for (start, end), waypoint in zip(pairwise(poses), path, strict=True):
            self._require_clear_way(start, end, around)
            speed = self.limits.speed * min(max(_SLOWEST_SHARE, waypoint.share), 1)
            for piece in self._pieces(start, end):
                self._require_allowed(np.array(piece.position), floor)
                moves.append((piece, speed))
        return moves

    def _lowest_tool_height(self, around: Surroundings) -> float:
        """It rests on what perception reports, so that is checked first."""
        stated = self.limits.table_height
        seen = around.table_height
        if seen is not None and not abs(seen - stated) < _TABLE_DISAGREEMENT:
            raise ExecutionError(
                f"the camera puts the table at z = {seen:.3f} m, and the limits at {stated:.3f}. "
                "Check the calibration, the depth's unit and table_height."
            )
        load_makes_sense = 0 <= around.load_radius < _LARGEST_LOAD and abs(around.load_hang) < _LARGEST_LOAD
        if not (load_makes_sense and np.isfinite(around.points).all()):
            raise ExecutionError("perception gave sizes or points that make no sense")
        table = stated if seen is None else max(stated, seen)
        return table + TIP_BELOW_TOOL

    def _require_allowed(self, position: Floats, floor: float) -> None:
        box = self.limits.tool_box
        if not ((position >= box.low) & (position <= box.high)).all():
            raise FailureError(OutOfBounds(vector3(position), "tool's box"))
        if position[2] < floor:
            raise FailureError(OutOfBounds(vector3(position), "table"))
        if not self.envelope.within_reach(position):
            raise FailureError(OutOfReach(vector3(position)))

    def _require_clear_way(self, start: ToolPose, end: ToolPose, around: Surroundings) -> None:
        length = math.dist(start.position, end.position)
        if not length < _LONGEST_PATH:
            raise ExecutionError("the arm reports a pose that makes no sense")
        way = np.linspace(start.position, end.position, 2 + int(length / _SAMPLE_SPACING))[1:]
        require_outside_boxes(way, self.limits.keep_out, around)
        for point in way:
            if not self.envelope.within_reach(point):
                raise FailureError(OutOfReach(vector3(point)))

        goes_sideways = math.dist(start.position[:2], end.position[:2]) > _SIDEWAYS
        goes_down = end.position[2] < start.position[2]
        blocked = None
        # Straight up and down, the fingers pass close by things, and grasps and placements see to that.
        if goes_sideways:
            blocked = blocks_gripper(way, around)
        # Straight up, the links draw away from whatever is under them.
        if not blocked and (goes_sideways or goes_down):
            blocked = blocks_links(way, around, self.envelope, self.limits.table_height)
        if blocked:
            raise FailureError(blocked)

    def _pieces(self, start: ToolPose, end: ToolPose) -> Iterator[ToolPose]:
        """Cut a move into ones that are no longer than the limit."""
        first = np.array([*start.position, wrap_yaw(start.yaw)])
        last = np.array([*end.position, wrap_yaw(end.yaw)])
        length = math.dist(start.position, end.position)
        turn = abs(last[3] - first[3])
        if length < _NEGLIGIBLE_LENGTH and turn < _NEGLIGIBLE_TURN:
            return
        count = max(1, math.ceil(length / self.limits.longest_move))
        # Only an arm that must be given short moves needs short turns.
        if self.limits.longest_move < 1:
            count = max(count, math.ceil(turn / _LARGEST_TURN))
        for *position, yaw in np.linspace(first, last, count + 1)[1:]:
            yield ToolPose(vector3(np.array(position)), float(yaw))
