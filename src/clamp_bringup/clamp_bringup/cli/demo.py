"""Carry out an instruction on a simulated xArm7."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError, suggest

log = logging.getLogger(__name__)

_FAST_LABEL = "Fast mode: masks and names came from the simulator's truth, and no model ran."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", metavar="INSTRUCTION", help="default: the task's own")
    parser.add_argument(
        "--task", metavar="NAME", default="apple-bowl", help="what is on the table (%(default)s)"
    )
    parser.add_argument("--seed", type=options.whole_number, metavar="N", default=0, help="picks the layout")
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
    options.add_rules_option(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    from clamp_bringup.simulation import run_in_simulator
    from clamp_sim.build import build_cell
    from clamp_sim.recording import Recording
    from clamp_sim.tasks import TASKS

    if arguments.task not in TASKS:
        raise InputError(f"There is no task '{arguments.task}'. {suggest(arguments.task, TASKS)}")
    if arguments.instruction is not None and not arguments.instruction.strip():
        raise InputError("The instruction is empty. Leave it out to run the task's own.")
    rules = options.rules_from(arguments)
    options.prepare_folder(arguments.out)
    task = TASKS[arguments.task](arguments.seed)
    log.info("Task: %s", arguments.instruction or task.instruction)
    cell = build_cell(task.placements, arguments.seed)
    recording = Recording(cell.world)
    outcome = run_in_simulator(
        cell, task, arguments.instruction or "", options.models_from(arguments), arguments.fast, rules
    )
    files = {"video": arguments.out / "demo.gif"}
    recording.save(files["video"])
    if outcome.overlay:
        files["overlay"] = arguments.out / "overlay.png"
        outcome.overlay.save(files["overlay"])
    result = outcome.result
    status, message = result.status, result.message
    if status == "ok" and not outcome.goal_met:
        status, message = "failed", "Perception took the goal for reached, but in the simulator it is not."
    details = {
        "replans": result.replans,
        "goal_met_in_simulator": outcome.goal_met,
        "goal": result.goal,
        "rules": result.rules,
        "assumed": result.assumed,
        "steps": list(map(str, result.steps)),
        "detector": "fast (simulator truth)" if arguments.fast else "models",
        **{key: str(path) for key, path in files.items()},
    }
    lines = [
        *([f"Goal: {' '.join(result.goal)}"] if result.goal else []),
        *([f"Rules: {' '.join(result.rules)}"] if result.rules else []),
        message,
        *(
            [f"True in the simulator: {'yes' if outcome.goal_met else 'no'}. Replans: {result.replans}."]
            if result.goal
            else []
        ),
        *([_FAST_LABEL] if arguments.fast else []),
        f"Saved {' and '.join(map(str, files.values()))}.",
    ]
    return Outcome(status, message, details, lines)
