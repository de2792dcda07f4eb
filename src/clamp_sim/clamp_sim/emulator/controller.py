"""What the controller does: its states, its queue of moves, its gripper, and its faults."""

import threading
from collections import deque
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from clamp_core.arrays import Floats
from clamp_core.errors import ExecutionError
from clamp_sim.arm import MAX_GAP
from clamp_sim.ik import Solver
from clamp_sim.world import ARM_JOINTS, TICK, World

Fault = Literal["collision", "estop", "disconnect", "silence", "gripper", "mode", "none"]

MOVING, IDLE, PAUSED, STOPPED, RECONFIGURED = 1, 2, 3, 4, 5
PULSES_OPEN = 850

_EMERGENCY_STOP, _KINEMATICS, _COLLISION = 1, 21, 31
_GRIPPER_OVERCURRENT = 11
_SERVO_MODE = 1
_TOOL_SITE = 0.172
_TURN_SPEED = 1.5
_FINGER_SPEED = 0.12
_AT_REST = 0.005
_BLOCKED_LAG = 0.15
_SERVO_LAG = 0.1
_SETTLING_TICKS = 50


class Controller:
    """Poses are x, y, z in millimetres and roll, pitch, yaw, as on the wire. Hold `lock` to use it."""

    def __init__(self, world: World) -> None:
        self.lock = threading.RLock()
        self.state, self.mode, self.error, self.warning, self.enabled = IDLE, 0, 0, 0, True
        self.tool_offset, self.load, self.sensitivity = [0.0] * 6, [0.0] * 4, 3
        self.gripper_error, self.gripper_enabled, self.gripper_target = 0, False, 0.0
        self.silent = self.unplugged = False
        self.moves: deque[deque[Floats]] = deque()
        self._world = world
        self._solver = Solver(world.model, world.data.qpos)
        self._settling = 0

    @property
    def joints(self) -> list[float]:
        return list(self._world.data.qpos[:ARM_JOINTS])

    @property
    def pose(self) -> list[float]:
        site, tool = self._world.data.site("tool"), np.eye(4)
        tool[:3, :3], tool[:3, 3] = site.xmat.reshape(3, 3), site.xpos
        tool = tool @ self._site_to_tool()
        return [*(1000 * tool[:3, 3]), *Rotation.from_matrix(tool[:3, :3]).as_euler("xyz")]

    @property
    def finger_gap(self) -> float:
        return float(sum(self._world.data.joint(f"{side}_finger").qpos[0] for side in ("left", "right")))

    @property
    def ready(self) -> bool:
        return self.state < STOPPED

    def inject(self, fault: Fault) -> None:
        """`none` ends a silence or a disconnection; errors stay until they are cleared."""
        if fault in ("collision", "estop"):
            self.fail(_COLLISION if fault == "collision" else _EMERGENCY_STOP)
        elif fault == "gripper":
            self.gripper_error, self.gripper_enabled = _GRIPPER_OVERCURRENT, False
        elif fault == "mode":
            self.mode = _SERVO_MODE
        else:
            self.silent, self.unplugged = fault == "silence", fault == "disconnect"

    def fail(self, error: int) -> None:
        self.error, self.enabled = error, self.enabled and error != _EMERGENCY_STOP
        self.halt(STOPPED)

    def halt(self, state: int) -> None:
        if self.state == MOVING:
            self._world.data.ctrl[:ARM_JOINTS] = self.joints
        self.state = state
        self.moves.clear()

    def set_state(self, state: int) -> None:
        if state >= STOPPED:
            self.halt(STOPPED)
        elif state == PAUSED and self.ready:
            self.state = PAUSED
        elif state == 0 and self.enabled and not self.error:
            self.state = MOVING if self.moves else IDLE

    def move_line(self, pose: Sequence[float], speed: float) -> None:
        if not self.ready or self.mode:
            return
        if (path := self.path_to(pose, speed)) is None:
            self.fail(_KINEMATICS)
            return
        self.moves.append(deque(path))
        self.state = PAUSED if self.state == PAUSED else MOVING

    def path_to(self, pose: Sequence[float], speed: float) -> list[Floats] | None:
        """Joint angles for each tick of a straight line from the end of the queue; None if it has none."""
        if not (np.isfinite([*pose, speed]).all() and speed > 0 and np.abs(pose).max() < 2000):
            return None
        positions = self._world.data.qpos.copy()
        positions[:ARM_JOINTS] = (
            self.moves[-1][-1] if self.moves and self.moves[-1] else positions[:ARM_JOINTS]
        )
        start, end = self._solver.tool_pose(positions), _matrix(pose) @ np.linalg.inv(self._site_to_tool())
        turn = Rotation.from_matrix(np.array([start[:3, :3], end[:3, :3]]))
        length, angle = np.linalg.norm(end[:3, 3] - start[:3, 3]), (turn[1] * turn[0].inv()).magnitude()
        seconds = np.pi / 2 * max(1000 * float(length) / max(speed, 1), float(angle) / _TURN_SPEED)
        progress = (1 - np.cos(np.linspace(0, np.pi, 3 + int(seconds / TICK)))) / 2
        poses = np.tile(np.eye(4), (len(progress), 1, 1))
        poses[:, :3, :3] = Slerp([0, 1], turn)(progress).as_matrix()
        poses[:, :3, 3] = start[:3, 3] + progress[:, None] * (end - start)[:3, 3]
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
        data = self._world.data
        if self.moves[0]:
            data.ctrl[:ARM_JOINTS], self._settling = self.moves[0].popleft(), _SETTLING_TICKS
        elif np.abs(data.qvel[:ARM_JOINTS]).max() < _AT_REST or (self._settling <= 0):
            self.moves.popleft()
            self.state = MOVING if self.moves else IDLE
        self._settling -= 1
        lag = data.ctrl[:ARM_JOINTS] - data.qpos[:ARM_JOINTS] - _SERVO_LAG * data.qvel[:ARM_JOINTS]
        if self.sensitivity and np.abs(lag).max() > _BLOCKED_LAG:
            self.fail(_COLLISION)

    def _site_to_tool(self) -> Floats:
        return np.asarray(
            np.linalg.inv(_matrix([0, 0, 1000 * _TOOL_SITE, 0, 0, 0])) @ _matrix(self.tool_offset)
        )


def _matrix(pose: Sequence[float]) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = (
        Rotation.from_euler("xyz", pose[3:]).as_matrix(),
        np.array(pose[:3]) / 1000,
    )
    return matrix
