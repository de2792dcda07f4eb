"""The simulator node: it stands in for the camera's driver, and for ros2_control with the arm's."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from std_srvs.srv import Trigger

from clamp_core.cell.settings import cell_config_from
from clamp_core.errors import InputError
from clamp_core.ros.gripper_actions import GRIPPER_ACTIONS
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_sim.build import Cell, cell_for, world_for
from clamp_sim.ros.camera import CameraPublishers, CameraStream
from clamp_sim.ros.choosing import chosen_task
from clamp_sim.ros.clock import SimClock
from clamp_sim.ros.physics import Physics
from clamp_sim.tasks import DEFAULT_TASK, SimTask

_CHECK_PERIOD = 0.5


class SimNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("sim")
        self.declare("task", DEFAULT_TASK, "What is on the table.")
        self.declare("scene", "", "A scene file, in place of the task.")
        self.declare("seed", 0, "Picks the layout.", (0, 2**31))
        self.declare(
            "robot", "", "A bundled robot's name, or a robot file. Empty for the scene's or the cell's."
        )
        self.declare("config", "", "A cell's configuration file, for its robot.")
        self.declare("gripper_action_type", "GripperCommand", "GripperCommand or ParallelGripperCommand.")
        self.declare(
            "camera_period", 0.5, "Seconds between one frame's publication and the next.", (0.0, 60.0)
        )
        self.declare(
            "speed", 1.0, "Simulated seconds in a real one, at most, while the arm moves.", (0.01, 1000.0)
        )
        self._camera_publishers = CameraPublishers(self)
        self._sim_clock = SimClock(self)
        self._physics_thread = ThreadPoolExecutor(1)
        self._camera_thread = ThreadPoolExecutor(1)
        self._ending = threading.Event()
        self._loops: list[Future[None]] = []
        self._mirror: Cell | None = None
        self._physics: Physics | None = None
        self.create_timer(_CHECK_PERIOD, self._check_loops, clock=self.wall_clock)
        self.create_service(Trigger, "sim/score", self._score)

    def set_up(self) -> None:
        gripper_action_type = self._gripper_action_type()
        self._task = task = self._load_task()
        self._mirror = self._camera_thread.submit(cell_for, task, self.setting("seed")).result()
        self._physics = Physics(
            self, self._sim_clock, world_for(task), gripper_action_type, self.setting("speed")
        )
        parts = (self._camera_publishers, self._mirror, self._physics, self.setting("camera_period"))
        camera = self._camera_thread.submit(CameraStream, *parts).result()
        self._ending.clear()
        self._loops = [
            self._physics_thread.submit(self._repeat, self._physics.step),
            self._camera_thread.submit(self._repeat, camera.step),
        ]

    def tear_down(self) -> None:
        self._ending.set()
        while self._loops:
            self._loops.pop().result()
        if self._physics:
            self._physics.close()
        if self._mirror:
            self._camera_thread.submit(self._mirror.camera.view.close).result()
        self._physics = self._mirror = None

    def _load_task(self) -> SimTask:
        setting = self.setting
        cell = cell_config_from(setting("config"))
        return chosen_task(setting("task"), setting("scene"), setting("seed"), setting("robot"), cell)

    def _gripper_action_type(self) -> Any:
        wanted = self.setting("gripper_action_type")
        for name, action_type in GRIPPER_ACTIONS.items():
            if name.lower() == wanted.lower():
                return action_type
        raise InputError(f"gripper_action_type must be {' or '.join(GRIPPER_ACTIONS)}, not '{wanted}'.")

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._ending.is_set():
            step()

    def _check_loops(self) -> None:
        """An error on either thread ends the node, which must not seem to go on."""
        for loop in self._loops:
            if loop.done():
                self._ending.set()
                loop.result()

    def _score(self, _: Any, response: Any) -> Any:
        """Whether a bundled task's goal is true, and every true relation. A scene's goal is not read here."""
        if not (self.jobs.accepting and self._physics) or self._physics.is_busy:
            response.message = "The simulator is not active, or the arm is moving."
            return response
        truth = self._physics.truth()
        response.success = bool(self._task.goal) and set(self._task.goal) <= truth
        response.message = ", ".join(map(str, sorted(truth)))
        return response


def main() -> None:
    run_node(SimNode)
