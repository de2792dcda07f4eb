"""Plans to learn from, and how they are split and spelled."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.plan import Step
from clamp_planner.lookahead.alphabet import END, Alphabet, spelling
from clamp_planner.models.protocol import LanguageModel

_HELD_OUT = 5
"""One in this many."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Of one task."""

    objects: Sequence[str]
    """In the order of mention."""
    plans: Sequence[Sequence[Step]]
    hidden_state: Floats | None = None
    """The model's, at the end of the prompt."""


def split(samples: Sequence[Samples], seed: int = 0) -> tuple[list[Samples], list[Samples]]:
    """To learn from, and held out. Whole tasks are held out, unless there are too few."""
    if len(samples) < _HELD_OUT:
        samples = [replace(task, plans=[plan]) for task in samples for plan in task.plans]
    if len(samples) < 2:
        raise InputError("Two plans are needed at least, since some are held out. Give more problems.")
    shuffled = random.Random(seed).sample(list(samples), len(samples))
    held_out = -(-len(samples) // _HELD_OUT)
    return shuffled[held_out:], shuffled[:held_out]


def spelled_plans(
    samples: Sequence[Samples], alphabet: Alphabet, model: LanguageModel | None
) -> list[list[str]]:
    plans = []
    for task in samples:
        spell = spelling(alphabet.kind, task.objects, model)
        plans += [[symbol for step in plan for symbol in spell(step)] for plan in task.plans]
    return plans


def sequences(plans: Sequence[Sequence[str]], alphabet: Alphabet) -> list[list[int]]:
    return [[*alphabet.columns(plan), END] for plan in plans]
