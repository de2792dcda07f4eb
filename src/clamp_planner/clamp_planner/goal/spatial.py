"""Picks among like things by where they are, as the camera sees them, or by size."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError
from clamp_core.scene import Entity
from clamp_core.spatial import gap_between
from clamp_planner.goal.grammar import english
from clamp_planner.goal.things import Referent, listed

_CLEAR_DISTANCE = 0.02
"""In metres."""
_ABOUT = 0.16
"""In metres. What is farther than this from a place is not said to be at it, even loosely."""
_CLEARLY_FARTHER = 1.5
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


def names_middle_of_table(words: Sequence[str]) -> bool:
    return len(words) == 2 and words[0] == "table" and words[1] in english.MIDDLES


def at_middle_of_table(things: Sequence[Referent], camera: Floats) -> list[Referent]:
    """No camera need see a table's edges, so its middle is taken to be where the camera is aimed."""

    def off_aim(entity: Entity) -> float:
        reach = (entity.bottom - camera[2, 3]) / min(camera[2, 2], -_LEAST_HEIGHT)
        return math.dist(entity.position[:2], camera[:2, 3] + reach * camera[:2, 2])

    distances = {thing: off_aim(thing.entity) for thing in things if thing.entity}
    return _nearest({thing: each for thing, each in distances.items() if each < _ABOUT})


def nearest_to(things: Sequence[Referent], places: Sequence[Referent]) -> list[Referent]:
    """For "the cup next to the jar": the nearest, or all that are about as near. None may be near at all."""
    gaps = {}
    for thing in things:
        others = [place.entity for place in places if place.entity and place is not thing]
        if thing.entity and others:
            gaps[thing] = max(0.0, min(gap_between(thing.entity, other) for other in others))
    return _nearest({thing: gap for thing, gap in gaps.items() if gap < _ABOUT})


def _nearest(distances: Mapping[Referent, float]) -> list[Referent]:
    ranked = sorted(distances, key=distances.__getitem__)
    return [t for t in ranked if distances[t] < _CLEARLY_FARTHER * distances[ranked[0]] + _CLEAR_DISTANCE]


def told_apart(things: Sequence[Referent], camera: Floats) -> list[str]:
    """Their names. Where those differ only by a number, which nobody can see, each gets its position too."""
    places: dict[Referent, str] = {}
    if len({thing.spoken_name for thing in things}) < len(things):
        for word in ("nearest", "farthest", "middle", "left", "right"):
            with suppress(RefusalError):
                places[select(word, things, camera)] = word
    return [f"{thing.name} ({places[thing]})" if thing in places else thing.name for thing in things]
