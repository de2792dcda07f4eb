"""Picks among like things by where they are, as the camera sees them, or by size."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError
from clamp_core.scene import Entity
from clamp_planner.goal.grammar import english
from clamp_planner.goal.things import Referent, listed

_CLEAR_DISTANCE = 0.02
"""In metres."""
_CLEAR_RATIO = 1.12
_LEAST_HEIGHT = 0.001
"""In metres. It keeps the logarithm of a flat thing's height finite."""


def _rightward(entity: Entity, camera: Floats) -> float:
    return float(np.array(entity.position[:2]) @ camera[:2, 0]) / _CLEAR_DISTANCE


def _distance(entity: Entity, camera: Floats) -> float:
    return float(np.linalg.norm(entity.position[:2] - camera[:2, 3])) / _CLEAR_DISTANCE


def _size(entity: Entity, _: Floats) -> float:
    return float(np.log(np.linalg.norm(entity.extent)) / np.log(_CLEAR_RATIO))


def _height(entity: Entity, _: Floats) -> float:
    return float(np.log(max(entity.extent[2], _LEAST_HEIGHT)) / np.log(_CLEAR_RATIO))


class _Selector(NamedTuple):
    measure: Callable[[Entity, Floats], float]
    """Takes a thing and the camera's pose. Its unit is the smallest difference that is clear to the eye."""
    picks: Literal["least", "middle", "most"]


_SELECTORS = {
    "leftmost": _Selector(_rightward, "least"),
    "rightmost": _Selector(_rightward, "most"),
    "middle": _Selector(_rightward, "middle"),
    "nearest": _Selector(_distance, "least"),
    "farthest": _Selector(_distance, "most"),
    "smallest": _Selector(_size, "least"),
    "largest": _Selector(_size, "most"),
    "shortest": _Selector(_height, "least"),
    "tallest": _Selector(_height, "most"),
}


def select(word: str, things: Sequence[Referent], camera: Floats) -> Referent:
    """The thing that a word of `english.SELECTORS` picks, as seen from the camera's 4 by 4 pose.

    Raises `RefusalError` if the things are not seen, or if none stands out clearly.
    """
    measure, picks = _SELECTORS[english.SELECTORS[word]]
    if any(thing.entity is None for thing in things):
        raise RefusalError(
            f"I cannot tell which is '{word}' without seeing them. Name one of: {listed(things)}."
        )
    ranked = [(measure(thing.entity, camera), thing) for thing in things if thing.entity]
    ranked.sort(key=lambda pair: pair[0])
    index = {"least": 0, "middle": len(ranked) // 2, "most": -1}[picks]
    value, chosen = ranked[index]
    has_no_middle = picks == "middle" and len(ranked) % 2 == 0
    has_close_rival = any(abs(other - value) < 1 for other, thing in ranked if thing is not chosen)
    if has_no_middle or has_close_rival:
        raise RefusalError(f"None is clearly the '{word}' one. Name one of: {listed(things)}.")
    return chosen


def told_apart(things: Sequence[Referent], camera: Floats) -> list[str]:
    """Their names. Where those differ only by a number, which nobody can see, each gets its position too."""
    places: dict[Referent, str] = {}
    if len({thing.spoken_name for thing in things}) < len(things):
        for word in ("nearest", "farthest", "middle", "left", "right"):
            with suppress(RefusalError):
                places[select(word, things, camera)] = word
    return [f"{thing.name} ({places[thing]})" if thing in places else thing.name for thing in things]
