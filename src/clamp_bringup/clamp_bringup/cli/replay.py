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
        return _replay(arguments)


def _replay(arguments: Namespace) -> Outcome:
    planner = plan.planner_for(arguments, for_scenes=True)
    rules = options.rules_from(arguments)
    bag = frames.open_bag(arguments.bag, arguments)
    if arguments.every is None:
        times = [bag.at]
    else:
        times = _look_times(arguments.at or 0.0, bag.duration, arguments.every)
    perceiver = frames.perceiver_for(bag, arguments)
    phrases = planner.parse("")
    # Each look reports an instruction that cannot be read, beside what it saw.
    with suppress(RefusalError):
        phrases = planner.parse(arguments.instruction)
    has_goal = arguments.instruction.strip() or arguments.goal
    looks = []
    lines = []
    for at in times:
        bag.at = at
        scene = perceiver.perceive(phrases)
        seen = perceive.outcome_of(scene)
        lines += [f"At {at:.2f} s:", *seen.lines]
        last = seen
        if has_goal:
            request = PlanRequest(
                arguments.instruction,
                arguments.goal or "",
                rules,
                scene=scene,
                replies=tuple(arguments.reply),
            )
            last = plan.outcome_of(planner.plan(request))
            lines += last.lines
        looks.append(
            {"at": at, "status": last.status, "message": last.message, **seen.details, **last.details}
        )
    return Outcome(last.status, last.message, {**looks[-1], "looks": looks}, lines)


def _look_times(start: float, end: float, every: float) -> list[float]:
    """In seconds from the start of the bag."""
    if end - start >= _MAX_LOOKS * every:
        raise InputError(f"That is more than {_MAX_LOOKS} looks. Give a longer --every.")
    count = 1 + int((end - start) / every)
    return [start + number * every for number in range(count)]
