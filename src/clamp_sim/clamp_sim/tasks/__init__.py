"""Simulated tasks: a seeded layout, an instruction and the goal that it stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.objects import PAINTS, Thing
from clamp_sim.tasks.layout import scatter


@dataclass(frozen=True)
class SimTask:
    instruction: str
    goal: Sequence[Relation]
    """Over the placements' names."""
    placements: Sequence[Placement]


def apple_in_bowl(seed: int) -> SimTask:
    """An apple, a bowl, a plate, two blocks and two other things."""
    rng = np.random.default_rng(seed)
    first, second, bowl, mug = map(str, rng.permutation([name for name in PAINTS if name != "white"])[:4])
    things: dict[str, Thing] = {
        "apple": objects.apple(str(rng.choice(["red", "green"]))),
        "bowl": objects.bowl(bowl),
        "plate": objects.plate(),
        f"{first}_block": objects.block(first),
        f"{second}_block": objects.block(second),
    }
    extras = [objects.banana(), objects.orange(), objects.lemon(), objects.mug(mug)]
    things |= {extras[index].label: extras[index] for index in rng.permutation(len(extras))[:2]}
    return SimTask("put the apple in the bowl", [Relation("in", "apple", "bowl")], scatter(things, rng))


TASKS: dict[str, Callable[[int], SimTask]] = {"apple-bowl": apple_in_bowl}
