"""Runs a task in the simulator, and scores it by the simulator's truth."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clamp_bringup.sim_run.scoring import TruthMatcher
from clamp_core.config import Models
from clamp_core.plan import Source
from clamp_core.protocols import Planner
from clamp_core.scene import FIXTURE_STATES, Relation
from clamp_executor.build import build_executor
from clamp_executor.result import TaskResult
from clamp_planner.build import build_planner
from clamp_sim.build import Cell
from clamp_sim.faults import Saboteur
from clamp_sim.referee import Referee
from clamp_sim.tasks import SimTask
from clamp_sim.teaching import taught_cell
from clamp_sim.truth import true_relations
from perception_bridge.build import build_perceiver
from perception_bridge.sources.steady import SteadyDepth


@dataclass(frozen=True)
class SimulatedRun:
    result: TaskResult
    goal_met: bool
    breaches: list[str] | None
    """Of the task's own rules; None for another instruction, whose rules nobody watched."""
    seen: TruthMatcher

    @property
    def objection(self) -> str:
        """To a claim of success."""
        if self.result.status != "ok":
            return ""
        if not self.goal_met:
            return "Perception took the goal for reached, but in the simulator it is not."
        return f"In the simulator a rule was broken: {'; '.join(self.breaches)}." if self.breaches else ""


def run_in_simulator(
    cell: Cell,
    task: SimTask,
    instruction: str,
    models: Models,
    fast: bool,
    rules: Source | None = None,
    saboteur: Saboteur | None = None,
    records: Path | None = None,
    record_notes: Mapping[str, Any] | None = None,
    planner: Planner | None = None,
) -> SimulatedRun:
    """With no instruction the task's own is used, and the run is scored against the task's own goal.

    `fast` takes masks and names from the simulator's truth and loads no model.
    """
    config = taught_cell(task.fittings).at_simulated_speed().with_records_in(records)
    workspace, referee = config.work_box, Referee(cell.world, task)
    camera, detector = SteadyDepth(saboteur or cell.camera), cell.fast_detector if fast else None
    onlooker = TruthMatcher(build_perceiver(camera, models, workspace, detector), cell.world)
    planner = planner or build_planner(models.without_language() if fast else models)
    executor = build_executor(onlooker, planner, saboteur or cell.arm, config, record_notes=record_notes)
    goal, users_rules = "", rules
    if fast and not instruction:
        onlooker.perceive()
        # No formula can name what is still hidden, so such a task is read from its words.
        if formal := onlooker.formal(task):
            goal, own = " ".join(formal[0]), formal[1]
            rules = _with(rules, own)
    result = executor.run(instruction or task.instruction, goal, rules=rules)
    cell.world.wait(0.5)
    truth = true_relations(cell.world)
    # The task's own instruction leaves the fixtures closed; the user's words and rules may not.
    asked = (*result.goal, *result.rules) if instruction or users_rules else ()
    spoken_of = any(f"({state} " in text for text in asked for state in FIXTURE_STATES)
    tidy = spoken_of or all(Relation("closed", fitting.name) in truth for fitting in task.fittings)
    if instruction.lower().rstrip(". ") in ("", task.instruction):
        placed = all(relation in truth for relation in task.goal if relation.target)
        return SimulatedRun(result, tidy and placed, sorted(referee.breaches), onlooker)
    return SimulatedRun(result, tidy and onlooker.holds(result.goal, truth), None, onlooker)


def _with(rules: Source | None, more: list[str]) -> Source | None:
    if not more:
        return rules
    return Source("\n".join([rules.text, *more]), rules.name) if rules else Source("\n".join(more), "rules")
