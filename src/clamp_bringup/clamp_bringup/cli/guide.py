"""Train, adapt or remap a guide, or write simulated problems to train one on."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from clamp_bringup.cli import options
from clamp_bringup.cli.outcome import Outcome
from clamp_core.errors import InputError
from clamp_planner.build import build_model, build_planner
from clamp_planner.domains import BUNDLED_DOMAIN
from clamp_planner.limits import MAX_HIDDEN_STATES
from clamp_planner.lookahead.samples import Samples
from clamp_planner.lookahead.trained import TrainedGuide
from clamp_planner.planner import ConstrainedPlanner

# Training is imported on demand, so that plain planning starts fast.


def add_arguments(parser: ArgumentParser) -> None:
    jobs = parser.add_subparsers(dest="job", required=True)
    train = _add_job(jobs.add_parser, "train", _train)
    adapt = _add_job(jobs.add_parser, "adapt", _adapt)
    remap = _add_job(jobs.add_parser, "remap", _remap)
    scenes = _add_job(jobs.add_parser, "scenes", _scenes)
    for job in (adapt, remap):
        job.add_argument("source", type=Path, metavar="GUIDE", help="it is never changed")
    for job in (train, adapt):
        job.add_argument(
            "--domain",
            type=Path,
            metavar="FILE",
            default=BUNDLED_DOMAIN,
            help="default: the bundled tabletop",
        )
        job.add_argument(
            "--problems",
            type=Path,
            metavar="DIR",
            required=True,
            help="NAME.pddl, with NAME.png and NAME.instruction if any",
        )
        job.add_argument(
            "--plans", type=Path, metavar="DIR", help="learn from NAME.plan files, and sample nothing"
        )
        job.add_argument(
            "--samples",
            type=_up_to(1000),
            metavar="N",
            default=4,
            help="plans for each problem (%(default)s)",
        )
        options.add_model_options(job, *options.PLANNING)
    for job in (train, adapt, remap):
        job.add_argument("--out", type=Path, metavar="FILE", required=True, help="a new file")
    for job in (train, adapt, scenes):
        job.add_argument("--seed", type=options.whole_number, metavar="N", default=0)
    train.add_argument(
        "--alphabet",
        choices=["meta", "tokens"],
        default="meta",
        help="meta-tokens serve any model (%(default)s)",
    )
    train.add_argument(
        "--states",
        type=_up_to(MAX_HIDDEN_STATES),
        metavar="N",
        default=64,
        help="hidden states (%(default)s)",
    )
    train.add_argument("--image", action="store_true", help="condition on the image; every problem needs one")
    remap.add_argument("--model", metavar="NAME", required=True, help="whose tokenizer to move to")
    scenes.add_argument("--out", type=Path, metavar="DIR", required=True)
    scenes.add_argument(
        "--count", type=_up_to(100_000), metavar="N", default=100, help="default: %(default)s"
    )


def run(arguments: Namespace) -> Outcome:
    outcome: Outcome = arguments.run(arguments)
    return outcome


def _train(arguments: Namespace) -> Outcome:
    """Sample plans from the model, and fit a guide to them. Run it again to resume."""
    from clamp_planner.guide.train import Training, train

    planner = _planner(arguments)
    if planner.model is None and (arguments.image or arguments.alphabet == "tokens"):
        raise InputError("--image and --alphabet tokens need a model. Give --model NAME.")
    samples = _samples(arguments, planner, arguments.image)
    training = Training(arguments.alphabet, arguments.states, seed=arguments.seed, image=arguments.image)
    guide = train(samples, planner.domain, planner.model, training)
    [origin] = guide.origin
    message = (
        f"Trained on {origin['plans']} plans. Held-out log-likelihood went from "
        f"{origin['held_out_before']:.3f} to {origin['held_out']:.3f} a symbol."
    )
    return _save(guide, arguments, message, dict(origin))


def _adapt(arguments: Namespace) -> Outcome:
    """Fit a guide's emissions to another domain or other problems."""
    from clamp_planner.guide.file import read_guide
    from clamp_planner.lookahead.adapt import adapt

    source = read_guide(arguments.source)
    planner = _planner(arguments)
    source.require_tokenizer(planner.model)
    update = adapt(source, _samples(arguments, planner), planner.domain, planner.model)
    verdict = "It is kept." if update.kept else "It is dropped, so the new guide has the source's emissions."
    message = (
        f"The update takes held-out log-likelihood from {update.before:.3f} to {update.after:.3f} a symbol. "
        f"{verdict}"
    )
    return _save(
        update.guide,
        arguments,
        message,
        {"kept": update.kept, "held_out_before": update.before, "held_out": update.after},
    )


def _remap(arguments: Namespace) -> Outcome:
    """Move a guide over one model's tokens to another's."""
    from clamp_planner.guide.file import read_guide
    from clamp_planner.guide.remap import remap

    source = read_guide(arguments.source)
    options.require_new(arguments.out)
    model = build_model(arguments.model)
    if model is None:
        raise InputError("There is no tokenizer to move to. Give --model NAME.")
    guide, found = remap(source, model)
    share = (found.single + found.several) / max(len(source.alphabet.symbols), 1)
    message = (
        f"Coverage {share:.1%}: {found.single} tokens became one, {found.several} several, "
        f"and {found.unmapped} none."
    )
    return _save(guide, arguments, message, {"coverage": share, **asdict(found)})


def _scenes(arguments: Namespace) -> Outcome:
    """Write simulated problems for the bundled domain, each with its picture and instruction."""
    from clamp_bringup.sim_run.training_scenes import write_scenes

    options.prepare_folder(arguments.out)
    written = write_scenes(arguments.out, range(arguments.seed, arguments.seed + arguments.count))
    return Outcome(
        "ok",
        f"Wrote {written} problems to {arguments.out}, perceived with the fast detector.",
        {"written": written},
    )


def _planner(arguments: Namespace) -> ConstrainedPlanner:
    options.require_new(arguments.out)
    return build_planner(options.models_from(arguments), arguments.domain)


def _samples(arguments: Namespace, planner: ConstrainedPlanner, image: bool = False) -> list[Samples]:
    from clamp_planner.guide import corpus

    examples = corpus.examples_in(arguments.problems)
    for example in examples:
        if image and not example.picture:
            raise InputError(
                f"--image needs {example.problem.with_suffix('.png')}. "
                "'clamp guide scenes' makes problems with pictures."
            )
    if image and planner.model and not planner.model.reveals_image_state:
        raise InputError(f"--image needs a local vision-language model, which {planner.model.name} is not.")
    if arguments.plans:
        return corpus.supplied(planner, examples, arguments.plans, image)
    return corpus.sampled(planner, examples, arguments.samples, arguments.seed, image, _journal(arguments))


def _save(guide: TrainedGuide, arguments: Namespace, message: str, details: dict[str, object]) -> Outcome:
    from clamp_planner.guide.file import write_guide

    options.require_new(arguments.out)
    write_guide(guide, arguments.out)
    _journal(arguments).unlink(missing_ok=True)
    return Outcome("ok", f"{message} Saved {arguments.out}.", {"out": str(arguments.out), **details})


def _journal(arguments: Namespace) -> Path:
    """Where sampled plans are kept until the guide is saved, so that a run can be resumed."""
    return Path(f"{arguments.out}.unfinished")


def _add_job(
    add_parser: Callable[..., ArgumentParser], name: str, job: Callable[[Namespace], Outcome]
) -> ArgumentParser:
    parser = add_parser(name, help=job.__doc__, description=job.__doc__, allow_abbrev=False)
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON object and nothing else"
    )
    parser.set_defaults(run=job)
    return parser


def _up_to(limit: int) -> Callable[[str], int]:
    def count(text: str) -> int:
        if not 1 <= options.whole_number(text) <= limit:
            raise ArgumentTypeError(f"'{text}' is not between 1 and {limit}")
        return int(text)

    return count
