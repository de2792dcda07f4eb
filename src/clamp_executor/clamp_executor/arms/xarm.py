"""An xArm7 with the xArm Gripper. The controller is given one short move at a time.

Millimetres and gripper pulses exist only here.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

import numpy as np
from scipy.spatial.transform import Rotation

from clamp_core.address import Address
from clamp_core.arrays import Floats, vector3
from clamp_core.cell import ArmSettings, Limits
from clamp_core.errors import ArmFaultError, CanceledError, ExecutionError, InputError, RefusalError
from clamp_core.interrupt import checkpoint, interrupted_by
from clamp_core.protocols import ToolPose, unwound
from clamp_executor.arms.claim import claim
from clamp_executor.arms.kinematics import JOINT_LIMITS
from clamp_executor.arms.latch import Latch
from clamp_executor.arms.link import Link
from clamp_executor.gripper import MAX_GAP

_READY, _MOVING, _PAUSED, _STOPPED, _RECONFIGURED = 0, 1, 3, 4, 5
_POSITION_MODE = 0
_MODES = {1: "servo", 2: "manual", 4: "joint velocity", 5: "Cartesian velocity"}
_PULSES_OPEN, _GRIPPER_SPEED = 850, 2000
_ACCELERATION = 0.5
_TURN_SPEED = 0.8
_MAX_TILT = math.radians(10)
_ARRIVED, _ALIGNED = 0.004, math.radians(2)
_JOINT_MARGIN = 0.03
_POLL = 0.02
_SAME = 0.001
_SETTLING = 0.35
# Told to open, the fingers stand still until their squeeze has eased.
_EASING = 1.5
_SPARE_SECONDS = 4.0
_NO_SOLUTION = (2, 10)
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
        self.link.call("get_err_warn_code")
        if sdk.axis != len(JOINT_LIMITS):
            return f"This arm has {sdk.axis} joints. Only the xArm7 is supported."
        if cause := self.link.error() or self._latch.cause():
            return f"The arm is halted: {cause}. {_RESET}"
        if any(sdk.world_offset):
            return "The controller has a base coordinate offset. Set it to zero in the vendor's app."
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
        if not self.link.is_reporting:
            self.link.close()
            self.link = Link(self.link.address)
        call = self.link.call
        if call("get_state") == _MOVING:
            raise RefusalError("The arm is moving. Stop the program that drives it first.")
        # Stopping first empties the controller's queue, which would otherwise run on.
        call("set_state", _STOPPED)
        call("clean_warn", tolerate=(1, 2))
        call("clean_error", tolerate=(1, 2))
        call("get_err_warn_code")
        if error := self.link.error():
            raise ArmFaultError(f"The fault persists: {error}. Remove its cause, and reset again.")
        call("motion_enable", True, seconds=8)
        call("set_mode", _POSITION_MODE)
        call("set_state", _READY)
        call("clean_gripper_error")
        self.link.await_report(after=_SETTLING / 2)
        # The SDK reports success for those calls even if the controller refused them.
        if self.link.error() or call("get_state") >= _PAUSED or self.link.sdk.mode != _POSITION_MODE:
            cause = self.link.error() or "it did not take position mode"
            raise ArmFaultError(f"The arm is not ready: {cause}. Remove the cause, and reset again.")
        self._latch.clear()
        self._halted = self._resumable = self._latched = False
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
        with self._sending, suppress(ArmFaultError):
            was_ready = self.link.sdk.state < _PAUSED
            self.link.call("set_state", _STOPPED)
            self._resumable |= was_ready and self._engaged

    def flange_pose(self) -> Floats:
        """4x4, in the base frame, whatever tool offset the controller has."""
        return np.asarray(
            _matrix(self.link.call("get_position")) @ np.linalg.inv(_matrix(self.link.sdk.tcp_offset))
        )

    def pose(self) -> ToolPose:
        tool = _matrix(self.link.call("get_position"))
        return ToolPose(vector3(tool[:3, 3]), unwound(math.atan2(tool[1, 1], tool[0, 1])))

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
        with self._only_if_allowed():
            self.link.call("set_position", *pose, speed=1000 * speed, mvacc=1000 * _ACCELERATION, wait=False)
        self._await_arrival(target, 2 * max(distance / speed, turn / _TURN_SPEED) + _SPARE_SECONDS)

    def grip(self, width: float) -> None:
        if not 0 <= width <= MAX_GAP:
            raise ExecutionError(f"the gripper cannot open to {width} m")
        self._require_allowed()
        self._drive_gripper(width)

    def close(self) -> None:
        self.link.close()
        if self._claim:
            self._claim.close()

    def _take_control(self) -> None:
        call = self.link.call
        # Before the checks, so that a stop which comes during them is not lost.
        self._halted = False
        try:
            if objection := self.objection():
                raise ArmFaultError(objection)
            self._engaged = True
            if self._resumable:
                with self._only_if_allowed():
                    call("set_state", _READY)
                    self._resumable = False
            for method, *arguments in self._missing_settings():
                with self._only_if_allowed():
                    # A setting leaves a state of its own, which would hide a stop from elsewhere.
                    if call("get_state") >= _PAUSED:
                        raise ArmFaultError("something else stopped it")
                    call(method, *arguments)
                    if call("get_state") == _RECONFIGURED:
                        call("set_state", _READY)
            self._prepare_gripper()
            self.link.await_report(after=_SETTLING / 2)
        except BaseException as error:
            self._engaged = False
            if isinstance(error, ArmFaultError) and not str(error).endswith("."):
                raise ArmFaultError(f"The arm cannot be used: {error}. {_RESET}") from error
            raise

    def _missing_settings(self) -> Iterator[tuple[Any, ...]]:
        sdk, settings = self.link.sdk, self._settings
        offset, center = (
            [0, 0, 1000 * settings.tool_offset, 0, 0, 0],
            [1000 * v for v in settings.payload_center],
        )
        if not np.allclose(sdk.tcp_offset, offset, atol=_SAME):
            yield "set_tcp_offset", offset, True, False
        if not np.allclose(np.hstack(sdk.tcp_load), [settings.payload, *center], atol=_SAME):
            yield "set_tcp_load", settings.payload, center
        # The SDK's own setter waits, and then resumes the arm, whoever stopped it meanwhile.
        if sdk.collision_sensitivity != settings.collision_sensitivity:
            yield "core.set_collis_sens", settings.collision_sensitivity

    def _prepare_gripper(self) -> None:
        for method, value in (
            ("set_gripper_mode", 0),
            ("set_gripper_enable", True),
            ("set_gripper_speed", _GRIPPER_SPEED),
        ):
            self.link.call(method, value)

    def _drive_gripper(self, width: float) -> None:
        """Until the fingers arrive or stall. The SDK's own wait can hang, and says nothing of a grasp."""
        with self._sending:
            if self._halted:
                raise CanceledError("The arm was stopped.")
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
        joints = self.link.call("get_inverse_kinematics", pose, tolerate=_NO_SOLUTION)
        if not joints:
            raise ExecutionError("the controller finds no way to reach the pose")
        for number, (angle, (low, high)) in enumerate(zip(joints, JOINT_LIMITS, strict=True), start=1):
            if not low + _JOINT_MARGIN < angle < high - _JOINT_MARGIN:
                raise ExecutionError(f"the pose would take joint {number} to its limit")

    def _await_arrival(self, target: ToolPose, seconds: float) -> None:
        """The SDK's own wait ignores whether the move was completed, and never stops the arm."""
        busy_at = start = time.monotonic()
        while (now := time.monotonic()) < start + seconds:
            time.sleep(_POLL)
            checkpoint()
            if self.link.call("get_state") == _MOVING:
                busy_at = now
                continue
            self._require_healthy()
            pose = self.pose()
            if (miss := math.dist(pose.position, target.position)) < _ARRIVED and _turn(
                pose, target
            ) < _ALIGNED:
                if not self.link.call("get_cmdnum") and self.link.call("get_state") != _MOVING:
                    return
            elif now > busy_at + 3 * _SETTLING:
                raise ArmFaultError(f"the arm stopped {1000 * miss:.0f} mm from where it was sent")
        raise ArmFaultError(f"the move did not end within {seconds:.0f} s")

    @contextmanager
    def _only_if_allowed(self) -> Iterator[None]:
        self._require_allowed()
        with self._sending:
            if self._halted or self._latched:
                raise CanceledError("The arm was stopped.")
            yield

    def _require_allowed(self) -> None:
        if not self._engaged:
            raise ArmFaultError("the arm was told to move outside a task")
        # Only reports tell the mode, so the last one must be newer than the last command.
        self.link.await_report()
        checkpoint()

    def _require_healthy(self) -> None:
        sdk = self.link.sdk
        if self._halted:
            raise CanceledError("The arm was stopped.")
        # Reports may be late only because this process is busy, so the controller is asked.
        if sdk.state >= _PAUSED or not self.link.is_reporting:
            self.link.call("get_state")
            self.link.call("get_err_warn_code")
        if error := self.link.error():
            raise ArmFaultError(error)
        if sdk.mode != _POSITION_MODE:
            raise ArmFaultError(f"another controller changed its mode to {_MODES.get(sdk.mode, sdk.mode)}")
        if sdk.state >= _PAUSED and not self._halted:
            raise ArmFaultError(f"something else {'paused' if sdk.state == _PAUSED else 'stopped'} it")


def _matrix(pose: list[float]) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = (
        Rotation.from_euler("xyz", pose[3:]).as_matrix(),
        np.array(pose[:3]) / 1000,
    )
    return matrix


def _turn(start: ToolPose, end: ToolPose) -> float:
    return abs(math.remainder(end.yaw - start.yaw, math.tau))
