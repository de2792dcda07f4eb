"""An xArm7 with the xArm Gripper. The controller is given one short move at a time.

Millimetres and gripper pulses exist only here.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import numpy as np
from scipy.spatial.transform import Rotation

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.address import Address
from clamp_core.cell.settings import ArmSettings, Limits
from clamp_core.errors import ArmFaultError, CanceledError, ExecutionError, InputError, RefusalError
from clamp_core.interrupt import checkpoint, interrupted_by
from clamp_core.robot.poses import ToolPose, wrap_yaw
from clamp_executor.arms.xarm.claim import claim
from clamp_executor.arms.xarm.kinematics import JOINT_LIMITS
from clamp_executor.arms.xarm.latch import Latch
from clamp_executor.arms.xarm.link import Link
from clamp_executor.arms.xarm.tool_setup import Setting, missing_settings
from clamp_executor.motion.gripper import MAX_GAP

_READY, _MOVING, _PAUSED, _STOPPED, _RECONFIGURED = 0, 1, 3, 4, 5
_POSITION_MODE = 0
_MODES = {1: "servo", 2: "manual", 4: "joint velocity", 5: "Cartesian velocity"}
_PULSES_OPEN, _GRIPPER_SPEED = 850, 2000
_ACCELERATION = 0.5
# In a pure turn the controller takes 1 m/s for half a turn a second.
_METRES_A_RADIAN = 1 / math.pi
_LEAST_PROGRESS = 0.0003
_MAX_TILT = math.radians(10)
_ARRIVED, _ALIGNED = 0.004, math.radians(2)
_JOINT_MARGIN = 0.03
_POLL = 0.02
_FRESH_REPORT = 0.1
_BEFORE_A_STOP = 0.3
_OLDEST_FIRMWARE = (1, 8, 0)
_SETTLING = 0.35
# Told to open, the fingers stand still until their squeeze has eased.
_EASING = 1.5
_SPARE_SECONDS = 4.0
_WARNING = 2
_NO_SOLUTION = (_WARNING, 10)
_RESET = "Make sure that the arm is clear, then run 'clamp reset'."


class XArm7:
    """Construction connects, and moves nothing. Motion is possible only inside `engaged`."""

    def __init__(self, address: Address, settings: ArmSettings, limits: Limits) -> None:
        self.link = Link(address)
        self.last_gap = 0.0
        self._settings = settings
        self._limits = limits
        self._latch = Latch(address)
        self._sending = threading.Lock()
        self._engaged = self._halted = self._resumable = False
        self._latched = False
        self._claim: BinaryIO | None = None

    def claim(self, namespace: str = "") -> None:
        """Keeps other processes from the arm until `close`. A task or a reset does this too."""
        self._claim = self._claim or claim(self.link.address, namespace)

    @contextmanager
    def engaged(self) -> Iterator[None]:
        """For one task. A fault ends it at the next checkpoint, halts the arm, and stays until `reset`."""
        self.claim()
        self._take_control()
        try:
            with interrupted_by(self._require_healthy):
                yield
        except ArmFaultError as fault:
            self.latch(str(fault))
            raise ArmFaultError(f"The arm is halted: {fault}. {_RESET}") from fault
        except BaseException as error:
            if type(error) is not InputError and not self._halted:
                self.stop()
            raise
        finally:
            self._engaged = False

    def objection(self) -> str:
        """Why the arm cannot be used now, with the fix; or nothing."""
        sdk, state = self.link.sdk, self.link.call("get_state")
        if unfit := self._unfitness():
            return unfit
        if cause := self.link.error(ask=True) or self._latch.cause():
            return f"The arm is halted: {cause}. {_RESET}"
        if sdk.mode != _POSITION_MODE or state == _MOVING or self.link.call("get_cmdnum"):
            doing = f"is in {_MODES.get(sdk.mode, sdk.mode)} mode" if sdk.mode else "is moving"
            return (
                f"Another controller has the arm, which {doing}. Stop that program, then run 'clamp reset'."
            )
        if state >= _PAUSED and not (self._resumable and state == _STOPPED):
            return f"The arm is {'paused' if state == _PAUSED else 'stopped, or not enabled'}. {_RESET}"
        if self.flange_pose()[2, 2] > -math.cos(_MAX_TILT):
            return "The gripper does not point down. Guide the arm there by hand, then run 'clamp reset'."
        return ""

    def reset(self, open_gripper: bool = False) -> str:
        """The only way out of a fault. The arm stays where it is. Returns what the user should know."""
        self.claim()
        # Before the work, so that a stop which comes during it is not lost.
        self._halted = self._resumable = False
        if not self.link.is_reporting:
            self.link.close()
            self.link = Link(self.link.address)
        call = self.link.call
        if unfit := self._unfitness():
            raise ArmFaultError(unfit)
        if call("get_state") == _MOVING:
            raise RefusalError("The arm is moving. Stop the program that drives it first.")
        # Stopping first empties the controller's queue, which would otherwise run on.
        call("set_state", _STOPPED)
        call("clean_warn", tolerate=(1, 2))
        call("clean_error", tolerate=(1, 2))
        if error := self.link.error(ask=True):
            raise ArmFaultError(f"The fault persists: {error}. Remove its cause, and reset again.")
        call("motion_enable", True, seconds=8)
        call("set_mode", _POSITION_MODE)
        with self._unless_halted():
            call("set_state", _READY)
        call("clean_gripper_error")
        self.link.await_report(after=_SETTLING / 2)
        # The SDK reports success for those calls even if the controller refused them.
        if self.link.error() or call("get_state") >= _PAUSED or self.link.sdk.mode != _POSITION_MODE:
            cause = self.link.error() or "it did not take position mode"
            raise ArmFaultError(f"The arm is not ready: {cause}. Remove the cause, and reset again.")
        with self._unless_halted():
            self._latch.clear()
            self._latched = False
        if open_gripper:
            self._prepare_gripper()
            self._drive_gripper(MAX_GAP)
        return f"The arm is ready. Its fingers are {1000 * self.finger_gap():.0f} mm apart."

    def latch(self, cause: str) -> None:
        """Halts the arm until `reset`."""
        self._latched = True
        self.stop()
        self._resumable = False
        self._latch.set(cause)

    def stop(self) -> None:
        """From any thread. This process may start another task afterwards, if nothing else is wrong."""
        self._halted = True
        # Under the lock, so that no move can follow it on the wire.
        with self._sending:
            was_ready = self._engaged and not self._latched and self._is_ready()
            with suppress(ArmFaultError):
                self.link.call("set_state", _STOPPED)
                self._resumable |= was_ready

    def flange_pose(self) -> Floats:
        """4x4, in the base frame, whatever tool offset the controller has."""
        if unfit := self._unfitness():
            raise ArmFaultError(unfit)
        return np.asarray(
            _matrix(self.link.call("get_position")) @ np.linalg.inv(_matrix(self.link.sdk.tcp_offset))
        )

    def pose(self) -> ToolPose:
        tool = _matrix(self.link.call("get_position"))
        return ToolPose(vector3(tool[:3, 3]), wrap_yaw(math.atan2(tool[1, 1], tool[0, 1])))

    def finger_gap(self) -> float:
        if (pulses := self.link.call("get_gripper_position")) is None:
            raise ArmFaultError("the gripper does not answer")
        self.last_gap = float(np.clip(pulses / _PULSES_OPEN, 0, 1)) * MAX_GAP
        return self.last_gap

    def move(self, target: ToolPose, speed: float) -> None:
        start = self.pose()
        distance, turn = math.dist(start.position, target.position), _turn(start, target)
        if not (
            distance <= self._limits.longest_move + 2 * _ARRIVED
            and 0 < speed <= self._limits.speed
            and turn < math.pi / 2
        ):
            raise ExecutionError("the move is longer or faster than the driver allows")
        pose = [
            *(1000 * value for value in target.position),
            math.pi,
            0.0,
            math.remainder(target.yaw + math.pi / 2, math.tau),
        ]
        self._require_solution(pose)
        self.finger_gap()
        if self.link.call("get_state") == _MOVING or self.link.call("get_cmdnum"):
            raise ArmFaultError("another controller is moving the arm")
        self._require_allowed()
        with self._unless_halted():
            self.link.call("set_position", *pose, speed=1000 * speed, mvacc=1000 * _ACCELERATION, wait=False)
        self._await_arrival(_matrix(pose))
        self._confirm()

    def grip(self, width: float) -> None:
        if not 0 <= width <= MAX_GAP:
            raise ExecutionError(f"the gripper cannot open to {width} m")
        self._require_allowed()
        self._drive_gripper(width)
        self._confirm()

    def close(self) -> None:
        self.link.close()
        if self._claim:
            self._claim.close()

    def _unfitness(self) -> str:
        """What no reset can mend, with the fix; or nothing."""
        sdk = self.link.sdk
        if sdk.axis != len(JOINT_LIMITS):
            return f"This arm has {sdk.axis} joints. Only the xArm7 is supported."
        if tuple(sdk.version_number) < _OLDEST_FIRMWARE:
            return "The controller's firmware is older than 1.8.0. Update it in the vendor's app."
        if sdk.is_simulation_robot:
            return (
                "The controller is in simulation mode, where it reports moves that the arm does not make. "
                "Switch to the real arm in the vendor's app."
            )
        if any(sdk.world_offset):
            return "The controller has a base coordinate offset. Set it to zero in the vendor's app."
        return ""

    def _is_ready(self) -> bool:
        """The controller is asked, since the last report can miss a stop from elsewhere."""
        with suppress(ArmFaultError):
            return self.link.is_reporting and self.link.call("get_state", seconds=_BEFORE_A_STOP) < _PAUSED
        return False

    def _take_control(self) -> None:
        # Before the checks, so that a stop which comes during them is not lost.
        self._halted = False
        try:
            if objection := self.objection():
                raise ArmFaultError(objection)
            self._engaged = True
            if self._resumable:
                checkpoint()
                self._resume_from(_STOPPED)
                self._resumable = False
            for setting in missing_settings(self.link.sdk, self._settings):
                self._apply(setting)
            self._prepare_gripper()
        except BaseException as error:
            self._engaged = False
            if isinstance(error, ArmFaultError) and not str(error).endswith("."):
                raise ArmFaultError(f"The arm cannot be used: {error}. {_RESET}") from error
            raise

    def _apply(self, setting: Setting) -> None:
        checkpoint()
        with self._unless_halted():
            # A setting leaves a state of its own, which would hide a stop from elsewhere.
            if self.link.call("get_state") >= _PAUSED:
                raise ArmFaultError("something else stopped it")
            self.link.call(setting.method, *setting.arguments, tolerate=(_WARNING,))
        # The controller may queue a setting, so only a report shows that it has been taken.
        end = time.monotonic() + _SPARE_SECONDS
        while setting in missing_settings(self.link.sdk, self._settings):
            if time.monotonic() > end:
                raise ArmFaultError(f"the controller does not take the {setting.name}")
            self.link.await_report()
        self._resume_from(_RECONFIGURED)

    def _resume_from(self, own_state: int) -> None:
        """Only from the state that this driver caused. State 0 would also end a pause and clear an error."""
        with self._unless_halted():
            if error := self.link.error(ask=True):
                raise ArmFaultError(error)
            self._require_position_mode()
            state = self.link.call("get_state")
            if state == own_state:
                self.link.call("set_state", _READY)
            elif state >= _PAUSED:
                raise ArmFaultError(_interference(state))

    def _prepare_gripper(self) -> None:
        for method, value in (
            ("set_gripper_mode", 0),
            ("set_gripper_enable", True),
            ("set_gripper_speed", _GRIPPER_SPEED),
        ):
            self.link.call(method, value)

    def _drive_gripper(self, width: float) -> None:
        """Until the fingers arrive or stall. The SDK's own wait can hang, and says nothing of a grasp."""
        with self._unless_halted():
            self.link.call("set_gripper_position", round(width / MAX_GAP * _PULSES_OPEN), wait_motion=False)
        gap, moved_at = self.finger_gap(), time.monotonic()
        end = moved_at + 2 * _SPARE_SECONDS
        while abs(gap - width) > _ARRIVED / 8:
            if time.monotonic() > moved_at + (_EASING if gap < width - _ARRIVED else _SETTLING):
                break
            if time.monotonic() > end:
                raise ArmFaultError("the gripper did not come to rest in time")
            time.sleep(_POLL)
            checkpoint()
            if abs(self.finger_gap() - gap) > _ARRIVED / 20:
                gap, moved_at = self.last_gap, time.monotonic()
        if gap < width - _ARRIVED:
            raise ExecutionError("something keeps the fingers from opening")

    def _require_solution(self, pose: list[float]) -> None:
        # From firmware 2.7.103 the angles are otherwise wrapped to half a turn, which four joints can pass.
        now = self.link.call("get_servo_angle")
        joints = self.link.call(
            "get_inverse_kinematics", pose, limited=False, ref_angles=now, tolerate=_NO_SOLUTION
        )
        if not joints:
            raise ExecutionError("the controller finds no way to reach the pose")
        for number, (angle, (low, high)) in enumerate(zip(joints, JOINT_LIMITS, strict=True), start=1):
            if not low + _JOINT_MARGIN < angle < high - _JOINT_MARGIN:
                raise ExecutionError(f"the pose would take joint {number} to its limit")

    def _await_arrival(self, target: Floats) -> None:
        """The SDK's own wait ignores whether the move was completed, and never stops the arm.

        The controller decides the pace, as in a turn or in reduced mode, so only a stall is late.
        """
        busy_at = nearer_at = time.monotonic()
        nearest = math.inf
        while True:
            time.sleep(_POLL)
            checkpoint()
            now = time.monotonic()
            moving = self.link.call("get_state") == _MOVING
            miss, turn = _separation(_matrix(self.link.call("get_position")), target)
            if (left := miss + turn * _METRES_A_RADIAN) < nearest - _LEAST_PROGRESS:
                nearest, nearer_at = left, now
            if moving:
                busy_at = now
            else:
                self._require_healthy(ask=True)
                if miss < _ARRIVED and turn < _ALIGNED:
                    if not self.link.call("get_cmdnum") and self.link.call("get_state") != _MOVING:
                        return
                elif now > busy_at + 3 * _SETTLING:
                    raise ArmFaultError(f"the arm stopped {1000 * miss:.0f} mm from where it was sent")
            if now > nearer_at + _SPARE_SECONDS:
                raise ArmFaultError(
                    f"the move did not end within {_SPARE_SECONDS:.0f} s of its last progress"
                )

    @contextmanager
    def _unless_halted(self) -> Iterator[None]:
        with self._sending:
            if self._halted:
                raise CanceledError("The arm was stopped.")
            yield

    def _confirm(self) -> None:
        """Waits for a report of the arm at rest, which alone tells its mode and feeds the joint states."""
        self.link.await_report()
        self._require_healthy(ask=True)

    def _require_allowed(self) -> None:
        if not self._engaged:
            raise ArmFaultError("the arm was told to move outside a task")
        if time.monotonic() > self.link.reported_at + _FRESH_REPORT:
            self.link.await_report()
        checkpoint()
        self._require_healthy(ask=True)
        if changed := [setting.name for setting in missing_settings(self.link.sdk, self._settings)]:
            raise ArmFaultError(f"something else changed its {' and '.join(changed)}")

    def _require_healthy(self, ask: bool = False) -> None:
        """By the last report, which is quick enough for a checkpoint, or else by asking the controller."""
        if self._halted or self._latched:
            raise CanceledError("The arm was stopped.")
        # Reports may be late only because this process is busy, and a bad one may be out of date.
        ask = ask or self.link.sdk.state >= _PAUSED or not self.link.is_reporting
        state = self.link.call("get_state") if ask else None
        if error := self.link.error(ask):
            raise ArmFaultError(error)
        self._require_position_mode()
        if state is not None and state >= _PAUSED and not self._halted:
            raise ArmFaultError(_interference(state))

    def _require_position_mode(self) -> None:
        sdk = self.link.sdk
        if sdk.is_simulation_robot:
            raise ArmFaultError("the controller was switched to simulation mode")
        if sdk.mode != _POSITION_MODE:
            raise ArmFaultError(f"another controller changed its mode to {_MODES.get(sdk.mode, sdk.mode)}")


def _interference(state: int) -> str:
    done = {_PAUSED: "paused it", _RECONFIGURED: "changed its mode or a setting"}.get(state, "stopped it")
    return f"something else {done}"


def _separation(start: Floats, end: Floats) -> tuple[float, float]:
    """The distance and the angle between two poses."""
    turn = Rotation.from_matrix(start[:3, :3].T @ end[:3, :3])
    return math.dist(start[:3, 3], end[:3, 3]), float(turn.magnitude())


def _matrix(pose: list[float]) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = (
        Rotation.from_euler("xyz", pose[3:]).as_matrix(),
        np.array(pose[:3]) / 1000,
    )
    return matrix


def _turn(start: ToolPose, end: ToolPose) -> float:
    return abs(math.remainder(end.yaw - start.yaw, math.tau))
