"""Run perception and planning on a bag. Nothing is published, and nothing moves."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from clamp_bringup.cli import frames, options, perceive, plan
from clamp_bringup.cli.deadline import deadline
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError, RefusalError
from clamp_core.plan import PlanRequest

_MAX_LOOKS = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "bag", type=Path, metavar="BAG", help="a bag's folder, or its .mcap, .db3 or .bag file"
    )
    parser.add_argument(
        "instruction", nargs="?", default="", metavar="INSTRUCTION", help="with no goal, only perceive"
    )
    parser.add_argument(
        "--every",
        type=options.amount,
        metavar="SECONDS",
        help="look this often, from --at or the start to the end",
    )
    plan.add_planning_options(parser)
    frames.add_bag_options(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    with deadline(arguments.timeout):
        return _replayed(arguments)


def _replayed(arguments: Namespace) -> Outcome:
    planner, rules = plan.planner_for(arguments, for_scenes=True), options.rules_from(arguments)
    bag = frames.open_bag(arguments.bag, arguments)
    times = [bag.at]
    if arguments.every is not None:
        start = arguments.at or 0.0
        if (bag.duration - start) >= _MAX_LOOKS * arguments.every:
            raise InputError(f"That is more than {_MAX_LOOKS} looks. Give a longer --every.")
        times = [
            start + n * arguments.every for n in range(1 + int((bag.duration - start) / arguments.every))
        ]
    perceiver, phrases = frames.perceiver_for(bag, arguments), planner.parse("")
    # Each look reports an instruction that cannot be read, beside what it saw.
    with suppress(RefusalError):
        phrases = planner.parse(arguments.instruction)
    looks, lines = [], []
    for bag.at in times:
        scene = perceiver.perceive(phrases)
        last = seen = perceive.outcome_of(scene)
        lines += [f"At {bag.at:.2f} s:", *seen.lines]
        if arguments.instruction.strip() or arguments.goal:
            last = plan.outcome_of(
                planner.plan(PlanRequest(arguments.instruction, arguments.goal or "", rules, scene=scene))
            )
            lines += last.lines
        looks.append(
            {"at": bag.at, "status": last.status, "message": last.message, **seen.details, **last.details}
        )
    return Outcome(last.status, last.message, {**looks[-1], "looks": looks}, lines)
