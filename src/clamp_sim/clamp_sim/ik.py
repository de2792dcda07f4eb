"""Joint angles for a path of the tool."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import ExecutionError
from clamp_sim.world import ARM_JOINTS, TICK

_TOLERANCE = 0.002
_ITERATIONS = 10


class Solver:
    def __init__(self, model: Any, posture: Floats) -> None:
        import mink

        self._mink = mink
        self._configuration = mink.Configuration(model)
        self._tool = mink.FrameTask("tool", "site", position_cost=1.0, orientation_cost=0.5, lm_damping=1e-3)
        # Of the seven joints one is spare; holding the two that roll the arm keeps the elbow up.
        stiffness = np.full(model.nv, 1e-3)
        stiffness[[2, 4]] = 0.05
        self._posture = mink.PostureTask(model, cost=stiffness)
        self._posture.set_target(posture.copy())
        self._limits = [mink.ConfigurationLimit(model)]

    def tool_pose(self, positions: Floats) -> Floats:
        """The 4x4 pose of the fingertips, when the model's joints have these positions."""
        self._configuration.update(positions)
        return np.asarray(self._configuration.get_transform_frame_to_world("tool", "site").as_matrix())

    def follow(self, start: Floats, poses: Iterable[Floats]) -> list[Floats]:
        """The arm's joint angles for each of some 4x4 poses that lie close to one another.

        `start` has the positions of all the model's joints. Raises `ExecutionError` for a pose out of reach.
        """
        self._configuration.update(start)
        joints = []
        for pose in poses:
            self._converge_on(pose)
            joints.append(self._configuration.q[:ARM_JOINTS].copy())
        return joints

    def _converge_on(self, pose: Floats) -> None:
        configuration = self._configuration
        tasks = [self._tool, self._posture]
        self._tool.set_target(self._mink.SE3.from_matrix(pose))
        for _ in range(_ITERATIONS):
            velocity = self._mink.solve_ik(
                configuration, tasks, TICK, "daqp", damping=1e-6, limits=self._limits
            )
            configuration.integrate_inplace(velocity, TICK)
            if np.linalg.norm(self._tool.compute_error(configuration)) < _TOLERANCE:
                return
        x, y, z = pose[:3, 3]
        raise ExecutionError(f"({x:.2f}, {y:.2f}, {z:.2f}) is out of the arm's reach")
