"""Plans to learn from, and how they are split and spelled."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.plan import Step
from clamp_planner.lookahead.alphabet import END, Alphabet, spelling
from clamp_planner.models.protocol import LanguageModel
from clamp_planner.pddl.model import Domain

_HELD_OUT = 5
"""One task in this many is held out."""


@dataclass(frozen=True, eq=False)
class Samples:
    """The plans that were sampled or supplied for one task."""

    objects: Sequence[str]
    """In the order of mention."""
    plans: Sequence[Sequence[Step]]
    hidden_state: Floats | None = None
    """The model's, at the end of the prompt."""


def split(samples: Sequence[Samples], seed: int = 0) -> tuple[list[Samples], list[Samples]]:
    """Returns the samples to learn from, and those held out.

    Whole tasks are held out, unless there are too few. Fewer than two plans raise `InputError`.
    """
    if len(samples) < _HELD_OUT:
        samples = [replace(task, plans=[plan]) for task in samples for plan in task.plans]
    if len(samples) < 2:
        raise InputError("Two plans are needed at least, since some are held out. Give more problems.")
    shuffled = random.Random(seed).sample(list(samples), len(samples))
    held_out = math.ceil(len(samples) / _HELD_OUT)
    return shuffled[held_out:], shuffled[:held_out]


class EncodedPlans(NamedTuple):
    alphabet: Alphabet
    fitting: list[list[int]]
    held_out: list[list[int]]


def encode(
    fitting: Sequence[Samples],
    held_out: Sequence[Samples],
    alphabet: Alphabet,
    domain: Domain,
    model: LanguageModel | None,
) -> EncodedPlans:
    """Turns plans into an HMM's sequences. The alphabet gains the symbols of the plans to be fitted."""
    fitting_plans = spelled_plans(fitting, alphabet, model)
    held_out_plans = spelled_plans(held_out, alphabet, model)
    verbs = domain.actions if alphabet.kind == "meta" else ()
    alphabet = alphabet.extended(chain(*fitting_plans, verbs), model)
    return EncodedPlans(alphabet, sequences(fitting_plans, alphabet), sequences(held_out_plans, alphabet))


def spelled_plans(
    samples: Sequence[Samples], alphabet: Alphabet, model: LanguageModel | None
) -> list[list[str]]:
    """Returns the symbols of each plan of each task."""
    plans = []
    for task in samples:
        spell = spelling(alphabet.kind, task.objects, model)
        for plan in task.plans:
            plans.append([symbol for step in plan for symbol in spell(step)])
    return plans


def sequences(plans: Sequence[Sequence[str]], alphabet: Alphabet) -> list[list[int]]:
    """Returns the emission columns of each spelled plan, followed by `END`."""
    return [[*alphabet.columns(plan), END] for plan in plans]
