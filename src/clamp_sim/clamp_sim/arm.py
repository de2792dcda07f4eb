"""The simulated xArm7. It only sets motor targets; whatever it carries is held by contact."""

import math

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose, wrap_yaw
from clamp_sim.ik import Solver
from clamp_sim.world import ARM_JOINTS, SERVO_LAG, TICK, World

MAX_GAP = 0.085
FINGER_SPEED = 0.12
AT_REST = 0.005
"""A joint that turns more slowly than this, in radians a second, has stopped."""

_TURN_SPEED = 1.5
_ARRIVAL_TOLERANCE = 0.008
_LAG_WHEN_BLOCKED = 0.03
_LONGEST_SETTLING = 1.0
_GRIP_SETTLING = 0.2


class SimArm:
    """An `Arm`. A move that is out of reach, blocked or stopped raises `ExecutionError`."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._solver = Solver(world.model, world.data.qpos)
        self._stopped = False
        self.times_blocked = 0
        """How often a real arm would have halted for a collision."""

    def pose(self) -> ToolPose:
        site = self._world.data.site("tool")
        closing = site.xmat.reshape(3, 3)[:, 1]
        return ToolPose(vector3(site.xpos), math.atan2(closing[1], closing[0]))

    def move(self, target: ToolPose, speed: float) -> None:
        self._stopped = False
        data = self._world.data
        path = self._path(target, speed)
        # Solved in full before anything moves, so an unreachable target moves nothing.
        solution = self._solver.follow(data.qpos, [_pointing_down(*point) for point in path])
        for joints, point in zip(solution, path[:, :3], strict=True):
            data.ctrl[:ARM_JOINTS] = joints
            self._tick()
            self._require_near(point, _LAG_WHEN_BLOCKED + 2 * speed * SERVO_LAG)
        for _ in range(round(_LONGEST_SETTLING / TICK)):
            if np.abs(data.qvel[:ARM_JOINTS]).max() < AT_REST:
                break
            self._tick()
        self._require_near(path[-1, :3], _ARRIVAL_TOLERANCE)

    def grip(self, width: float) -> None:
        self._stopped = False
        start = self.finger_gap()
        end = float(np.clip(width, 0, MAX_GAP))
        seconds = abs(end - start) / FINGER_SPEED
        for gap in np.linspace(start, end, 2 + int(seconds / TICK)):
            self._world.data.actuator("gripper").ctrl = gap / 2
            self._tick()
        self._world.wait(_GRIP_SETTLING)

    def finger_gap(self) -> float:
        return self._world.finger_gap()

    def stop(self) -> None:
        self._stopped = True
        self._world.data.ctrl[:ARM_JOINTS] = self._world.data.qpos[:ARM_JOINTS]

    def _tick(self) -> None:
        self._world.tick()
        if self._stopped:
            raise ExecutionError("the arm was stopped")

    def _require_near(self, point: Floats, tolerance: float) -> None:
        if math.dist(self.pose().position, point) > tolerance:
            self.stop()
            self.times_blocked += 1
            raise ExecutionError("something blocked the arm")

    def _path(self, target: ToolPose, speed: float) -> Floats:
        """x, y, z and yaw at each tick, easing in and out."""
        now = self.pose()
        start = np.array([*now.position, wrap_yaw(now.yaw)])
        travel = np.array([*target.position, wrap_yaw(target.yaw)]) - start
        at_full_speed = max(float(np.linalg.norm(travel[:3])) / speed, abs(travel[3]) / _TURN_SPEED)
        # Along a half cosine, the peak speed is pi / 2 times the mean.
        seconds = math.pi / 2 * at_full_speed
        progress = (1 - np.cos(np.linspace(0, math.pi, 3 + int(seconds / TICK)))) / 2
        return np.asarray(start + progress[:, None] * travel)


def _pointing_down(x: float, y: float, z: float, yaw: float) -> Floats:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[-sin, cos, 0, x], [cos, sin, 0, y], [0, 0, -1, z], [0, 0, 0, 1]])
