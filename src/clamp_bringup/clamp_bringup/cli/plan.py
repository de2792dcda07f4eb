"""Plan from a PDDL problem, an RGB-D frame, or both."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_bringup.wiring import folder_perceiver
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.plan import PlanRequest, PlanResult
from clamp_planner.build import BUNDLED_DOMAIN, build_planner
from clamp_planner.decode.decoder import Sampling
from clamp_planner.planner import Decoding


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "instruction", nargs="?", default="", metavar="INSTRUCTION", help="read if there is no formal goal"
    )
    parser.add_argument(
        "--domain", type=Path, metavar="FILE", default=BUNDLED_DOMAIN, help="default: the bundled tabletop"
    )
    parser.add_argument("--problem", type=Path, metavar="FILE", help="its :goal is optional")
    parser.add_argument(
        "--frame", type=Path, metavar="FRAME", help="a folder with color.png, depth.png and camera.yaml"
    )
    parser.add_argument(
        "--goal", metavar="FORMULA", help="in place of the problem's :goal or the instruction"
    )
    parser.add_argument(
        "--guide", choices=["count", "none"], default="count", help="the lookahead (%(default)s)"
    )
    parser.add_argument("--horizon", type=options.whole_number, metavar="K", help="the most steps allowed")
    parser.add_argument(
        "--temperature", type=options.temperature, metavar="T", default=0.0, help="0, the default, is greedy"
    )
    parser.add_argument("--seed", type=options.whole_number, metavar="N", default=0, help="for sampling")
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def run(arguments: Namespace) -> Outcome:
    if not (arguments.problem or arguments.frame):
        raise InputError("There is nothing to plan in. Give --problem FILE or --frame FRAME.")
    if arguments.goal is not None and not arguments.goal.strip():
        raise InputError("--goal is empty. Write a formula such as '(on apple plate)'.")
    if not (arguments.problem or arguments.goal or arguments.instruction.strip()):
        raise InputError("There is no goal. Give an instruction or --goal FORMULA.")
    models = options.models_from(arguments)
    decoding = Decoding(
        arguments.guide, arguments.horizon, sampling=Sampling(arguments.temperature, arguments.seed)
    )
    planner = build_planner(models, arguments.domain, decoding, for_scenes=bool(arguments.frame))
    problem = read_source(arguments.problem) if arguments.problem else None
    phrases = planner.parse(arguments.instruction)
    scene = folder_perceiver(arguments.frame, models).perceive(phrases) if arguments.frame else None
    result = planner.plan(
        PlanRequest(arguments.instruction, arguments.goal or "", problem=problem, scene=scene)
    )
    details = {
        "goal": result.goal,
        "plan": [str(step) for step in result.steps],
        "stats": asdict(result.stats),
        "order": result.order,
        "assumed": result.assumed,
        "untyped": result.untyped,
    }
    return Outcome(result.status, result.message, details, _lines(result))


def _lines(result: PlanResult) -> list[str]:
    """A plan is printed so that `clamp validate` reads it: all else is a comment."""
    notes = {
        "Goal": " ".join(result.goal),
        "In order": ", then ".join(result.order),
        "Not observable": " ".join(result.assumed),
        "Seen, with no type": ", ".join(result.untyped) if result.status != "refused" else "",
    }
    lines = [*(f"{title}: {text}" for title, text in notes.items() if text), result.message]
    return [*(f"; {line}" for line in lines), *map(str, result.steps)] if result.status == "ok" else lines
