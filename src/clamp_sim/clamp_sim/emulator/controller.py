"""What the controller does: its states, its queue of moves, its gripper, and its faults."""

import math
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from clamp_core.arrays import Floats
from clamp_core.errors import ExecutionError
from clamp_sim.arm import MAX_GAP
from clamp_sim.emulator import line
from clamp_sim.ik import Solver
from clamp_sim.world import ARM_JOINTS, TICK, World

ControllerFault = Literal[
    "collision", "estop", "disconnect", "silence", "gripper", "mode", "simulation", "none"
]
Firmware = tuple[int, int, int]

MOVING, IDLE, PAUSED, STOPPED, RECONFIGURED = 1, 2, 3, 4, 5
PULSES_OPEN = 850
NEWEST_FIRMWARE: Firmware = (2, 7, 103)

_EMERGENCY_STOP, _KINEMATICS, _COLLISION = 1, 21, 31
_GRIPPER_OVERCURRENT = 11
_SERVO_MODE = 1
_TOOL_SITE = 0.172
_SLOWEST, _FASTEST = 1.0, 1000.0
_IK_SPACING = 3.0
_FINGER_SPEED = 0.12
_AT_REST = 0.005
_BLOCKED_LAG = 0.15
_SERVO_LAG = 0.1
_SETTLING_TICKS = 50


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
        self.state, self.mode, self.error, self.warning, self.enabled = IDLE, 0, 0, 0, True
        self.tool_offset, self.load, self.sensitivity = [0.0] * 6, [0.0] * 4, 3
        self.gripper_error, self.gripper_enabled, self.gripper_target = 0, False, 0.0
        self.silent = self.unplugged = False
        self.detects_self_collision, self.tool_model, self.tool_model_sizes = True, 0, [0.0] * 6
        self.reduced, self.reduced_speed = False, _FASTEST
        self.moves: deque[Move] = deque()
        self._imagined: Floats | None = None
        """In simulation mode, the joint angles that are reported while the arm itself stands still."""
        self._world = world
        self._solver = Solver(world.model, world.data.qpos)
        self._settling = 0

    @property
    def joints(self) -> list[float]:
        return list(self._world.data.qpos[:ARM_JOINTS] if self._imagined is None else self._imagined)

    @property
    def pose(self) -> list[float]:
        tool = self._solver.tool_pose(self._positions(self.joints)) @ self._site_to_tool()
        return [*(1000 * tool[:3, 3]), *Rotation.from_matrix(tool[:3, :3]).as_euler("xyz")]

    @property
    def finger_gap(self) -> float:
        return float(sum(self._world.data.joint(f"{side}_finger").qpos[0] for side in ("left", "right")))

    @property
    def ready(self) -> bool:
        return self.state < STOPPED

    @property
    def simulating(self) -> bool:
        return self._imagined is not None

    @property
    def has_feedback(self) -> bool:
        return self.firmware >= (2, 0, 102)

    def inject(self, fault: ControllerFault) -> None:
        """`none` ends a silence, a disconnection or simulation mode; errors stay until they are cleared."""
        if fault in ("collision", "estop"):
            self.fail(_COLLISION if fault == "collision" else _EMERGENCY_STOP)
        elif fault == "gripper":
            self.gripper_error, self.gripper_enabled = _GRIPPER_OVERCURRENT, False
        elif fault == "mode":
            # As another program would: it sets the mode, and then state 0.
            self.mode = _SERVO_MODE
            self.halt(IDLE if self.ready else self.state)
        elif fault == "simulation":
            self.simulate(True)
        else:
            self.simulate(False)
            self.silent, self.unplugged = fault == "silence", fault == "disconnect"

    def simulate(self, on: bool) -> None:
        if on != self.simulating:
            self.halt(IDLE if self.state == MOVING else self.state)
            self._imagined = np.array(self.joints) if on else None

    def reconfigure(self) -> None:
        """The manual's "system reset", which follows a change of a critical setting. It hides a stop."""
        self.halt(STOPPED if self.error else RECONFIGURED)

    def fail(self, error: int) -> None:
        self.error, self.enabled = error, self.enabled and error != _EMERGENCY_STOP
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
        speed = max(_SLOWEST, min(speed, self.reduced_speed if self.reduced else _FASTEST))
        length, angle = _separation(
            self._solver.tool_pose(self._positions(start)) @ self._site_to_tool(), _matrix(pose)
        )
        progress = line.progress(length, angle, speed, max(_SLOWEST, acceleration))
        knots, known = np.linspace(0, 1, len(waypoints) + 1), np.array([start, *waypoints])
        path = np.column_stack([np.interp(progress, knots, angles) for angles in known.T])
        self.moves.append(Move(waypoints[-1], deque(path)))
        self.state = PAUSED if self.state == PAUSED else MOVING

    def waypoints_to(self, pose: Sequence[float], joints: Sequence[float] = ()) -> list[Floats] | None:
        """Joint angles, evenly along a straight line from `joints` or the queue's end. None if it fails."""
        if not (np.isfinite([*pose, *joints]).all() and np.abs(pose).max() < 2000):
            return None
        positions = self._positions(joints or self._queue_end())
        start, end = self._solver.tool_pose(positions), _matrix(pose) @ np.linalg.inv(self._site_to_tool())
        length, angle = _separation(start, end)
        count = 2 + int(max(length, angle * line.MILLIMETRES_A_RADIAN) / _IK_SPACING)
        shares = np.linspace(0, 1, count + 1)[1:]
        turn = Rotation.from_matrix(np.array([start[:3, :3], end[:3, :3]]))
        poses = np.tile(np.eye(4), (count, 1, 1))
        poses[:, :3, :3] = Slerp([0, 1], turn)(shares).as_matrix()
        poses[:, :3, 3] = start[:3, 3] + shares[:, None] * (end - start)[:3, 3]
        try:
            return self._solver.follow(positions, poses)
        except ExecutionError:
            return None

    def tick(self) -> None:
        data = self._world.data
        if self.state == MOVING:
            self._advance()
        if self.gripper_enabled:
            motor, step = data.actuator("gripper"), _FINGER_SPEED * TICK / 2
            motor.ctrl += np.clip(np.clip(self.gripper_target, 0, MAX_GAP) / 2 - motor.ctrl, -step, step)
        self._world.tick()

    def _advance(self) -> None:
        data, remaining = self._world.data, self.moves[0].remaining
        if remaining and self.simulating:
            self._imagined = remaining.popleft()
        elif remaining:
            data.ctrl[:ARM_JOINTS], self._settling = remaining.popleft(), _SETTLING_TICKS
        elif np.abs(data.qvel[:ARM_JOINTS]).max() < _AT_REST or (self._settling <= 0):
            self.moves.popleft()
            self.state = MOVING if self.moves else IDLE
        self._settling -= 1
        lag = data.ctrl[:ARM_JOINTS] - data.qpos[:ARM_JOINTS] - _SERVO_LAG * data.qvel[:ARM_JOINTS]
        if self.sensitivity and np.abs(lag).max() > _BLOCKED_LAG:
            self.fail(_COLLISION)

    def _queue_end(self) -> list[float]:
        return list(self.moves[-1].end) if self.moves else self.joints

    def _positions(self, joints: Sequence[float]) -> Floats:
        """Of the whole model, with the arm at these angles."""
        positions = np.array(self._world.data.qpos)
        positions[:ARM_JOINTS] = joints
        return positions

    def _site_to_tool(self) -> Floats:
        return np.asarray(
            np.linalg.inv(_matrix([0, 0, 1000 * _TOOL_SITE, 0, 0, 0])) @ _matrix(self.tool_offset)
        )


def _separation(start: Floats, end: Floats) -> tuple[float, float]:
    """In millimetres and radians."""
    turn = Rotation.from_matrix(start[:3, :3].T @ end[:3, :3])
    return 1000 * math.dist(start[:3, 3], end[:3, 3]), float(turn.magnitude())


def _matrix(pose: Sequence[float]) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = (
        Rotation.from_euler("xyz", pose[3:]).as_matrix(),
        np.array(pose[:3]) / 1000,
    )
    return matrix
