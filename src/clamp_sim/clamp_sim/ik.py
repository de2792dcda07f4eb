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
        self._configuration.update(positions)
        return np.asarray(self._configuration.get_transform_frame_to_world("tool", "site").as_matrix())

    def follow(self, start: Floats, poses: Iterable[Floats]) -> list[Floats]:
        """For 4x4 poses close to one another, from the model's positions `start`."""
        mink, configuration = self._mink, self._configuration
        configuration.update(start)
        joints = []
        for pose in poses:
            self._tool.set_target(mink.SE3.from_matrix(pose))
            for _ in range(_ITERATIONS):
                tasks = [self._tool, self._posture]
                velocity = mink.solve_ik(
                    configuration, tasks, TICK, "daqp", damping=1e-6, limits=self._limits
                )
                configuration.integrate_inplace(velocity, TICK)
                if np.linalg.norm(self._tool.compute_error(configuration)) < _TOLERANCE:
                    break
            else:
                x, y, z = pose[:3, 3]
                raise ExecutionError(f"({x:.2f}, {y:.2f}, {z:.2f}) is out of the arm's reach")
            joints.append(configuration.q[:ARM_JOINTS].copy())
        return joints
