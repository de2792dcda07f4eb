"""What the controller does: its states, its queue of moves, its gripper, and its faults."""

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from clamp_core.arrays import Floats
from clamp_sim.arm import AT_REST, FINGER_SPEED, MAX_GAP
from clamp_sim.emulator import line
from clamp_sim.emulator.kinematics import ToolKinematics
from clamp_sim.world import ARM_JOINTS, SERVO_LAG, TICK, World

ControllerFault = Literal[
    "collision", "estop", "disconnect", "silence", "gripper", "mode", "simulation", "none"
]
Firmware = tuple[int, int, int]

MOVING = 1
IDLE = 2
PAUSED = 3
STOPPED = 4
RECONFIGURED = 5
PULSES_OPEN = 850
NEWEST_FIRMWARE: Firmware = (2, 7, 103)

_EMERGENCY_STOP = 1
_KINEMATICS = 21
_COLLISION = 31
_GRIPPER_OVERCURRENT = 11
_SERVO_MODE = 1
_SLOWEST = 1.0
_FASTEST = 1000.0
_BLOCKED_LAG = 0.15
_SETTLING_TICKS = 50
_FIRST_WITH_FEEDBACK: Firmware = (2, 0, 102)


@dataclass(eq=False)
class Move:
    end: Floats
    remaining: deque[Floats]
    """Joint angles for each tick."""


class Controller:
    """Poses are x, y, z in millimetres and roll, pitch, yaw, as on the wire. Hold `lock` to use it."""

    def __init__(self, world: World, firmware: Firmware = NEWEST_FIRMWARE) -> None:
        self.firmware = firmware
        self.lock = threading.RLock()
        self.state = IDLE
        self.mode = 0
        self.error = 0
        self.warning = 0
        self.enabled = True

        self.tool_offset = [0.0] * 6
        self.load = [0.0] * 4
        self.sensitivity = 3
        self.detects_self_collision = True
        self.tool_model = 0
        self.tool_model_sizes = [0.0] * 6
        self.reduced = False
        self.reduced_speed = _FASTEST

        self.gripper_error = 0
        self.gripper_enabled = False
        self.gripper_target = 0.0

        self.silent = False
        self.unplugged = False
        self.moves: deque[Move] = deque()
        self._imagined: Floats | None = None
        """In simulation mode, the joint angles that are reported while the arm itself stands still."""
        self._world = world
        self._kinematics = ToolKinematics(world)
        self._settling = 0

    @property
    def joints(self) -> list[float]:
        return list(self._world.data.qpos[:ARM_JOINTS] if self._imagined is None else self._imagined)

    @property
    def pose(self) -> list[float]:
        return self._kinematics.pose_at(self.joints, self.tool_offset)

    @property
    def finger_gap(self) -> float:
        return self._world.finger_gap()

    @property
    def ready(self) -> bool:
        return self.state < STOPPED

    @property
    def simulating(self) -> bool:
        return self._imagined is not None

    @property
    def has_feedback(self) -> bool:
        return self.firmware >= _FIRST_WITH_FEEDBACK

    def inject(self, fault: ControllerFault) -> None:
        """`none` ends a silence, a disconnection or simulation mode; errors stay until they are cleared."""
        if fault == "collision":
            self.fail(_COLLISION)
        elif fault == "estop":
            self.fail(_EMERGENCY_STOP)
        elif fault == "gripper":
            self.gripper_error = _GRIPPER_OVERCURRENT
            self.gripper_enabled = False
        elif fault == "mode":
            # As another program would: it sets the mode, and then state 0.
            self.mode = _SERVO_MODE
            self.halt(IDLE if self.ready else self.state)
        elif fault == "simulation":
            self.simulate(True)
        else:
            self.simulate(False)
            self.silent = fault == "silence"
            self.unplugged = fault == "disconnect"

    def simulate(self, on: bool) -> None:
        if on != self.simulating:
            self.halt(IDLE if self.state == MOVING else self.state)
            self._imagined = np.array(self.joints) if on else None

    def reconfigure(self) -> None:
        """The manual's "system reset", which follows a change of a critical setting. It hides a stop."""
        self.halt(STOPPED if self.error else RECONFIGURED)

    def fail(self, error: int) -> None:
        self.error = error
        if error == _EMERGENCY_STOP:
            self.enabled = False
        self.halt(STOPPED)

    def halt(self, state: int) -> None:
        if self.state == MOVING and not self.simulating:
            self._world.data.ctrl[:ARM_JOINTS] = self.joints
        self.state = state
        self.moves.clear()

    def set_state(self, state: int) -> None:
        if state >= STOPPED:
            self.halt(STOPPED)
        elif state == PAUSED and self.ready:
            self.state = PAUSED
        elif state == 0 and self.enabled:
            # By the manual, this clears an error too.
            self.error = 0
            self.state = MOVING if self.moves else IDLE

    def move_line(self, pose: Sequence[float], speed: float, acceleration: float) -> None:
        if not self.ready or self.mode:
            return
        start = self._queue_end()
        waypoints = self.waypoints_to(pose)
        if waypoints is None or not (speed > 0 and acceleration > 0):
            self.fail(_KINEMATICS)
            return
        fastest = self.reduced_speed if self.reduced else _FASTEST
        speed = max(_SLOWEST, min(speed, fastest))
        length, angle = self._kinematics.distance_to(pose, start, self.tool_offset)
        progress = line.progress(length, angle, speed, max(_SLOWEST, acceleration))
        known = np.array([start, *waypoints])
        knots = np.linspace(0, 1, len(known))
        path = np.column_stack([np.interp(progress, knots, angles) for angles in known.T])
        self.moves.append(Move(waypoints[-1], deque(path)))
        self.state = PAUSED if self.state == PAUSED else MOVING

    def waypoints_to(self, pose: Sequence[float], joints: Sequence[float] = ()) -> list[Floats] | None:
        """Joint angles, evenly along a straight line from `joints` or the queue's end. None if it fails."""
        return self._kinematics.line_to(pose, joints or self._queue_end(), self.tool_offset)

    def tick(self) -> None:
        data = self._world.data
        if self.state == MOVING:
            self._advance()
        if self.gripper_enabled:
            # The motor drives one finger, which covers half the gap.
            motor = data.actuator("gripper")
            target = np.clip(self.gripper_target, 0, MAX_GAP) / 2
            step = FINGER_SPEED * TICK / 2
            motor.ctrl += np.clip(target - motor.ctrl, -step, step)
        self._world.tick()

    def _advance(self) -> None:
        data = self._world.data
        remaining = self.moves[0].remaining
        if remaining and self.simulating:
            self._imagined = remaining.popleft()
        elif remaining:
            data.ctrl[:ARM_JOINTS] = remaining.popleft()
            self._settling = _SETTLING_TICKS
        elif np.abs(data.qvel[:ARM_JOINTS]).max() < AT_REST or self._settling <= 0:
            self.moves.popleft()
            self.state = MOVING if self.moves else IDLE
        self._settling -= 1
        lag = data.ctrl[:ARM_JOINTS] - data.qpos[:ARM_JOINTS] - SERVO_LAG * data.qvel[:ARM_JOINTS]
        if self.sensitivity and np.abs(lag).max() > _BLOCKED_LAG:
            self.fail(_COLLISION)

    def _queue_end(self) -> list[float]:
        return list(self.moves[-1].end) if self.moves else self.joints
