"""One straight move of the tool: the checks before it is sent, and the wait for its end."""

import math
import time

from clamp_core.cell.settings import Limits
from clamp_core.errors import ArmFaultError, ExecutionError
from clamp_core.interrupt import checkpoint
from clamp_core.robot.poses import ToolPose
from clamp_core.transforms import pose_difference
from clamp_executor.arms.xarm import codes, health
from clamp_executor.arms.xarm.interlock import Interlock
from clamp_executor.arms.xarm.kinematics import JOINT_LIMITS
from clamp_executor.arms.xarm.link import Link
from clamp_executor.arms.xarm.poses import MILLIMETRES_A_METRE, matrix_of, sdk_pose_of

_ACCELERATION = 0.5
# In a pure turn the controller takes 1 m/s for half a turn a second.
_METRES_A_RADIAN = 1 / math.pi
_LEAST_PROGRESS = 0.0003
_ARRIVED_METRES = 0.004
_ARRIVED_RADIANS = math.radians(2)
_JOINT_MARGIN = 0.03
_POLL_SECONDS = 0.02
_LONGEST_REST_SECONDS = 1.05
_LONGEST_STALL_SECONDS = 4.0


def require_short(start: ToolPose, target: ToolPose, speed: float, limits: Limits) -> None:
    """Raises `ExecutionError` for a move that is too long or too fast, or turns a quarter turn or more."""
    distance = math.dist(start.position, target.position)
    turn = abs(math.remainder(target.yaw - start.yaw, math.tau))
    is_short = distance <= limits.longest_move + 2 * _ARRIVED_METRES and turn < math.pi / 2
    is_slow = 0 < speed <= limits.speed
    if not (is_short and is_slow):
        raise ExecutionError("the move is longer or faster than the driver allows")


def require_reachable(link: Link, target: ToolPose) -> None:
    """Raises `ExecutionError` unless the controller has a solution that keeps every joint off its limits."""
    # From firmware 2.7.103 the angles are otherwise wrapped to half a turn, which four joints can pass.
    now = link.call("get_servo_angle")
    joints = link.call(
        "get_inverse_kinematics",
        sdk_pose_of(target),
        limited=False,
        ref_angles=now,
        tolerate=(codes.HAS_WARNING, codes.NO_VALID_ANSWER),
    )
    if not joints:
        raise ExecutionError("the controller finds no way to reach the pose")
    for number, (angle, (low, high)) in enumerate(zip(joints, JOINT_LIMITS, strict=True), start=1):
        if not low + _JOINT_MARGIN < angle < high - _JOINT_MARGIN:
            raise ExecutionError(f"the pose would take joint {number} to its limit")


def require_at_rest(link: Link) -> None:
    if link.call("get_state") == codes.MOVING or link.call("get_cmdnum"):
        raise ArmFaultError("another controller is moving the arm")


def send(link: Link, interlock: Interlock, target: ToolPose, speed: float) -> None:
    """Starts the move, at `speed` metres a second, and returns at once."""
    with interlock.sending():
        link.call(
            "set_position",
            *sdk_pose_of(target),
            speed=MILLIMETRES_A_METRE * speed,
            mvacc=MILLIMETRES_A_METRE * _ACCELERATION,
            wait=False,
        )


def await_arrival(link: Link, interlock: Interlock, target: ToolPose) -> None:
    """Returns once the arm rests at `target`. Raises `ArmFaultError` if it stops short or stalls.

    The SDK's own wait ignores whether the move was completed, and never stops the arm. The controller
    decides the pace, as in a turn or in reduced mode, so only a move that makes no progress is late.
    """
    goal = matrix_of(sdk_pose_of(target))
    last_moving = last_progress = time.monotonic()
    least_remaining = math.inf
    while True:
        time.sleep(_POLL_SECONDS)
        checkpoint()
        now = time.monotonic()
        is_moving = link.call("get_state") == codes.MOVING
        metres, radians = pose_difference(matrix_of(link.call("get_position")), goal)
        remaining = metres + radians * _METRES_A_RADIAN
        if remaining < least_remaining - _LEAST_PROGRESS:
            least_remaining = remaining
            last_progress = now
        if is_moving:
            last_moving = now
        else:
            health.require_healthy(link, interlock, ask=True)
            is_there = metres < _ARRIVED_METRES and radians < _ARRIVED_RADIANS
            if is_there and _has_finished(link):
                return
            if not is_there and now > last_moving + _LONGEST_REST_SECONDS:
                miss = MILLIMETRES_A_METRE * metres
                raise ArmFaultError(f"the arm stopped {miss:.0f} mm from where it was sent")
        if now > last_progress + _LONGEST_STALL_SECONDS:
            raise ArmFaultError(
                f"the move did not end within {_LONGEST_STALL_SECONDS:.0f} s of its last progress"
            )


def _has_finished(link: Link) -> bool:
    """The queue is asked first, since a move leaves it as it begins."""
    return not link.call("get_cmdnum") and link.call("get_state") != codes.MOVING
