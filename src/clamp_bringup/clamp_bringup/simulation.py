"""Runs a task in the simulator, and scores it by the simulator's truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PIL import Image

from clamp_core.config import NO_MODEL, Models, Workspace
from clamp_core.errors import RefusalError
from clamp_core.files import read_source
from clamp_core.plan import Source
from clamp_core.scene import TABLE, Relation, Scene
from clamp_executor.build import build_executor
from clamp_executor.loop import TaskResult
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.domain import read_domain
from clamp_planner.pddl.problem import read_goal
from clamp_planner.task.binding import read_binding
from clamp_planner.task.from_scene import BoundScene
from clamp_planner.validate import World as Semantics
from clamp_sim.build import Cell
from clamp_sim.tasks import SimTask
from clamp_sim.truth import true_center, true_relations
from perception_bridge.build import build_perceiver
from perception_bridge.perceiver import CameraPerceiver

_SAME_PLACE = 0.05


@dataclass(frozen=True)
class SimulatedRun:
    result: TaskResult
    goal_met: bool
    overlay: Image.Image | None
    """Of the first look."""


def run_in_simulator(
    cell: Cell, task: SimTask, instruction: str, models: Models, fast: bool, rules: Source | None = None
) -> SimulatedRun:
    """With no instruction the task's own is used, and the run is scored against the task's own goal.

    `fast` takes masks and names from the simulator's truth and loads no model.
    """
    if fast:
        models = replace(models, planner=NO_MODEL, reader=NO_MODEL)
    workspace = Workspace()
    onlooker = _Onlooker(
        build_perceiver(cell.camera, models, workspace, cell.fast_detector if fast else None), cell
    )
    executor = build_executor(onlooker, build_planner(models), cell.arm, workspace)
    result = (
        executor.run(instruction, onlooker.formal(task.goal), rules=rules)
        if fast and not instruction
        else executor.run(instruction or task.instruction, rules=rules)
    )
    cell.world.wait(0.5)
    truth = true_relations(cell.world)
    own_task = not instruction or instruction.lower().rstrip(". ") == task.instruction
    goal_met = set(task.goal) <= truth if own_task else onlooker.holds(result.goal, truth)
    return SimulatedRun(result, goal_met, onlooker.overlay)


class _Onlooker:
    """Passes scenes through unchanged, noting which simulated body each entity is."""

    def __init__(self, perceiver: CameraPerceiver, cell: Cell) -> None:
        self._perceiver = perceiver
        self._world = cell.world
        self._names = {TABLE: TABLE, "": ""}
        self._first = Scene((), ())
        self.overlay: Image.Image | None = None

    def perceive(self, phrases: Sequence[str] = ()) -> Scene:
        scene = self._perceiver.perceive(phrases)
        if self.overlay is None:
            self._first, self.overlay = scene, self._perceiver.overlay()
            for body in self._world.things:
                distances = {
                    e.name: math.dist(e.position, true_center(self._world, body)) for e in scene.entities
                }
                if distances and min(distances.values()) < _SAME_PLACE:
                    self._names[body] = min(distances, key=distances.__getitem__)
        return scene

    def formal(self, goal: Sequence[Relation]) -> str:
        """A goal over bodies, as a formula over the entities that a look finds."""
        self.perceive()
        if unseen := {name for r in goal for name in (r.subject, r.target)} - self._names.keys():
            raise RefusalError(f"The camera does not show {', '.join(sorted(unseen))}.")
        return " ".join(f"({r.kind} {self._names[r.subject]} {self._names[r.target]})" for r in goal)

    def holds(self, goal: Sequence[str], truth: set[Relation]) -> bool:
        if not goal:
            return False
        names = self._names
        relations = (
            Relation(r.kind, names[r.subject], names[r.target])
            for r in truth
            if {r.subject, r.target} <= names.keys()
        )
        domain = read_domain(read_source(BUNDLED_DOMAIN))
        binding = read_binding(read_source(BUNDLED_DOMAIN.with_suffix(".yaml")), domain)
        problem = BoundScene(domain, binding, replace(self._first, relations=tuple(relations))).problem
        formula = read_goal(Source(" ".join(goal), "goal"), domain, problem.objects)
        return Semantics(domain, problem).holds(formula, problem.init, {})
