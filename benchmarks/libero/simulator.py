"""LIBERO as a program of its own. It runs under LIBERO's Python, 3.8 or later, and imports nothing of CLAMP.

It serves two connections. The robot's has only a camera and an arm.
The referee's has the tasks and the truth.
"""

from __future__ import annotations

import sys
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

import numpy as np
from libero.libero import benchmark
from libero.libero.envs import OffScreenRenderEnv
from robosuite.utils import camera_utils

_CAMERA = "agentview"
_BASE = "robot0_base"
# Things start above where they come to rest.
_SETTLING_STEPS = 10
_HOLD_STILL_AND_OPEN = [0] * 7 + [-1]
# Metres.
_MOVED = 0.03
_LIFTED = 0.01


class Referee:
    """Sets each episode up, and keeps the benchmark's verdict."""

    def __init__(self) -> None:
        self.env: Any = None
        self._task: tuple[str, int] | None = None
        self._steps = 0
        self._success_step: int | None = None
        self._starts: dict[str, Any] = {}
        self._lifted: set[str] = set()

    def suites(self) -> list[str]:
        return list(benchmark.get_benchmark_dict())

    def state_counts(self, suite: str) -> list[int]:
        """For each task."""
        tasks = benchmark.get_benchmark_dict()[suite]()
        return [len(tasks.get_task_init_states(task)) for task in range(tasks.n_tasks)]

    def begin(self, suite: str, task: int, state: int, longest_step: float) -> str:
        """Returns the instruction. An action of 1 moves a joint's target by `longest_step` radians."""
        tasks = benchmark.get_benchmark_dict()[suite]()
        if self._task != (suite, task):
            self._build(tasks.get_task_bddl_file_path(task))
            self._task = suite, task
        self.env.robots[0].controller_config.update(output_max=longest_step, output_min=-longest_step)
        # A reset places the furniture, which no initial state holds.
        self.env.seed(state)
        self.env.reset()
        self.env.robots[0].gripper.current_action = np.zeros(1)
        self.env.set_init_state(tasks.get_task_init_states(task)[state])
        for _ in range(_SETTLING_STEPS):
            self.env.step(_HOLD_STILL_AND_OPEN)
        self._steps = 0
        self._success_step = None
        self._starts = self._positions()
        self._lifted = set()
        # The task's own `language` is made from its file's name, which LIBERO-PRO leaves as it was.
        return str(self.env.language_instruction)

    def verdict(self) -> dict[str, Any]:
        goal = self.env.env.parsed_problem["goal_state"]
        to_move = {name for _, name, *_ in goal}
        now = self._positions()
        moved = {name for name, start in self._starts.items() if np.linalg.norm(now[name] - start) > _MOVED}
        return {
            "steps": self._steps,
            "success_step": self._success_step,
            "wrongly_moved": sorted(moved - to_move),
            "wrongly_lifted": sorted((moved & self._lifted) - to_move),
            "has_lifted": bool(self._lifted & to_move),
        }

    def _note_step(self, is_done: bool) -> None:
        self._steps += 1
        if is_done and self._success_step is None:
            self._success_step = self._steps
        for name, position in self._positions().items():
            if position[2] > self._starts[name][2] + _LIFTED:
                self._lifted.add(name)

    def _positions(self) -> dict[str, Any]:
        world = self.env.env
        return {name: world.sim.data.body_xpos[world.obj_body_id[name]].copy() for name in world.objects_dict}

    def _build(self, task_file: str) -> None:
        if self.env:
            self.env.close()
        self.env = OffScreenRenderEnv(
            bddl_file_name=task_file,
            controller="JOINT_POSITION",
            use_camera_obs=False,
            hard_reset=False,
            ignore_done=True,
        )


class Robot:
    """All that CLAMP gets."""

    def __init__(self, referee: Referee) -> None:
        self._referee = referee

    def state(self) -> dict[str, Any]:
        robot = self._referee.env.robots[0]
        data = self._referee.env.sim.data
        left, right = data.qpos[robot._ref_gripper_joint_pos_indexes]
        return {
            "joints": data.qpos[robot._ref_joint_pos_indexes].tolist(),
            "velocities": data.qvel[robot._ref_joint_vel_indexes].tolist(),
            "gap": float(left - right),
        }

    def step(self, action: list[float]) -> dict[str, Any]:
        _, _, is_done, _ = self._referee.env.step(action)
        self._referee._note_step(is_done)
        return self.state()

    def picture(self, width: int, height: int) -> dict[str, Any]:
        """Arrays go as bytes and lists, since the two programs' NumPy may differ."""
        sim = self._referee.env.sim
        color, depth = sim.render(camera_name=_CAMERA, width=width, height=height, depth=True)
        base = np.eye(4)
        base[:3, :3] = sim.data.get_body_xmat(_BASE)
        base[:3, 3] = sim.data.get_body_xpos(_BASE)
        pose = np.linalg.inv(base) @ camera_utils.get_camera_extrinsic_matrix(sim, _CAMERA)
        # OpenGL gives the bottom row first.
        return {
            "color": color[::-1].tobytes(),
            "depth": camera_utils.get_real_depth_map(sim, depth)[::-1].astype(np.float32).tobytes(),
            "lens": camera_utils.get_camera_intrinsic_matrix(sim, _CAMERA, height, width).tolist(),
            "pose": pose.tolist(),
        }


def serve(services: dict[Connection, Referee | Robot]) -> None:
    """Answers calls until a connection closes."""
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            for connection in wait(list(services)):
                method, arguments = connection.recv()
                connection.send(getattr(services[connection], method)(*arguments))


if __name__ == "__main__":
    to_referee, to_robot = (Connection(int(descriptor)) for descriptor in sys.argv[1:])
    referee = Referee()
    serve({to_referee: referee, to_robot: Robot(referee)})
