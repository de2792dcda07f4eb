"""Options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from pathlib import Path

from clamp_core.config import PROFILES, Models
from clamp_core.errors import InputError
from clamp_core.files import read_pddl
from clamp_core.plan import Source
from clamp_planner.domains import BUNDLED_DOMAIN

_STAGES = {
    "planner": ("--model", "writes the plan; 'none' leaves the choice to the guide"),
    "reader": ("--reader", "reads what is no plain command, synonyms and categories; or 'none'"),
    "segmenter": ("--segmenter", "a SAM 2 model that outlines objects"),
    "namer": ("--namer", "a vision-language model that offers further names for objects"),
    "matcher": ("--matcher", "a SigLIP model that picks names and matches phrases"),
    "pointer": ("--pointer", "a Molmo model that finds and names objects, in place of those two"),
}
_MOST_DIGITS = 18
_LONGEST_SECONDS = 1_000_000
PLANNING = ("planner", "reader")
PERCEPTION = ("segmenter", "namer", "matcher", "pointer")


def add_model_options(parser: ArgumentParser, *stages: str) -> None:
    group = parser.add_argument_group(
        "models",
        "Each is a Hugging Face name or a local folder. --model, "
        "--reader and --pointer may be a server's URL.",
    )
    group.add_argument(
        "--profile",
        choices=PROFILES,
        default="cpu",
        help="the default models; cpu uses a GPU if there is one",
    )
    for stage in stages:
        flag, purpose = _STAGES[stage]
        group.add_argument(flag, dest=stage, metavar="NAME", help=f"{purpose} ({getattr(Models, stage)})")
    if "segmenter" in stages:
        group.add_argument(
            "--things",
            metavar="FILE",
            help="of taught things, or 'none' (~/.local/state/clamp/things/things.json)",
        )
    group.add_argument(
        "--device", default=Models.device, help="a torch device such as cpu or cuda:0 (%(default)s)"
    )


def add_domain_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--domain", type=Path, metavar="FILE", default=BUNDLED_DOMAIN, help="default: the bundled tabletop"
    )
    add_rules_option(parser)


def add_rules_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--rules", type=Path, metavar="FILE", action="append", help="safety rules, as PDDL3 constraints"
    )


def add_reply_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--reply",
        type=_reply,
        metavar="TEXT",
        action="append",
        default=[],
        help="the answer to the question that it asks; repeat it for each further question",
    )


def add_records_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--records", type=Path, metavar="DIR", help="holds a folder for each run (~/.local/state/clamp/runs)"
    )


def rules_from(arguments: Namespace) -> Source | None:
    """The text of `--rules`, if it is given."""
    # The usual "last one wins" would silently drop the rules of the first.
    if len(arguments.rules or ()) > 1:
        raise InputError("--rules is given more than once. Put all the rules in one file.")
    rules = read_pddl(arguments.rules[0]) if arguments.rules else None
    if rules and not rules.text.strip():
        raise InputError(f"{rules.name} is empty. Write the rules in it, or leave out --rules.")
    return rules


def models_from(arguments: Namespace) -> Models:
    """The models of `--profile`, apart from those that other options name."""
    chosen = {field.name: getattr(arguments, field.name, None) for field in fields(Models)}
    return Models.of_profile(arguments.profile, **chosen)


def _reply(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("it is empty; give one of the question's options")
    return text


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > _MOST_DIGITS:
        raise ArgumentTypeError(f"'{text}' is not a whole number of at least zero")
    return int(text)


def amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ArgumentTypeError(f"'{text}' is not a number of at least zero")
    return float(text)


def duration(text: str) -> float:
    if not 0 < float(text) <= _LONGEST_SECONDS:
        raise ArgumentTypeError(
            f"'{text}' is not a number of seconds above zero and up to {_LONGEST_SECONDS}"
        )
    return float(text)


def prepare_folder(folder: Path) -> None:
    """Makes the folder. Call this before slow work, so that a bad path does not waste it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another place.") from error


def require_new(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and is never overwritten. Name another file, or remove it.")
    prepare_folder(path.parent)
