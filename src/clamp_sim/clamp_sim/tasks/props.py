"""The things that tasks draw on, and their instructions' words."""

from collections.abc import Sequence

import numpy as np

from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.thing import Thing

_TASK_COLORS = ("red", "green", "blue", "yellow", "purple")


def paints(rng: np.random.Generator) -> list[str]:
    """Five colours, shuffled."""
    return [str(color) for color in rng.permutation(_TASK_COLORS)]


def blocks(colors: Sequence[str]) -> dict[str, Thing]:
    return {f"{color}_block": objects.block(color) for color in colors}


def fruit(rng: np.random.Generator, count: int) -> dict[str, Thing]:
    kinds = [objects.apple(str(rng.choice(["red", "green"]))), objects.orange(), objects.lemon()]
    return {kinds[index].label: kinds[index] for index in rng.permutation(len(kinds))[:count]}


def put(goal: Sequence[Relation], joined_by: str = " and ") -> str:
    """The instruction that asks for these relations."""
    clauses = (f"the {r.subject} {r.kind} the {r.target}".replace("_", " ") for r in goal)
    return f"put {joined_by.join(clauses)}"
