"""LIBERO's Panda and its camera, as an `Arm` and a `FrameSource`. They know nothing of tasks or things."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import ArmFaultError, ExecutionError
from clamp_core.frame import Frame, Intrinsics
from clamp_core.interrupt import checkpoint
from clamp_core.robot.arm import Watch
from clamp_core.robot.model import Robot
from clamp_core.robot.trajectory import Trajectory

MAX_STEPS = 4000
LONGEST_STEP = 0.5
"""How far an action of 1 moves a joint's target, in radians. robosuite's 0.05 allows only 0.16 rad/s."""

# robosuite's controller gives each joint an acceleration of stiffness x offset - damping x velocity.
_PERIOD = 0.05
_STIFFNESS = 50
_DAMPING = 2 * math.sqrt(_STIFFNESS)
_CORRECTION = 8
"""The share of a joint's error that is made up in a second."""
_GAP_A_STEP = 0.01
"""How far a step of opening or closing moves the fingers' target."""
_OPEN, _HOLD, _CLOSE = -1, 0, 1

_BLOCKED_BEYOND = 0.02
_ARRIVED_WITHIN = 0.002
_NEAR_ENOUGH = 0.012
_LONGEST_SETTLING = 10
_AT_REST = 0.05
_FINGERS_STILL = 0.0004


class LiberoCamera:
    def __init__(self, call: Callable[..., Any], width: int, height: int) -> None:
        self._call = call
        self._width = width
        self._height = height

    def read(self) -> Frame:
        picture = self._call("picture", self._width, self._height)
        (fx, _, cx), (_, fy, cy), _ = picture["lens"]
        return Frame(
            color=np.frombuffer(picture["color"], np.uint8).reshape(self._height, self._width, 3),
            depth=np.frombuffer(picture["depth"], np.float32).reshape(self._height, self._width),
            # robosuite counts from a pixel's corner, and we from its middle.
            intrinsics=Intrinsics(fx, fy, cx - 0.5, cy - 0.5),
            camera_pose=np.array(picture["pose"]),
        )

    def peek(self) -> None:
        """Nobody reaches into this world, so the way is not watched."""


class LiberoArm:
    """It starts with its fingers wide open. After `MAX_STEPS` steps it raises `ArmFaultError`."""

    def __init__(self, call: Callable[..., Any], robot: Robot) -> None:
        self.robot = robot
        self._call = call
        self._state = call("state")
        self._steps = 0
        self._target_gap = robot.hand.max_gap
        self._is_stopped = False

    def joints(self) -> Floats:
        return np.array(self._state["joints"])

    def finger_gap(self) -> float:
        return float(self._state["gap"])

    def stop(self) -> None:
        self._is_stopped = True

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        self._is_stopped = False
        for now in np.arange(0, trajectory.duration, _PERIOD):
            after = now + _PERIOD
            velocities = (trajectory.at(after + _PERIOD / 2) - trajectory.at(after - _PERIOD / 2)) / _PERIOD
            self._step(trajectory.at(now), velocities)
            if self._distance_from(trajectory.at(after)) > _BLOCKED_BEYOND:
                self._settle_at(self.joints())
                raise ExecutionError("something blocked the arm")
            watch(self.joints())
        self._settle_at(trajectory.positions[-1])
        if self._distance_from(trajectory.positions[-1]) > _NEAR_ENOUGH:
            raise ExecutionError("something blocked the arm")

    def grip(self, width: float) -> None:
        self._is_stopped = False
        posture = self.joints()
        # The fingers' target moves only in whole steps, so they may open a little wider than was asked.
        wanted = math.ceil(width / _GAP_A_STEP - 0.3)
        count = wanted - round(self._target_gap / _GAP_A_STEP)
        for _ in range(abs(count)):
            self._step(posture, fingers=_OPEN if count > 0 else _CLOSE)
        self._target_gap = wanted * _GAP_A_STEP
        for _ in range(_LONGEST_SETTLING):
            before = self.finger_gap()
            self._step(posture)
            if abs(self.finger_gap() - before) < _FINGERS_STILL:
                break

    def _settle_at(self, posture: Floats) -> None:
        for _ in range(_LONGEST_SETTLING):
            is_at_rest = np.abs(self._state["velocities"]).max() < _AT_REST
            if is_at_rest and self._distance_from(posture) < _ARRIVED_WITHIN:
                return
            self._step(posture)

    def _distance_from(self, posture: Floats) -> float:
        """Of the tool."""
        here, there = self.robot.tool_pose(np.array([self.joints(), posture]))[:, :3, 3]
        return math.dist(here, there)

    def _step(self, posture: Floats, velocities: Floats | float = 0.0, fingers: int = _HOLD) -> None:
        """`posture` is where the joints should be now, and `velocities` how they should move next."""
        checkpoint()
        if self._is_stopped:
            raise ExecutionError("the arm was stopped")
        if self._steps == MAX_STEPS:
            raise ArmFaultError(f"The episode's {MAX_STEPS} steps are used up.")
        present = np.array(self._state["velocities"])
        wanted = velocities + _CORRECTION * (posture - self.joints())
        mean = (present + wanted) / 2
        offsets = ((wanted - present) / _PERIOD + _DAMPING * mean) / _STIFFNESS + mean * _PERIOD / 2
        self._state = self._call("step", [*np.clip(offsets / LONGEST_STEP, -1, 1).tolist(), fingers])
        self._steps += 1
