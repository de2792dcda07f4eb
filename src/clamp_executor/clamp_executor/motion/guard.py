"""The one way from skills to the arm. A whole timed path is checked before any of it is sent.

Comparisons are written so that a value which is not a number fails them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.settings import Limits
from clamp_core.errors import ExecutionError
from clamp_core.robot.arm import Arm, Watch
from clamp_core.robot.trajectory import Trajectory
from clamp_executor.failures import FailureError, OutOfBounds, OutOfReach
from clamp_executor.motion.cargo import HandState
from clamp_executor.motion.clearance import Sweep, first_touch, sweeps_of
from clamp_executor.motion.imagined_arm import ImaginedArm
from clamp_executor.motion.obstacle_boxes import first_box_entered
from clamp_executor.motion.paths import distances_along, evenly
from clamp_executor.motion.surroundings import Surroundings
from clamp_executor.motion.timing import timed

MARGINS = {"arm": 0.005, "gripper": 0.0015, "load": 0.0}
"""How near each part may come to a thing. A load's shape is a generous guess."""

# In radians. The tool moves about 4 mm.
_FINE_STEP = 0.008
_SHOWN_STEP = 0.04
_CAREFUL_SPEED = 0.2
_NEGLIGIBLE = 1e-3
_SAME_POSTURE = 0.03
_WILDEST = 50.0
_OVER_TABLE = {"arm": 0.005, "gripper": 0.001, "load": -0.003}
_ROUNDING = 0.001


@dataclass(frozen=True, eq=False)
class Move:
    """A timed path that has passed every check."""

    trajectory: Trajectory
    hand: HandState
    around: Surroundings
    touching: frozenset[str]
    """The entities that the gripper is at when it ends."""
    leaving: frozenset[str] = frozenset()
    """The same when it starts."""


def checked(
    path: Floats,
    hand: HandState,
    around: Surroundings,
    leaving: Collection[str] = (),
    touching: Collection[str] = (),
    sets_down: bool = False,
    careful: bool = False,
) -> Move:
    """Times a path of the joints, and checks the result finely. Raises `ExecutionError` if it is unsafe.

    Args:
        leaving: Entities that the gripper is at when it starts, and so may touch.
        touching: The same at its end.
        sets_down: The load may end against something.
        careful: All of it is close to things, so it is not made at full speed.
    """
    if not np.abs(path).max() < _WILDEST:
        raise ExecutionError("the path has a posture that makes no sense")
    limits = around.limits
    if distances_along(path)[-1] < _NEGLIGIBLE:
        return Move(Trajectory(np.zeros(1), path[:1]), hand, around, frozenset(touching))
    speed = min(limits.speed, _CAREFUL_SPEED) if careful or around.is_narrow else limits.speed
    trajectory = timed(path, around.robot, limits, speed)
    require_clear(trajectory.positions, hand, around, {*leaving, *touching}, sets_down)
    return Move(trajectory, hand, around, frozenset(touching), frozenset(leaving))


def require_clear(
    path: Floats,
    hand: HandState,
    around: Surroundings,
    touching: Collection[str],
    sets_down: bool = False,
) -> None:
    """Checks a path finely. What is amiss in its first posture may not get worse."""
    postures = evenly(path, _FINE_STEP)
    robot = around.robot
    tools = robot.tool_pose(postures)[:, :3, 3]
    _require_within(postures, robot.lower, robot.upper, tools, is_tool=False)
    box = around.limits.tool_box
    _require_within(tools, np.array(box.low), np.array(box.high), tools, is_tool=True)

    carried = around.owned_by(hand.carried)
    handled = carried | around.owned_by(touching)
    for sweep in sweeps_of(robot, postures, hand):
        _require_over_table(sweep, around.table_height, tools)
        if sweep.part != "arm" and (kept_out := first_box_entered(sweep, around.limits)):
            raise FailureError(kept_out)
        at_rest = [0, -1] if sets_down and sweep.part == "load" else [0]
        ignored = carried if sweep.part == "arm" else handled
        if touch := first_touch(sweep, around.tree, MARGINS[sweep.part], ignored, at_rest):
            raise FailureError(around.blame_point(touch.point))

    checker = around.checker_of_arm(hand)
    hit = checker.first_hit(postures)
    if hit is not None:
        raise FailureError(around.blame_group(checker.culprit(postures[hit]), tools[hit]))


class GuardedArm:
    """An arm that is sent only moves that have been checked."""

    def __init__(self, arm: Arm, limits: Limits) -> None:
        self.limits = limits
        self.robot = arm.robot
        self._arm = arm
        self._trail: list[Floats] = []

    def joints(self) -> Floats:
        joints = self._arm.joints()
        if not np.isfinite(joints).all():
            raise ExecutionError("the arm reports a posture that makes no sense")
        return joints

    def tool_pose(self) -> Floats:
        return self.robot.tool_pose(self.joints())

    def imagined_path(self) -> Floats:
        """Where the tool has been, N x 3. It is empty unless the arm is imagined."""
        return self._tool_path(self._arm.paths if isinstance(self._arm, ImaginedArm) else [])

    def take_trail(self) -> Floats:
        """Where the tool was measured to go since the last call, N x 3."""
        trail, self._trail = self._trail, []
        return self._tool_path([np.array(trail)] if trail else [])

    def _tool_path(self, paths: Sequence[Floats]) -> Floats:
        postures = [evenly(path, _SHOWN_STEP) for path in paths]
        return self.robot.tool_pose(np.concatenate(postures))[:, :3, 3] if postures else np.empty((0, 3))

    def finger_gap(self) -> float:
        return self._arm.finger_gap()

    def stop(self) -> None:
        self._arm.stop()

    def grip(self, width: float) -> None:
        widest = self.robot.hand.max_gap
        if not 0 <= width <= widest:
            raise ExecutionError(f"the gripper opens from 0 to {widest:.3g} m, not {width:.3g}")
        self._arm.grip(width)

    def close_on(self, width: float) -> None:
        """Squeeze what is thought to be that wide. Only imagined fingers need to be told where they stop."""
        self.grip(width if isinstance(self._arm, ImaginedArm) else 0)

    def follow(self, move: Move, watch: Watch) -> None:
        if not np.abs(self.joints() - move.trajectory.positions[0]).max() < _SAME_POSTURE:
            raise ExecutionError("the arm is no longer where its path begins")

        def note_and_watch(joints: Floats) -> None:
            if np.isfinite(joints).all():
                self._trail.append(joints)
            watch(joints)

        if move.trajectory.duration:
            self._arm.follow(move.trajectory, note_and_watch)


def _require_within(values: Floats, low: Floats, high: Floats, tools: Floats, is_tool: bool) -> None:
    low = np.minimum(low, values[0]) - _ROUNDING
    high = np.maximum(high, values[0]) + _ROUNDING
    is_inside = ((values >= low) & (values <= high)).all(axis=1)
    if not is_inside.all():
        position = vector3(tools[~is_inside][-1])
        raise FailureError(OutOfBounds(position, "tool's box") if is_tool else OutOfReach(position))


def _require_over_table(sweep: Sweep, table_height: float, tools: Floats) -> None:
    lowest = (sweep.poses[:, 2, :3] @ sweep.shape.corners.T).min(axis=1) + sweep.poses[:, 2, 3]
    if not lowest.min() >= min(table_height + _OVER_TABLE[sweep.part], lowest[0] - _ROUNDING):
        raise FailureError(OutOfBounds(vector3(tools[lowest.argmin()]), "table"))
