"""Random layouts within the arm's reach and the camera's view."""

import math
from collections.abc import Mapping

import numpy as np

from clamp_sim.mjcf import Placement
from clamp_sim.objects import Thing

_NEAR, _FAR, _SIDE = 0.24, 0.68, 0.36
_REACH = 0.66
_GAP = 0.035
_TRIES = 20_000


def scatter(things: Mapping[str, Thing], rng: np.random.Generator) -> list[Placement]:
    """With room for a finger between any two things."""
    order = sorted(things.items(), key=lambda item: -item[1].radius)
    placed: list[Placement] = []
    for _ in range(_TRIES):
        name, thing = order[len(placed)]
        x = rng.uniform(_NEAR + thing.radius, _FAR - thing.radius)
        y = rng.uniform(thing.radius - _SIDE, _SIDE - thing.radius)
        gaps = (math.hypot(x - p.x, y - p.y) - thing.radius - p.thing.radius for p in placed)
        if math.hypot(x, y) < _REACH and all(gap > _GAP for gap in gaps):
            placed.append(Placement(name, thing, x, y, rng.uniform(-math.pi, math.pi)))
            if len(placed) == len(order):
                return placed
    raise ValueError(f"{len(things)} things do not fit on the table")
