"""Random layouts within the arm's reach and the camera's view."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from clamp_sim.furniture import Furniture
from clamp_sim.mjcf import Fitting, Placement
from clamp_sim.objects import Thing

_NEAR, _FAR, _SIDE = 0.24, 0.68, 0.36
_REACH = 0.66
_GAP = 0.035
_TRIES, _FRESH_STARTS = 4000, 50
_CAMERA = np.array([1.0, 0.0, 0.6])

Circle = tuple[float, float, float]
"""x, y and radius."""


def scatter(
    things: Mapping[str, Thing], rng: np.random.Generator, fittings: Sequence[Fitting] = ()
) -> list[Placement]:
    """With room for a finger between any two things."""
    for _ in range(_FRESH_STARTS):
        placed: list[Placement] = []
        for name, thing in sorted(things.items(), key=lambda item: -item[1].radius):
            spot = free_spot(thing.radius, [(p.x, p.y, p.thing.radius) for p in placed], fittings, rng)
            if spot is None:
                break
            placed.append(Placement(name, thing, *spot, rng.uniform(-math.pi, math.pi)))
        else:
            return placed
    raise ValueError(f"{len(things)} things do not fit on the table")


def free_spot(
    radius: float, taken: Sequence[Circle], fittings: Sequence[Fitting], rng: np.random.Generator
) -> tuple[float, float] | None:
    for _ in range(_TRIES):
        x, y = rng.uniform(_NEAR + radius, _FAR - radius), rng.uniform(radius - _SIDE, _SIDE - radius)
        clear = all(math.hypot(x - a, y - b) - radius - other > _GAP for a, b, other in taken)
        if math.hypot(x, y) < _REACH and clear and not any(_is_in_the_way(f, x, y, radius) for f in fittings):
            return x, y
    return None


def fitted(name: str, furniture: Furniture, rng: np.random.Generator, side: int) -> Fitting:
    """At the back and to one side, roughly facing the camera, as one would set it up."""
    x, y = rng.uniform(0.31, 0.37), side * rng.uniform(0.17, 0.24)
    return Fitting(name, furniture, x, y, math.atan2(-y, _CAMERA[0] - x) + rng.uniform(-0.2, 0.2))


def _is_in_the_way(fitting: Fitting, x: float, y: float, radius: float) -> bool:
    """Or hidden behind it."""
    fixture, spot = fitting.fixture, np.array([x, y, 0])
    sight = spot + np.linspace(0, fixture.body.top / _CAMERA[2], 4)[:, None] * (_CAMERA - spot)
    beside = fixture.sweeps(spot, radius + _GAP) | (fixture.body.depth_of(spot) > -radius - _GAP)
    return bool(beside or (fixture.sweeps(sight, radius) | (fixture.body.depth_of(sight) > -radius)).any())
