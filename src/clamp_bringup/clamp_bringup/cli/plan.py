"""Plan from a PDDL problem, an RGB-D frame, or both."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from clamp_bringup.cli import frames, options
from clamp_bringup.cli.deadline import deadline
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import DeadlineError, InputError
from clamp_core.files import read_pddl
from clamp_core.plan import PlanRequest, PlanResult
from clamp_planner.build import build_planner
from clamp_planner.decode.decoder import Sampling
from clamp_planner.planner import ConstrainedPlanner, Decoding


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "instruction", nargs="?", default="", metavar="INSTRUCTION", help="read if there is no formal goal"
    )
    parser.add_argument("--problem", type=Path, metavar="FILE", help="its :goal is optional")
    parser.add_argument("--frame", type=Path, metavar="FRAME", help=frames.FRAME_HELP)
    add_planning_options(parser)
    frames.add_bag_options(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def add_planning_options(parser: ArgumentParser) -> None:
    options.add_domain_options(parser)
    parser.add_argument(
        "--goal", metavar="FORMULA", help="in place of the problem's :goal or the instruction"
    )
    parser.add_argument(
        "--guide", choices=["count", "none"], default="count", help="the lookahead (%(default)s)"
    )
    parser.add_argument("--horizon", type=options.whole_number, metavar="K", help="the most steps allowed")
    parser.add_argument(
        "--temperature", type=options.amount, metavar="T", default=0.0, help="0, the default, is greedy"
    )
    parser.add_argument("--seed", type=options.whole_number, metavar="N", default=0, help="for sampling")
    parser.add_argument(
        "--timeout",
        type=options.duration,
        metavar="SECONDS",
        help=f"for the whole command; without it, planning alone has {Decoding.timeout:g} s",
    )


def run(arguments: Namespace) -> Outcome:
    try:
        with deadline(arguments.timeout):
            return outcome_of(_planned(arguments))
    except DeadlineError as error:
        return outcome_of(PlanResult("timeout", str(error)))


def _planned(arguments: Namespace) -> PlanResult:
    if not (arguments.problem or arguments.frame):
        raise InputError("There is nothing to plan in. Give --problem FILE or --frame FRAME.")
    if not (arguments.problem or arguments.goal or arguments.instruction.strip()):
        raise InputError("There is no goal. Give an instruction or --goal FORMULA.")
    planner = planner_for(arguments, for_scenes=bool(arguments.frame))
    problem = read_pddl(arguments.problem) if arguments.problem else None
    rules, scene = options.rules_from(arguments), None
    if arguments.frame:
        perceiver = frames.perceiver_for(frames.open_frame(arguments.frame, arguments), arguments)
        scene = perceiver.perceive(planner.parse(arguments.instruction))
    request = PlanRequest(arguments.instruction, arguments.goal or "", rules, problem, scene)
    return planner.plan(request)


def planner_for(arguments: Namespace, for_scenes: bool) -> ConstrainedPlanner:
    if arguments.goal is not None and not arguments.goal.strip():
        raise InputError("--goal is empty. Write a formula such as '(on apple plate)'.")
    decoding = Decoding(
        arguments.guide,
        arguments.horizon,
        sampling=Sampling(arguments.temperature, arguments.seed),
        timeout=arguments.timeout or Decoding.timeout,
    )
    return build_planner(options.models_from(arguments), arguments.domain, decoding, for_scenes)


def outcome_of(result: PlanResult) -> Outcome:
    details = {
        "goal": result.goal,
        "plan": [str(step) for step in result.steps],
        "stats": asdict(result.stats),
        "rules": result.rules,
        "unreachable": result.unreachable,
        "blocking_rules": result.blocking_rules,
        "assumed": result.assumed,
        "untyped": result.untyped,
    }
    return Outcome(result.status, result.message, details, _lines(result))


def _lines(result: PlanResult) -> list[str]:
    """A plan is printed so that `clamp validate` reads it: all else is a comment."""
    notes = {
        "Goal": " ".join(result.goal),
        "Rules": " ".join(result.rules),
        "Not observable": " ".join(result.assumed),
        "Seen, with no type": ", ".join(result.untyped) if result.status != "refused" else "",
    }
    lines = [*(f"{title}: {text}" for title, text in notes.items() if text), result.message]
    return [*(f"; {line}" for line in lines), *map(str, result.steps)] if result.status == "ok" else lines
