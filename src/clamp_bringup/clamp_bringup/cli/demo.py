"""Carry out an instruction on a simulated xArm7."""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome, report_hint, task_details
from clamp_core.config import FAST_DETECTOR
from clamp_core.errors import InputError
from clamp_core.files import whole_file

log = logging.getLogger(__name__)

_FAST_LABEL = "Fast mode: masks and names came from the simulator's truth, and no model ran."
_FAULTS = ("slip", "miss", "move", "remove", "undo", "dropout")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("instruction", nargs="?", metavar="INSTRUCTION", help="default: the task's own")
    parser.add_argument(
        "--task", metavar="NAME", default="apple-bowl", help="what is on the table (%(default)s)"
    )
    parser.add_argument("--list", action="store_true", help="list the tasks, and exit")
    parser.add_argument("--fault", choices=_FAULTS, help="make one thing go wrong")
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
    options.add_records_option(parser)
    options.add_rules_option(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    from clamp_bringup.sim_run.simulation import run_in_simulator
    from clamp_executor.records.writing import Record
    from clamp_sim.build import cell_for
    from clamp_sim.faults import Saboteur
    from clamp_sim.recording import Recording
    from clamp_sim.tasks import task_named

    if arguments.list:
        return _listed(arguments.seed)
    task = task_named(arguments.task, arguments.seed)
    if arguments.instruction is not None and not arguments.instruction.strip():
        raise InputError("The instruction is empty. Leave it out to run the task's own.")
    rules, models = options.rules_from(arguments), options.models_from(arguments)
    options.prepare_folder(arguments.out)
    log.info("Task: %s", arguments.instruction or task.instruction)
    cell, detector = cell_for(task, arguments.seed), FAST_DETECTOR if arguments.fast else "models"
    recording = Recording(cell.world)
    saboteur = Saboteur(cell, task, arguments.fault, arguments.seed) if arguments.fault else None
    notes = {
        **{key: getattr(arguments, key) for key in ("task", "seed", "fault")},
        "detector": detector,
        "models": None if arguments.fast else asdict(models),
    }
    outcome = run_in_simulator(
        cell,
        task,
        arguments.instruction or "",
        models,
        arguments.fast,
        rules,
        saboteur,
        arguments.records,
        notes,
    )
    result = outcome.result
    status, message = ("failed", outcome.objection) if outcome.objection else (result.status, result.message)
    Record(result.record).score(saboteur.struck if saboteur else "", outcome.objection)
    files = {}
    if _saved(recording.save, video := arguments.out / "demo.gif"):
        files["video"] = video
    if outcome.seen.overlay and _saved(outcome.seen.overlay.save, overlay := arguments.out / "overlay.png"):
        files["overlay"] = overlay
    details = {
        **task_details(result, detector),
        "goal_met_in_simulator": outcome.goal_met,
        "rules_broken_in_simulator": outcome.breaches,
        "fault": saboteur.struck if saboteur else "",
        **{key: str(path) for key, path in files.items()},
    }
    verdict = f"True in the simulator: {'yes' if outcome.goal_met else 'no'}. Replans: {result.replans}."
    lines = [
        f"Goal: {' '.join(result.goal)}" * bool(result.goal),
        f"Rules: {' '.join(result.rules)}" * bool(result.rules),
        f"Fault: {saboteur.struck or 'it had no chance to strike'}." if saboteur else "",
        message,
        verdict * bool(result.goal),
        _FAST_LABEL * arguments.fast,
        f"Saved {' and '.join(map(str, files.values()))}." if files else "",
        report_hint(result),
    ]
    return Outcome(status, message, details, list(filter(None, lines)))


def _saved(save: Callable[[Path], None], path: Path) -> bool:
    """A picture that cannot be written must not hide how the task ended."""
    try:
        with whole_file(path) as draft:
            save(draft)
    except InputError as error:
        log.warning("%s", error)
        return False
    return True


def _listed(seed: int) -> Outcome:
    from clamp_sim.tasks import TASKS

    about = {name: make.__doc__ for name, make in TASKS.items()}
    tasks = [
        {"name": n, "about": about[n], "instruction": make(seed).instruction} for n, make in TASKS.items()
    ]
    return Outcome(
        "ok", f"{len(tasks)} tasks.", {"tasks": tasks}, [f"{n:16}{text}" for n, text in about.items()]
    )
