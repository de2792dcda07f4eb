"""Picks among like things by where they are, as the camera sees them, or by size."""

from collections.abc import Callable, Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError
from clamp_core.scene import Entity
from clamp_planner.goal.things import Referent, listed

_CLEAR_DISTANCE = 0.02
_CLEAR_RATIO = 1.12


def _rightward(entity: Entity, camera: Floats) -> float:
    return float(np.array(entity.position[:2]) @ camera[:2, 0]) / _CLEAR_DISTANCE


def _distance(entity: Entity, camera: Floats) -> float:
    return float(np.linalg.norm(entity.position[:2] - camera[:2, 3])) / _CLEAR_DISTANCE


def _size(entity: Entity, _: Floats) -> float:
    return float(np.log(np.linalg.norm(entity.extent)) / np.log(_CLEAR_RATIO))


def _height(entity: Entity, _: Floats) -> float:
    return float(np.log(max(entity.extent[2], 1e-3)) / np.log(_CLEAR_RATIO))


# Each measure is in units of a difference that is clear to the eye. The index picks from the sorted things.
SELECTORS: dict[str, tuple[Callable[[Entity, Floats], float], int | None]] = {
    word: (measure, index)
    for words, measure, index in (
        ("leftmost left", _rightward, 0),
        ("rightmost right", _rightward, -1),
        ("middle center centre", _rightward, None),
        ("nearest closest nearer closer front", _distance, 0),
        ("farthest furthest farther further far back rear", _distance, -1),
        ("smallest smaller small little", _size, 0),
        ("largest biggest larger bigger large big", _size, -1),
        ("shortest shorter short", _height, 0),
        ("tallest taller tall", _height, -1),
    )
    for word in words.split()
}


def select(word: str, things: Sequence[Referent], camera: Floats) -> Referent:
    measure, index = SELECTORS[word]
    if any(thing.entity is None for thing in things):
        raise RefusalError(
            f"I cannot tell which is '{word}' without seeing them. Name one of: {listed(things)}."
        )
    ranked = sorted(((measure(t.entity, camera), t) for t in things if t.entity), key=lambda pair: pair[0])
    value, chosen = ranked[len(ranked) // 2 if index is None else index]
    no_middle = index is None and len(ranked) % 2 == 0
    if no_middle or any(abs(other - value) < 1 for other, thing in ranked if thing is not chosen):
        raise RefusalError(f"None is clearly the '{word}' one. Name one of: {listed(things)}.")
    return chosen
