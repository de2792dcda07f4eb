"""Runs a task in the simulator, and scores it by the simulator's truth."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from clamp_bringup.sim_run.matching import TruthMatcher
from clamp_bringup.sim_run.scoring import FormalTask, GoalScorer, formal_task, tracked_of_bodies
from clamp_core.cell.settings import CellConfig
from clamp_core.config import Models
from clamp_core.errors import InputError, RefusalError
from clamp_core.plan import Source
from clamp_core.protocols import Planner
from clamp_core.scene import FIXTURE_STATES, Relation
from clamp_executor.build import build_executor
from clamp_executor.result import Progress, TaskResult
from clamp_planner.binding.tracked import tracked_values
from clamp_planner.build import build_planner
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.pddl.model import Formula
from clamp_sim.build import Cell
from clamp_sim.faults import Fault, Saboteur
from clamp_sim.meter import RunMeasures, RunMeter
from clamp_sim.onlooker import Onlooker
from clamp_sim.referee import Referee
from clamp_sim.tasks import SimTask
from clamp_sim.teaching import taught_cell
from clamp_sim.true_scene import true_scene
from clamp_sim.truth import true_relations
from clamp_sim.wrist_camera import viewing_pose
from perception_bridge.build import build_perceiver
from perception_bridge.sources.steady import SteadyDepth

log = logging.getLogger(__name__)

_SETTLING_SECONDS = 0.5


@dataclass(frozen=True)
class RunSettings:
    models: Models
    fast: bool
    """Take masks and names from the simulator's truth, use the task's formal goal, and load no model."""
    instruction: str = ""
    """In place of the task's own. The run is then scored against the goal as understood."""
    rules: Source | None = None
    domain_file: Path = BUNDLED_DOMAIN
    config: CellConfig | None = None
    """The cell's workspace, limits and skills. The simulator has its own speed, and asks for no approval."""
    record_notes: Mapping[str, Any] | None = None
    """Stored with the run's record. None records nothing."""
    replies: tuple[str, ...] = ()
    """The answers to the questions that the instruction raises."""


@dataclass(frozen=True)
class SimulatedRun:
    result: TaskResult
    goal_met: bool
    breaches: list[str] | None
    """Of the task's own rules; None for another instruction, whose rules nobody watched."""
    seen: TruthMatcher
    measures: RunMeasures

    @property
    def objection(self) -> str | None:
        """Why the executor's claim of success is wrong, if it is."""
        if self.result.status != "ok":
            return None
        if not self.goal_met:
            return "Perception took the goal for reached, but in the simulator it is not."
        if self.breaches:
            return f"In the simulator a rule was broken: {'; '.join(self.breaches)}."
        return None


def run_in_simulator(
    cell: Cell,
    task: SimTask,
    settings: RunSettings,
    saboteur: Saboteur | None = None,
    planner: Planner | None = None,
    on_progress: Callable[[Progress], None] = lambda _: None,
) -> SimulatedRun:
    """Carry out the task in its cell. Bad input raises `InputError` before anything moves.

    Args:
        saboteur: Stands in for the cell's arm and camera, to make something go wrong.
        planner: In place of the one that the settings would give.
        on_progress: Is told as each look, plan and step begins.
    """
    if not (settings.instruction or task.instruction or task.goal_formula):
        raise InputError(
            "There is no task. Give an instruction, or add 'instruction' or 'goal' to the scene."
        )
    models = settings.models.without_language() if settings.fast else settings.models
    planner = planner or build_planner(models, settings.domain_file, for_scenes=True)
    scorer = GoalScorer(settings.domain_file)
    scene_goal = _scene_goal(cell, task, scorer)
    config = cell_config(task, settings.config)

    camera = SteadyDepth(saboteur or cell.camera)
    detector = cell.fast_detector if settings.fast else None
    seen = TruthMatcher(build_perceiver(camera, settings.models, config.work_box, detector), cell)
    onlooker = Onlooker(cell.world).vouches
    executor = build_executor(
        seen, planner, saboteur or cell.arm, config, onlooker=onlooker, record_notes=settings.record_notes
    )
    referee = Referee(cell.world, task)
    meter = RunMeter(cell.world)

    def note_progress(progress: Progress) -> None:
        on_progress(progress)
        if progress.stage == "acting":
            meter.begin_step(seen.intent_of(progress.remaining[0]))

    executor.on_progress = note_progress
    instruction = settings.instruction or task.instruction
    try:
        formal = _formal_task(task, settings, scene_goal, scorer, seen)
    except RefusalError as refusal:
        result = TaskResult("refused", str(refusal))
    else:
        formal = formal or FormalTask(goal=())
        rules = _joined(settings.rules, formal.rules)
        result = executor.run(instruction, " ".join(formal.goal), rules=rules, replies=settings.replies)
    measures = meter.finish(_SETTLING_SECONDS)

    is_own_task = _is_own_task(task, settings.instruction)
    if is_own_task:
        is_reached = _own_goal_holds(cell, task, result, scorer, seen)
    else:
        is_reached = _understood_goal_holds(result, scorer, seen)
    goal_met = is_reached and _fixtures_are_as_asked(cell, task, settings, result)
    breaches = sorted(referee.breaches) if is_own_task else None
    return SimulatedRun(result, goal_met, breaches, seen, measures)


def saboteur_for(cell: Cell, task: SimTask, fault: Fault, seed: int, domain_file: Path) -> Saboteur:
    """Raises `InputError` if the task's goal puts no named thing anywhere, since faults strike at those."""
    scorer = GoalScorer(domain_file)
    scene_goal = _scene_goal(cell, task, scorer)
    if scene_goal is not None:
        task = replace(task, goal=scorer.relations_asked(scene_goal, true_scene(cell.world)))
    if not any(relation.target for relation in task.goal):
        raise InputError("--fault needs a scene whose 'goal' puts a named thing in or on another. Add one.")
    return Saboteur(cell, task, fault, seed)


def _scene_goal(cell: Cell, task: SimTask, scorer: GoalScorer) -> Formula | None:
    if task.goal_formula is None:
        return None
    return scorer.read(task.goal_formula, true_scene(cell.world), [zone.name for zone in task.zones])


def cell_config(task: SimTask, config: CellConfig | None) -> CellConfig:
    """A fixture of the user's configuration stands for how the table's own of that name was taught."""
    config = config or CellConfig()
    taught = taught_cell(task.fittings, task.zones)
    absent = [name for name in config.fixtures if all(name != fitting.name for fitting in task.fittings)]
    if absent:
        raise InputError(
            f"The configuration has fixtures that the simulated table lacks: {', '.join(absent)}. "
            "Copy them under 'fixtures' in a scene file, or remove them."
        )
    if task.camera.is_on_wrist:
        viewing = viewing_pose(task.camera)
        config = config.with_usual_viewing_pose(viewing.position, viewing.yaw)
    known = {"fixtures": taught.fixtures | config.fixtures, "zones": taught.zones | config.zones}
    return config.model_copy(update=known).at_simulated_speed()


def _formal_task(
    task: SimTask, settings: RunSettings, scene_goal: Formula | None, scorer: GoalScorer, seen: TruthMatcher
) -> FormalTask | None:
    """None if the instruction is to be read. Raises `RefusalError` if there is nothing to go by."""
    if settings.instruction or (task.instruction and not settings.fast):
        return None
    if scene_goal is None:
        if not task.goal or settings.domain_file != BUNDLED_DOMAIN:
            return None
        seen.glance()
        # No formula can name what is still hidden, so such a task is read from its words.
        return formal_task(task, seen)
    if task.camera.is_on_wrist:
        if not task.instruction:
            raise RefusalError(
                "A camera on the wrist sees nothing that the goal names until the arm has moved. "
                "Give the scene an 'instruction' too."
            )
        return None
    seen.glance(scorer.labels)
    try:
        bodies = [placed.name for placed in task.placements] + [fitting.name for fitting in task.fittings]
        return scorer.formal_goal(scene_goal, bodies, seen)
    except InputError as error:
        if not task.instruction:
            raise RefusalError(f"The scene's goal cannot be used: {error}") from error
        log.warning("The scene's goal cannot be used, so its instruction is read: %s", error)
        return None


def _joined(rules: Source | None, more: Sequence[str]) -> Source | None:
    if not more:
        return rules
    if rules is None:
        return Source("\n".join(more), "rules")
    return Source("\n".join([rules.text, *more]), rules.name)


def _is_own_task(task: SimTask, instruction: str) -> bool:
    """Whether the task has a goal of its own, and that is what was asked for."""
    given, own = (text.lower().rstrip(". ") for text in (instruction, task.instruction))
    return bool(task.goal or task.goal_formula) and given in ("", own)


def _own_goal_holds(
    cell: Cell, task: SimTask, result: TaskResult, scorer: GoalScorer, seen: TruthMatcher
) -> bool:
    if task.goal_formula:
        return scorer.holds(task.goal_formula, true_scene(cell.world), tracked_of_bodies(result.steps, seen))
    truth = true_relations(cell.world)
    return all(relation in truth for relation in task.goal if relation.target)


def _understood_goal_holds(result: TaskResult, scorer: GoalScorer, seen: TruthMatcher) -> bool:
    if not result.goal:
        return False
    goal = Source(" ".join(result.goal), "goal")
    return scorer.holds(goal, seen.truth_as_seen(), tracked_values((), result.steps))


def _fixtures_are_as_asked(cell: Cell, task: SimTask, settings: RunSettings, result: TaskResult) -> bool:
    """Every fixture must end closed, unless the user's words, goal or rules speak of open or closed."""
    if settings.domain_file != BUNDLED_DOMAIN:
        # That is the bundled domain's custom. In another, the goal alone counts.
        return True
    asked = [task.goal_formula.text.lower()] if task.goal_formula else []
    if settings.instruction or settings.rules or not task.goal:
        asked += [*result.goal, *result.rules]
    if any(f"({state} " in text for text in asked for state in FIXTURE_STATES):
        return True
    truth = true_relations(cell.world)
    return all(Relation("closed", fitting.name) in truth for fitting in task.fittings)
