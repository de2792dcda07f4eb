"""The simulated xArm7. It only sets motor targets; whatever it carries is held by contact."""

import math

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.errors import ExecutionError
from clamp_core.protocols import ToolPose
from clamp_sim.world import ARM_JOINTS, TICK, World

MAX_GAP = 0.085
_FINGER_SPEED = 0.12
_TURN_SPEED = 1.5
_IK_TOLERANCE = 0.002
_ARRIVAL_TOLERANCE = 0.008
_LAG_WHEN_BLOCKED = 0.03
# The servos trail their targets by kv / kp seconds.
_SERVO_LAG = 0.1


class SimArm:
    def __init__(self, world: World) -> None:
        import mink

        self._world = world
        self._mink = mink
        self._configuration = mink.Configuration(world.model)
        self._tool = mink.FrameTask("tool", "site", position_cost=1.0, orientation_cost=0.5, lm_damping=1e-3)
        # Of the seven joints one is spare; holding the two that roll the arm keeps the elbow up.
        stiffness = np.full(world.model.nv, 1e-3)
        stiffness[[2, 4]] = 0.05
        self._posture = mink.PostureTask(world.model, cost=stiffness)
        self._posture.set_target(world.data.qpos.copy())
        self._limits = [mink.ConfigurationLimit(world.model)]
        self._stopped = False

    def pose(self) -> ToolPose:
        site = self._world.data.site("tool")
        closing = site.xmat.reshape(3, 3)[:, 1]
        return ToolPose(vector3(site.xpos), math.atan2(closing[1], closing[0]))

    def move(self, target: ToolPose, speed: float) -> None:
        self._stopped = False
        data = self._world.data
        path = self._path(target, speed)
        for joints, point in zip(self._joint_path(path), path[:, :3], strict=True):
            data.ctrl[:ARM_JOINTS] = joints
            self._tick()
            self._require_near(point, _LAG_WHEN_BLOCKED + 2 * speed * _SERVO_LAG)
        for _ in range(round(1 / TICK)):
            if np.abs(data.qvel[:ARM_JOINTS]).max() < 0.005:
                break
            self._tick()
        self._require_near(path[-1, :3], _ARRIVAL_TOLERANCE)

    def grip(self, width: float) -> None:
        self._stopped = False
        start, end = self.finger_gap(), float(np.clip(width, 0, MAX_GAP))
        for gap in np.linspace(start, end, 2 + int(abs(end - start) / _FINGER_SPEED / TICK)):
            self._world.data.actuator("gripper").ctrl = gap / 2
            self._tick()
        self._world.wait(0.2)

    def finger_gap(self) -> float:
        return float(sum(self._world.data.joint(f"{side}_finger").qpos[0] for side in ("left", "right")))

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
            raise ExecutionError("something blocked the arm")

    def _path(self, target: ToolPose, speed: float) -> Floats:
        """x, y, z and yaw at each tick, easing in and out."""
        now = self.pose()
        # The fingers are alike, so of the two ways round take the one that leaves the wrist mid-range.
        yaw = target.yaw % math.pi - math.pi
        start = np.array([*now.position, (now.yaw + 1.5 * math.pi) % (2 * math.pi) - 1.5 * math.pi])
        travel = np.array([*target.position, yaw]) - start
        seconds = math.pi / 2 * max(float(np.linalg.norm(travel[:3])) / speed, abs(travel[3]) / _TURN_SPEED)
        progress = (1 - np.cos(np.linspace(0, math.pi, 3 + int(seconds / TICK)))) / 2
        return np.asarray(start + progress[:, None] * travel)

    def _joint_path(self, path: Floats) -> list[Floats]:
        """Solved in full before anything moves, so an unreachable target moves nothing."""
        mink, configuration = self._mink, self._configuration
        configuration.update(self._world.data.qpos)
        joints = []
        for x, y, z, yaw in path:
            cos, sin = math.cos(yaw), math.sin(yaw)
            down = mink.SO3.from_matrix(np.array([[-sin, cos, 0], [cos, sin, 0], [0, 0, -1]]))
            self._tool.set_target(mink.SE3.from_rotation_and_translation(down, np.array([x, y, z])))
            for _ in range(10):
                tasks = [self._tool, self._posture]
                velocity = mink.solve_ik(
                    configuration, tasks, TICK, "daqp", damping=1e-6, limits=self._limits
                )
                configuration.integrate_inplace(velocity, TICK)
                if np.linalg.norm(self._tool.compute_error(configuration)) < _IK_TOLERANCE:
                    break
            else:
                raise ExecutionError(f"({x:.2f}, {y:.2f}, {z:.2f}) is out of the arm's reach")
            joints.append(configuration.q[:ARM_JOINTS].copy())
        return joints
