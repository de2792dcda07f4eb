"""Options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import fields
from pathlib import Path

from clamp_core.config import Models
from clamp_core.errors import InputError

_STAGES = {
    "planner": ("--model", "writes the plan; 'none' leaves the choice to the guide"),
    "reader": ("--reader", "judges synonyms and categories in the instruction; 'none' for words alone"),
    "segmenter": ("--segmenter", "a SAM 2 model that outlines objects"),
    "namer": ("--namer", "a vision-language model that offers names for objects"),
    "matcher": ("--matcher", "a SigLIP model that picks names and matches phrases"),
}
PLANNING = ("planner", "reader")
PERCEPTION = ("segmenter", "namer", "matcher")


def add_model_options(parser: ArgumentParser, *stages: str) -> None:
    group = parser.add_argument_group("models", "Each is a Hugging Face name or a local folder.")
    group.add_argument(
        "--profile", choices=["cpu"], default="cpu", help="the default models; they use a GPU if there is one"
    )
    for stage in stages:
        flag, purpose = _STAGES[stage]
        group.add_argument(
            flag, dest=stage, metavar="NAME", default=getattr(Models, stage), help=f"{purpose} (%(default)s)"
        )
    group.add_argument(
        "--device", default=Models.device, help="a torch device such as cpu or cuda:0 (%(default)s)"
    )


def models_from(arguments: Namespace) -> Models:
    return Models(
        **{f.name: getattr(arguments, f.name) for f in fields(Models) if hasattr(arguments, f.name)}
    )


def whole_number(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise ArgumentTypeError(f"'{text}' is not a whole number of at least zero")
    return int(text)


def amount(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ArgumentTypeError(f"'{text}' is not a number of at least zero")
    return float(text)


def prepare_folder(folder: Path) -> None:
    """Before slow work, so that a bad path does not waste it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Choose another place.") from error
