"""The xArm Gripper. Gaps are in metres; its own unit, the pulse, exists only here."""

import time

import numpy as np

from clamp_core.errors import ArmFaultError, ExecutionError
from clamp_core.interrupt import checkpoint
from clamp_executor.arms.xarm.interlock import Interlock
from clamp_executor.arms.xarm.link import Link
from clamp_executor.motion.gripper import MAX_GAP

_PULSES_OPEN = 850
_POSITION_MODE = 0
_SPEED = 2000
_ARRIVED = 0.0005
_LEAST_MOVEMENT = 0.0002
_NEARLY_OPEN = 0.004
_POLL_SECONDS = 0.02
_SETTLING_SECONDS = 0.35
# Told to open, the fingers stand still until their squeeze has eased.
_EASING_SECONDS = 1.5
_LONGEST_SECONDS = 8.0


class Fingers:
    def __init__(self, interlock: Interlock) -> None:
        self.last_gap = 0.0
        """As `read_gap` last found it."""
        self._interlock = interlock

    def enable(self, link: Link) -> None:
        link.call("set_gripper_mode", _POSITION_MODE)
        link.call("set_gripper_enable", True)
        link.call("set_gripper_speed", _SPEED)

    def read_gap(self, link: Link) -> float:
        pulses = link.call("get_gripper_position")
        if pulses is None:
            raise ArmFaultError("the gripper does not answer")
        self.last_gap = float(np.clip(pulses / _PULSES_OPEN, 0, 1)) * MAX_GAP
        return self.last_gap

    def drive(self, link: Link, width: float) -> None:
        """Returns once the fingers arrive or stall. Raises `ExecutionError` if they stall as they open."""
        with self._interlock.sending():
            link.call("set_gripper_position", round(width / MAX_GAP * _PULSES_OPEN), wait_motion=False)
        if self._await_rest(link, width) < width - _NEARLY_OPEN:
            raise ExecutionError("something keeps the fingers from opening")

    def _await_rest(self, link: Link, width: float) -> float:
        """Returns the gap. The SDK's own wait can hang, and says nothing of a grasp."""
        gap = self.read_gap(link)
        last_movement = time.monotonic()
        end = last_movement + _LONGEST_SECONDS
        while abs(gap - width) > _ARRIVED:
            is_opening = gap < width - _NEARLY_OPEN
            patience = _EASING_SECONDS if is_opening else _SETTLING_SECONDS
            if time.monotonic() > last_movement + patience:
                break
            if time.monotonic() > end:
                raise ArmFaultError("the gripper did not come to rest in time")
            time.sleep(_POLL_SECONDS)
            checkpoint()
            new_gap = self.read_gap(link)
            if abs(new_gap - gap) > _LEAST_MOVEMENT:
                gap = new_gap
                last_movement = time.monotonic()
        return gap
