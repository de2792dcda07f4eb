"""How long the simulated arm stands still, with real perception and the models loaded."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.waits.floor import FLOOR, floor_seconds
from benchmarks.waits.rows import Row
from clamp_bringup.client import Client
from clamp_bringup.ros.simulated_cell import simulated_cell
from clamp_bringup.ros.stack import Stack
from clamp_bringup.sim_run.simulation import cell_config
from clamp_core.cell.settings import CellConfig
from clamp_core.config import Models
from clamp_core.protocols import Planner
from clamp_core.robot.arm import Watch
from clamp_core.robot.trajectory import Trajectory
from clamp_executor.build import build_executor
from clamp_planner.build import build_planner
from clamp_sim.arm import SimArm
from clamp_sim.build import cell_for
from clamp_sim.onlooker import Onlooker
from clamp_sim.tasks import DEFAULT_TASK, task_named
from clamp_sim.world import World
from perception_bridge.build import build_perceiver
from perception_bridge.sources.steady import SteadyDepth

_WARM_UP_SEED = 699
_SEEDS = range(700, 705)
_LONG_TASK = "tower"
_START_TIMEOUT = 600


class TimedArm(SimArm):
    """Notes the real time between its moves. A move itself counts in simulated time, as on a real arm."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.pauses: list[float] = []
        """The seconds of rest before each move."""
        self.motion_seconds = 0.0
        self.still_since = time.perf_counter()

    def follow(self, trajectory: Trajectory, watch: Watch) -> None:
        self._timed(partial(super().follow, trajectory, watch))

    def grip(self, width: float) -> None:
        self._timed(partial(super().grip, width))

    def _timed(self, move: Callable[[], None]) -> None:
        self.pauses.append(time.perf_counter() - self.still_since)
        start = self._world.data.time
        try:
            move()
        finally:
            self.motion_seconds += self._world.data.time - start
            self.still_since = time.perf_counter()


def robot_rows(folder: Path) -> Iterator[Row]:
    planner = build_planner(Models(), for_scenes=True)
    config = CellConfig().with_records_in(folder / "records")
    for name in (DEFAULT_TASK, _LONG_TASK):
        _run_task(name, _WARM_UP_SEED, planner, config)
        arms, floors = [], []
        for seed in _SEEDS:
            arms.append(_run_task(name, seed, planner, config))
            floors.append(floor_seconds(len(task_named(name, seed).placements)))
        yield Row(f"First motion, `{name}`", "Python", [arm.pauses[0] for arm in arms], FLOOR, floors)
        idle = [sum(arm.pauses[1:]) for arm in arms]
        whole = [seconds + arm.motion_seconds for seconds, arm in zip(idle, arms, strict=True)]
        yield Row(f"Idle between moves, `{name}`", "Python", idle, "first motion to last", whole)
    yield _first_step_over_ros()


def _run_task(name: str, seed: int, planner: Planner, config: CellConfig) -> TimedArm:
    """With a new perceiver, to which the table is new."""
    task = task_named(name, seed)
    cell = cell_for(task, seed)
    arm = TimedArm(cell.world)
    config = cell_config(task, config)
    perceiver = build_perceiver(SteadyDepth(cell.camera), Models(), config.work_box)
    executor = build_executor(
        perceiver, planner, arm, config, onlooker=Onlooker(cell.world).vouches, record_notes={}
    )
    arm.still_since = time.perf_counter()
    result = executor.run(task.instruction)
    cell.camera.view.close()
    if result.status != "ok":
        raise SystemExit(f"The task {name} failed with the seed {seed}: {result.message}")
    return arm


def _first_step_over_ros() -> Row:
    """The simulator and the three nodes share this machine. It is the first task after they start."""
    seed = _SEEDS[0]
    task, parameters = simulated_cell(DEFAULT_TASK, "", seed, robot="", config="")
    acting = []

    def note(feedback: Any) -> None:
        if feedback.stage == "acting":
            acting.append(time.perf_counter())

    namespace = f"benchmark_{os.getpid()}"
    with Stack(namespace) as stack, Client(namespace) as client:
        for node in ("sim", "perception", "planner", "executor"):
            stack.start(node, parameters.get(node))
        client.wait_until_ready(timeout=_START_TIMEOUT)
        start = time.perf_counter()
        result = client.run_task(task.instruction, on_feedback=note)
    if result.error_code:
        raise SystemExit(f"The task failed over ROS: {result.error_msg}")
    floor = floor_seconds(len(task.placements))
    return Row(f"First motion, `{DEFAULT_TASK}`", "`executor/run_task`", [acting[0] - start], FLOOR, [floor])
