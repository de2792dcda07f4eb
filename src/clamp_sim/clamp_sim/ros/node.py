"""The simulator node: it stands in for the camera's driver and the arm's."""

import contextvars
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from clamp_msgs.action import Grip, MoveTool
from std_srvs.srv import Trigger

from clamp_core.errors import InputError
from clamp_core.interrupt import checkpoint
from clamp_core.robot.poses import ToolPose
from clamp_core.ros.geometry import values_of
from clamp_core.ros.jobs import Job
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_sim.arm import MAX_GAP
from clamp_sim.build import cell_for, load_task
from clamp_sim.ros.publishing import CellPublisher
from clamp_sim.tasks import DEFAULT_TASK
from clamp_sim.truth import true_relations
from clamp_sim.world import TICK

_SLOWEST = 0.01
_FASTEST = 1.0
_MAX_REACH = 2.0
_IDLE_STEP = 0.05


class SimNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("sim", max_waiting=1)
        self.declare("task", DEFAULT_TASK, "What is on the table.")
        self.declare("scene", "", "A scene file, in place of the task.")
        self.declare("seed", 0, "Picks the layout.", (0, 2**31))
        self.declare(
            "camera_period", 0.5, "Seconds between one frame's publication and the next.", (0.0, 60.0)
        )
        self.declare(
            "speed", 1.0, "Simulated seconds in a real one, at most, while the arm moves.", (0.01, 1000.0)
        )
        self._publisher = CellPublisher(self)
        # An OpenGL context belongs to one thread, so everything that touches the cell runs on this one.
        self._physics = ThreadPoolExecutor(1)
        self._idling: Future[None] | None = None
        self._built = False
        self._moving = False
        self._ticked = 0.0
        self.create_timer(_IDLE_STEP, self._idle, clock=self.wall_clock)
        self.jobs.serve_action(MoveTool, "arm/move", self._move)
        self.jobs.serve_action(Grip, "arm/grip", self._grip)
        self.create_service(Trigger, "arm/stop", self._stop)
        self.create_service(Trigger, "sim/score", self._score)

    def set_up(self) -> None:
        seed = self.setting("seed")
        scene_file = Path(self.setting("scene")) if self.setting("scene") else None
        self._task = load_task(self.setting("task"), scene_file, seed)
        self._cell = self._physics.submit(cell_for, self._task, seed).result()
        self._cell.world.on_tick.append(self._after_tick)
        self._publisher.forget_frame()
        self._built = True

    def tear_down(self) -> None:
        if self._built:
            self._physics.submit(self._cell.camera.view.close).result()
        self._built = False

    def _idle(self) -> None:
        """Physics goes on between commands."""
        if self._idling and self._idling.done():
            self._idling.result()
            self._idling = None
        if self.jobs.accepting and not self._idling and not self.jobs.running:
            self._idling = self._physics.submit(self._cell.world.wait, _IDLE_STEP)

    def _after_tick(self) -> None:
        self._publisher.publish_what_is_due(self._cell, self.setting("camera_period"))
        if self._moving:
            due = self._ticked + TICK / self.setting("speed")
            time.sleep(max(0, due - time.monotonic()))
        self._ticked = time.monotonic()
        checkpoint()

    def _move(self, goal: Any, result: Any, _: Job) -> None:
        target = ToolPose(values_of(goal.position), goal.yaw)
        is_near = math.hypot(*target.position) < _MAX_REACH
        if not (is_near and math.isfinite(goal.yaw) and _SLOWEST <= goal.speed <= _FASTEST):
            raise InputError(
                f"A move needs a position in metres, a finite yaw, and a speed from {_SLOWEST} to {_FASTEST}."
            )
        self._command(lambda: self._cell.arm.move(target, goal.speed), result)

    def _grip(self, goal: Any, result: Any, _: Job) -> None:
        if not 0 <= goal.width <= MAX_GAP:
            raise InputError(f"The gripper opens from 0 to {MAX_GAP} m, not {goal.width}.")
        self._command(lambda: self._cell.arm.grip(goal.width), result)

    def _command(self, act: Callable[[], None], result: Any) -> None:
        def run() -> None:
            self._moving = True
            try:
                checkpoint()
                act()
            except BaseException:
                self._cell.arm.stop()
                raise
            finally:
                self._moving = False
                result.state = self._publisher.tool_state(self._cell)

        with self.jobs.turn():
            # The context carries the job's cancellation to the physics thread.
            self._physics.submit(contextvars.copy_context().run, run).result()

    def _stop(self, _: Any, response: Any) -> Any:
        self.jobs.cancel_all("The arm was stopped.")
        response.success = True
        return response

    def _score(self, _: Any, response: Any) -> Any:
        """Whether a bundled task's goal is true, and every true relation. A scene's goal is not read here."""
        if not self.jobs.accepting or self.jobs.running:
            response.message = "The simulator is not active, or the arm is moving."
            return response
        truth = self._physics.submit(true_relations, self._cell.world).result()
        response.success = bool(self._task.goal) and set(self._task.goal) <= truth
        response.message = ", ".join(map(str, sorted(truth)))
        return response


def main() -> None:
    run_node(SimNode)
