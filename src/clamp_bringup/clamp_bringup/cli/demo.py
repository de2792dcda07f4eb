"""Carry out an instruction on a simulated robot."""

from __future__ import annotations

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import (
    FAST_LABEL,
    Outcome,
    question_lines,
    report_hint,
    task_details,
    understood_lines,
)
from clamp_bringup.cli.question_picture import with_task_picture
from clamp_bringup.cli.table_options import add_table_options
from clamp_core.config import FAST_DETECTOR
from clamp_core.errors import InputError
from clamp_core.files import whole_file

if TYPE_CHECKING:
    from clamp_bringup.sim_run.simulation import RunSettings, SimulatedRun
    from clamp_core.cell.settings import CellConfig
    from clamp_executor.result import Progress
    from clamp_sim.meter import RunMeasures
    from clamp_sim.recording import Recording

log = logging.getLogger(__name__)

_FAULTS = ("slip", "miss", "move", "remove", "undo", "dropout", "hand")
_DECIMALS = 4


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", metavar="INSTRUCTION", help="default: the task's own")
    options.add_reply_option(parser)
    add_table_options(parser)
    parser.add_argument(
        "--robot",
        metavar="NAME_OR_FILE",
        help="a bundled robot or a robot file (the scene's, the cell's or xarm7)",
    )
    parser.add_argument("--list", action="store_true", help="list the tasks, and exit")
    parser.add_argument("--fault", choices=_FAULTS, help="make one thing go wrong")
    parser.add_argument(
        "--fast", action="store_true", help="take masks and names from the simulator, and load no model"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        default=Path("clamp-demo"),
        help="for demo.gif and overlay.png (%(default)s)",
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="a cell's robot, skills, workspace and limits"
    )
    options.add_records_option(parser)
    options.add_domain_options(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    if arguments.list:
        return _list_tasks(arguments.seed)
    if arguments.instruction is not None and not arguments.instruction.strip():
        raise InputError("The instruction is empty. Leave it out to run the task's own.")
    from clamp_core.cell.settings import CellConfig, read_cell_config
    from clamp_core.robot.files import load_robot
    from clamp_sim.build import cell_for, load_task

    config = read_cell_config(arguments.config) if arguments.config else CellConfig()
    robot = None if arguments.robot is None else load_robot(arguments.robot)
    task = load_task(arguments.task, arguments.scene, arguments.seed, robot, config.robot_model())
    settings = _settings_from(arguments, config, task.robot.name)
    options.prepare_folder(arguments.out)

    from clamp_bringup.sim_run.simulation import run_in_simulator, saboteur_for
    from clamp_executor.records.writing import Record
    from clamp_sim.recording import Recording

    instruction = settings.instruction or task.instruction
    if instruction:
        log.info("Task: %s", instruction)
    cell = cell_for(task, arguments.seed)
    recording = Recording(cell.world, f'"{instruction}"' if instruction else "The scene's goal")
    saboteur = None
    if arguments.fault:
        saboteur = saboteur_for(cell, task, arguments.fault, arguments.seed, settings.domain_file)
    simulated = run_in_simulator(cell, task, settings, saboteur, on_progress=partial(_caption, recording))
    recording.step = simulated.objection or simulated.result.message

    struck = saboteur.struck if saboteur else ""
    Record(simulated.result.record).score(struck, simulated.objection or "")
    files = {}
    if _save(recording.save, arguments.out / "demo.gif"):
        files["video"] = str(arguments.out / "demo.gif")
    if simulated.seen.overlay and _save(simulated.seen.overlay.save, arguments.out / "overlay.png"):
        files["overlay"] = str(arguments.out / "overlay.png")
    return _outcome(arguments, simulated, struck, files)


def _caption(recording: Recording, progress: Progress) -> None:
    if progress.stage == "acting":
        recording.step = f"Step {len(progress.task.steps)}: {progress.remaining[0]}"


def _settings_from(arguments: Namespace, config: CellConfig, robot: str) -> RunSettings:
    from clamp_bringup.sim_run.simulation import RunSettings
    from clamp_sim.tasks import DEFAULT_TASK

    rules = options.rules_from(arguments)
    models = options.models_from(arguments)
    table = {"scene": str(arguments.scene)} if arguments.scene else {"task": arguments.task or DEFAULT_TASK}
    notes = {
        **table,
        "robot": robot,
        "seed": arguments.seed,
        "fault": arguments.fault,
        "domain": str(arguments.domain),
        "detector": _detector(arguments),
        "models": None if arguments.fast else asdict(models),
    }
    return RunSettings(
        models,
        arguments.fast,
        instruction=arguments.instruction or "",
        replies=tuple(arguments.reply),
        rules=rules,
        domain_file=arguments.domain,
        config=config.with_records_in(arguments.records),
        record_notes=notes,
    )


def _detector(arguments: Namespace) -> str:
    return FAST_DETECTOR if arguments.fast else "models"


def _outcome(arguments: Namespace, simulated: SimulatedRun, struck: str, files: dict[str, str]) -> Outcome:
    result = simulated.result
    status = "failed" if simulated.objection else result.status
    message = simulated.objection or result.message
    details = {
        **task_details(result, _detector(arguments)),
        "goal_met_in_simulator": simulated.goal_met,
        "rules_broken_in_simulator": simulated.breaches,
        "fault": struck,
        **_measure_details(simulated.measures),
        **files,
    }
    lines = understood_lines(result)
    if result.goal:
        lines.append(f"Goal: {' '.join(result.goal)}")
    if result.rules:
        lines.append(f"Rules: {' '.join(result.rules)}")
    if arguments.fault:
        lines.append(f"Fault: {struck or 'it had no chance to strike'}.")
    lines.append(message)
    lines += question_lines(result)
    if result.goal and not result.question:
        lines.append(
            f"True in the simulator: {'yes' if simulated.goal_met else 'no'}. Replans: {result.replans}."
        )
    lines += _mishap_lines(simulated.measures)
    if arguments.fast:
        lines.append(FAST_LABEL)
    if files:
        lines.append(f"Saved {' and '.join(files.values())}.")
    if result.record:
        lines.append(report_hint(result))
    return with_task_picture(Outcome(status, message, details, lines), result)


def _measure_details(measures: RunMeasures) -> dict[str, Any]:
    def rounded(value: float) -> float:
        return round(float(value), _DECIMALS)

    return {
        "contacts": [asdict(touch) | {"time": rounded(touch.time)} for touch in measures.contacts],
        "displaced": measures.displaced,
        "positions": {name: list(map(rounded, center)) for name, center in measures.positions.items()},
        "largest_drop": rounded(measures.largest_drop),
        "motion_seconds": rounded(measures.motion_seconds),
        "tool_travel": rounded(measures.tool_travel),
    }


def _mishap_lines(measures: RunMeasures) -> list[str]:
    lines = []
    touches = dict.fromkeys(f"{touch.by} on {touch.on}" for touch in measures.contacts)
    if touches:
        lines.append(f"Touched by accident: {', '.join(touches)}.")
    if measures.displaced:
        lines.append(f"Moved, though no step handled them: {', '.join(measures.displaced)}.")
    return lines


def _save(write: Callable[[Path], None], path: Path) -> bool:
    """Whether it worked. A picture that cannot be written must not hide how the task ended."""
    try:
        with whole_file(path) as draft:
            write(draft)
    except InputError as error:
        log.warning("%s", error)
        return False
    return True


def _list_tasks(seed: int) -> Outcome:
    from clamp_sim.tasks import TASKS

    tasks = [
        {"name": name, "about": make.__doc__, "instruction": make(seed).instruction}
        for name, make in TASKS.items()
    ]
    lines = [f"{task['name']:16}{task['about']}" for task in tasks]
    return Outcome("ok", f"{len(tasks)} tasks.", {"tasks": tasks}, lines)
