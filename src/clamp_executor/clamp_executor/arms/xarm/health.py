"""Checks on the controller, which only ask. Each raises `ArmFaultError` with what is wrong."""

import math

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import ArmFaultError
from clamp_executor.arms.xarm import codes
from clamp_executor.arms.xarm.interlock import Interlock
from clamp_executor.arms.xarm.kinematics import JOINT_LIMITS
from clamp_executor.arms.xarm.link import Link
from clamp_executor.arms.xarm.poses import matrix_of

RESET_ADVICE = "Make sure that the arm is clear, then run 'clamp reset'."

_OLDEST_FIRMWARE = (1, 8, 0)
_MAX_TILT = math.radians(10)


def require_supported(link: Link) -> None:
    """Raises for what no reset can mend."""
    sdk = link.sdk
    if sdk.axis != len(JOINT_LIMITS):
        raise ArmFaultError(f"This arm has {sdk.axis} joints. Only the xArm7 is supported.")
    if tuple(sdk.version_number) < _OLDEST_FIRMWARE:
        raise ArmFaultError("The controller's firmware is older than 1.8.0. Update it in the vendor's app.")
    if sdk.is_simulation_robot:
        raise ArmFaultError(
            "The controller is in simulation mode, where it reports moves that the arm does not make. "
            "Switch to the real arm in the vendor's app."
        )
    if any(sdk.world_offset):
        raise ArmFaultError(
            "The controller has a base coordinate offset. Set it to zero in the vendor's app."
        )


def require_usable(link: Link, interlock: Interlock) -> None:
    """Raises unless a task may begin."""
    sdk = link.sdk
    state = link.call("get_state")
    require_supported(link)
    cause = link.error(ask=True) or interlock.fault()
    if cause:
        raise ArmFaultError(f"The arm is halted: {cause}. {RESET_ADVICE}")
    if sdk.mode != codes.POSITION_MODE or state == codes.MOVING or link.call("get_cmdnum"):
        doing = "is moving" if sdk.mode == codes.POSITION_MODE else f"is in {codes.mode_name(sdk.mode)} mode"
        raise ArmFaultError(
            f"Another controller has the arm, which {doing}. Stop that program, then run 'clamp reset'."
        )
    if state == codes.PAUSED:
        raise ArmFaultError(f"The arm is paused. {RESET_ADVICE}")
    is_own_stop = interlock.may_resume and state == codes.STOPPED
    if codes.is_held(state) and not is_own_stop:
        raise ArmFaultError(f"The arm is stopped, or not enabled. {RESET_ADVICE}")
    if not points_down(flange_pose(link)):
        raise ArmFaultError(
            "The gripper does not point down. Guide the arm there by hand, then run 'clamp reset'."
        )


def require_healthy(link: Link, interlock: Interlock, ask: bool = False) -> None:
    """Raises unless a task may go on; after a stop of our own, the error is `CanceledError`.

    It goes by the last report, which is quick enough for a checkpoint. With `ask`, it asks the controller.
    """
    interlock.require_not_stopped()
    # Reports may be late only because this process is busy, and a bad one may be out of date.
    ask = ask or codes.is_held(link.sdk.state) or not link.is_reporting
    state = link.call("get_state") if ask else None
    require_no_error(link, ask)
    require_position_mode(link)
    if state is not None and codes.is_held(state) and not interlock.stopped:
        raise interference(state)


def require_no_error(link: Link, ask: bool) -> None:
    error = link.error(ask)
    if error:
        raise ArmFaultError(error)


def require_position_mode(link: Link) -> None:
    sdk = link.sdk
    if sdk.is_simulation_robot:
        raise ArmFaultError("the controller was switched to simulation mode")
    if sdk.mode != codes.POSITION_MODE:
        raise ArmFaultError(f"another controller changed its mode to {codes.mode_name(sdk.mode)}")


def interference(state: int) -> ArmFaultError:
    """The fault of finding the controller in a held `state` that this driver did not cause."""
    deeds = {codes.PAUSED: "paused it", codes.RECONFIGURED: "changed its mode or a setting"}
    return ArmFaultError(f"something else {deeds.get(state, 'stopped it')}")


def flange_pose(link: Link) -> Floats:
    """A 4x4 transform in the base frame, whatever tool offset the controller has."""
    require_supported(link)
    tool = matrix_of(link.call("get_position"))
    tool_offset = matrix_of(link.sdk.tcp_offset)
    return np.asarray(tool @ np.linalg.inv(tool_offset))


def points_down(flange: Floats) -> bool:
    return bool(flange[2, 2] <= -math.cos(_MAX_TILT))
