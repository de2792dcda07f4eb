"""Plan from a PDDL problem, an RGB-D frame, or both."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict, replace
from pathlib import Path

from clamp_bringup.cli import frames, options
from clamp_bringup.cli.deadline import deadline
from clamp_bringup.cli.outcome import Outcome, question_lines, reading_details, understood_lines
from clamp_bringup.cli.question_picture import with_scene_picture
from clamp_core.config import NO_MODEL
from clamp_core.errors import DeadlineError, InputError, RefusalError
from clamp_core.files import read_pddl
from clamp_core.plan import Choice, PlanRequest, PlanResult
from clamp_planner.build import PlannerFactory, build_guide
from clamp_planner.decode.settings import Decoding, Sampling
from clamp_planner.planner import ConstrainedPlanner

_ADAPT_SAMPLES = 8
_DECISIVE_WEIGHT = 1e9
_OPTIONS_SHOWN = 6


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "instruction", nargs="?", default="", metavar="INSTRUCTION", help="read if there is no formal goal"
    )
    parser.add_argument("--problem", type=Path, metavar="FILE", help="its :goal is optional")
    parser.add_argument("--frame", type=Path, metavar="FRAME", help=frames.FRAME_HELP)
    parser.add_argument(
        "--rehearse", action="store_true", help="make sure that each step has a grasp, a place and a path"
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="the cell: its arm, fixtures, racks and zones"
    )
    add_planning_options(parser)
    frames.add_frame_options(parser)
    options.add_model_options(parser, *options.PLANNING, *options.PERCEPTION)


def add_planning_options(parser: ArgumentParser) -> None:
    options.add_domain_options(parser)
    options.add_reply_option(parser)
    parser.add_argument(
        "--goal", metavar="FORMULA", help="in place of the problem's :goal or the instruction"
    )
    parser.add_argument(
        "--guide", metavar="count|none|FILE", default="count", help="the lookahead (%(default)s)"
    )
    parser.add_argument(
        "--guide-weight",
        type=options.amount,
        metavar="W",
        default=Decoding.weight,
        help="beside the model (%(default)s)",
    )
    parser.add_argument(
        "--adapt",
        choices=["none", "request"],
        default="none",
        help="fit a trained guide to this request first",
    )
    parser.add_argument(
        "--explain", action="store_true", help="show each choice of the model, the masks and the guide"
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
            return _plan(arguments)
    except DeadlineError as error:
        return outcome_of(PlanResult("timeout", str(error)))


def _plan(arguments: Namespace) -> Outcome:
    if not (arguments.problem or arguments.frame):
        raise InputError("There is nothing to plan in. Give --problem FILE or --frame FRAME.")
    if not (arguments.problem or arguments.goal or arguments.instruction.strip()):
        raise InputError("There is no goal. Give an instruction or --goal FORMULA.")
    if arguments.rehearse and not arguments.frame:
        raise InputError("A rehearsal needs to see the table. Give --frame FRAME.")
    planner = planner_for(arguments, for_scenes=bool(arguments.frame))
    problem = read_pddl(arguments.problem) if arguments.problem else None
    rules = options.rules_from(arguments)
    scene = None
    if arguments.frame:
        perceiver = frames.perceiver_for(frames.open_frame(arguments.frame, arguments), arguments)
        try:
            phrases = planner.parse(arguments.instruction)
        except RefusalError as refusal:
            if not (arguments.goal or problem):
                return outcome_of(PlanResult("refused", str(refusal), understood=refusal.understood))
            phrases = planner.parse("")
        scene = perceiver.perceive(phrases)
    request = PlanRequest(
        arguments.instruction, arguments.goal or "", rules, problem, scene, replies=tuple(arguments.reply)
    )
    result = planner.plan(replace(request, skills_only=arguments.rehearse))
    if arguments.rehearse:
        result = _rehearsed(planner, request, result, arguments)
    return with_scene_picture(outcome_of(result), result.question, scene)


def _rehearsed(
    planner: ConstrainedPlanner, request: PlanRequest, result: PlanResult, arguments: Namespace
) -> PlanResult:
    from clamp_executor.rehearse import rehearsed

    frame = request.scene.frame if request.scene else None
    if frame is None or frame.camera_pose is None:
        raise InputError("A rehearsal needs to know where the camera is. Give --calibration FILE.")
    return rehearsed(planner, request, result, frames.cell_for(arguments.frame, arguments))


def planner_for(arguments: Namespace, for_scenes: bool) -> ConstrainedPlanner:
    """Builds the planner that the options describe. `for_scenes` says that it will be given camera scenes."""
    if arguments.goal is not None and not arguments.goal.strip():
        raise InputError("--goal is empty. Write a formula such as '(on apple plate)'.")
    decoding = Decoding(
        build_guide(arguments.guide),
        arguments.horizon,
        sampling=Sampling(arguments.temperature, arguments.seed),
        timeout=arguments.timeout or Decoding.timeout,
        weight=min(arguments.guide_weight, _DECISIVE_WEIGHT),
        adapt_samples=_ADAPT_SAMPLES if arguments.adapt == "request" else 0,
        explain=arguments.explain,
    )
    models = options.models_from(arguments)
    if for_scenes or arguments.instruction:
        planner = PlannerFactory(models, decoding).from_file(arguments.domain, for_scenes)
    else:
        factory = PlannerFactory(replace(models, reader=NO_MODEL), decoding)
        planner = factory.from_text(read_pddl(arguments.domain), None)
    planner.require_guide_fits()
    return planner


def outcome_of(result: PlanResult) -> Outcome:
    details = {
        **reading_details(result),
        "goal": result.goal,
        "plan": [str(step) for step in result.steps],
        "times": [{"start": s.start, "duration": s.duration} for s in result.steps if s.start is not None],
        "stats": asdict(result.stats),
        "rules": result.rules,
        "unreachable": result.unreachable,
        "blocking_rules": result.blocking_rules,
        "assumed": result.assumed,
        "untyped": result.untyped,
        "cautions": result.cautions,
        "choices": [asdict(choice) for choice in result.choices],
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
    lines = understood_lines(result)
    lines += [f"{title}: {text}" for title, text in notes.items() if text]
    lines += [result.message, *result.cautions]
    lines += question_lines(result)
    for choice in result.choices:
        lines += _explain(choice)
    if result.status != "ok":
        return lines
    comments = [f"; {line}" for line in "\n".join(lines).splitlines()]
    return comments + [step.line for step in result.steps]


def _explain(choice: Choice) -> list[str]:
    """The lines of `--explain` for one choice: what was taken, and the best of the options."""
    heading = f"Step {choice.step}"
    if choice.begun:
        heading += f", after {choice.begun!r}"
    heading += f": took {choice.chosen!r}"
    if choice.guide_decided:
        heading += ", which the guide lifted to the top"
    lines = [heading]
    hidden = 0
    for rank, option in enumerate(choice.options):
        if rank >= _OPTIONS_SHOWN and option.text != choice.chosen:
            hidden += 1
            continue
        model = "" if option.model is None else f"model {option.model:6.1%}  "
        if option.removed:
            verdict = f"removed: {option.removed.removeprefix(option.text + ' ')}"
        else:
            verdict = f"guide {option.guide:+.2f}"
        lines.append(f"    {option.text!r:14} {model}{verdict}")
    if hidden:
        lines.append(f"    and {hidden} more")
    return lines
