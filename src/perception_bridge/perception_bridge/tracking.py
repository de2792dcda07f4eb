"""Keeps each object's name from frame to frame."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from clamp_core.arrays import Floats
from clamp_core.progress import with_progress
from clamp_core.protocols import Description
from perception_bridge.colors import color_distance, color_name
from perception_bridge.geometry.lift import Shape

_STILL = 0.025
_SAME_COLOR = 0.16
_SHADED_COLOR = 0.35
_SURFACE_NOISE = 0.005
_SAME_SIZE = 0.015
_IMPOSSIBLE = 1e6
_MAX_MISSING = 200


@dataclass(frozen=True, eq=False)
class Sighting:
    shape: Shape
    color: Floats
    in_container: bool
    describe: Callable[[], Description]
    fixture: str = ""
    """The one that it is in, if any."""

    @cached_property
    def description(self) -> Description:
        return self.describe()


@dataclass(eq=False)
class Track:
    name: str
    color: str
    description: Description
    shape: Shape
    rgb: Floats
    size: Floats
    """Length and width when first seen; later views may be partly hidden."""
    looks_missed: int = 0
    fixture: str = ""


class Tracker:
    """Things that stayed put keep their names. One that turns up elsewhere takes the name of a missing
    look-alike, the one that went missing last if there are twins."""

    def __init__(self, reserved: Sequence[str] = ()) -> None:
        self._tracks: list[Track] = []
        self._used_names = set(reserved)
        self._shut: Collection[str] = ()

    def update(self, sightings: Sequence[Sighting], shut: Collection[str] = ()) -> list[Track]:
        """The track of each sighting. `shut` are the fixtures whose inside is hidden."""
        matched, self._shut = self._match(sightings), shut
        new = [index for index in range(len(sightings)) if index not in matched]
        stems = {index: _stem(sightings[index]) for index in with_progress(new, "Naming objects")}
        twins = Counter(stems.values())
        for index in new:
            sighting = sightings[index]
            name = self._unused(stems[index], numbered=twins[stems[index]] > 1)
            shape = sighting.shape
            matched[index] = Track(
                name, color_name(sighting.color), sighting.description, shape, sighting.color, _size(shape)
            )
            self._tracks.append(matched[index])
        for track in self._tracks:
            track.looks_missed += 1
        for index, track in matched.items():
            shape = sightings[index].shape
            if shape.kind == "object" != track.shape.kind and _same_surface(shape, track.shape):
                # A covered plate is still a plate.
                shape = replace(shape, kind=track.shape.kind, opening=track.shape.opening)
            track.shape, track.looks_missed, track.fixture = shape, 0, sightings[index].fixture
        self._tracks.sort(key=lambda track: track.looks_missed)
        del self._tracks[len(sightings) + _MAX_MISSING :]
        return [matched[index] for index in range(len(sightings))]

    def _match(self, sightings: Sequence[Sighting]) -> dict[int, Track]:
        matched: dict[int, Track] = {}
        for cost in (_cost_if_still, _cost_if_moved):
            indices = [index for index in range(len(sightings)) if index not in matched]
            tracks = [track for track in self._tracks if track not in matched.values()]
            costs = np.array(
                [[self._cost(cost, sightings[index], track) for track in tracks] for index in indices]
            )
            for row, column in zip(
                *linear_sum_assignment(costs.reshape(len(indices), len(tracks))), strict=True
            ):
                if costs[row, column] < _IMPOSSIBLE:
                    matched[indices[row]] = tracks[column]
        return matched

    def _cost(self, cost: Callable[[Sighting, Track], float], sighting: Sighting, track: Track) -> float:
        """What a drawer shows as it opens was in there before, whatever looks like it elsewhere."""
        is_another = sighting.fixture in self._shut and sighting.fixture != track.fixture
        return _IMPOSSIBLE if is_another else cost(sighting, track)

    def _unused(self, stem: str, numbered: bool) -> str:
        numbered = numbered or bool({stem, f"{stem}_1"} & self._used_names)
        names = (f"{stem}_{n}" if numbered else stem for n in count(2 if stem in self._used_names else 1))
        name = next(name for name in names if name not in self._used_names)
        self._used_names.add(name)
        return name


def _cost_if_still(sighting: Sighting, track: Track) -> float:
    now, before = sighting.shape, track.shape
    tint = color_distance(sighting.color, track.rgb)
    shift = float(np.linalg.norm(now.center - before.center))
    if track.looks_missed or shift > before.length or tint > _SHADED_COLOR:
        return _IMPOSSIBLE
    nudged = shift < _STILL and abs(now.top - before.top) < _STILL and 0.5 < now.length / track.size[0] < 1.6
    return shift + tint if (nudged and tint < _SAME_COLOR) or _same_surface(now, before) else _IMPOSSIBLE


def _same_surface(first: Shape, second: Shape) -> bool:
    """Something put on a thing hides and shades part of it; the part that still shows has not moved."""
    return any(
        np.mean(KDTree(whole.points).query(part.points[:300])[0] < _SURFACE_NOISE) > 0.8
        for part, whole in ((first, second), (second, first))
    )


def _cost_if_moved(sighting: Sighting, track: Track) -> float:
    """Colour and size alone would take an orange ball for the missing orange, so the models must agree."""
    tint = color_distance(sighting.color, track.rgb)
    growth = _size(sighting.shape) - track.size
    if tint > _SAME_COLOR or growth[0] > _SAME_SIZE + track.size[0] / 3:
        return _IMPOSSIBLE
    seen, known = sighting.description, track.description
    # A container hides too much to name a thing by: a glimpse, or what was out of sight for just one look.
    glimpsed = sighting.in_container and (
        sighting.shape.length * sighting.shape.width < 0.6 * track.size.prod() or track.looks_missed == 1
    )
    alike = seen.resembles(known) or seen.label == known.label
    if not (alike or glimpsed or seen.matches(known.label) or known.matches(seen.label)):
        return _IMPOSSIBLE
    distance = float(np.linalg.norm(sighting.shape.center - track.shape.center))
    return (not alike) + tint + 0.05 * min(track.looks_missed, 5) + 0.1 * distance


def _size(shape: Shape) -> Floats:
    return np.array([shape.length, shape.width])


def _stem(sighting: Sighting) -> str:
    color, label = color_name(sighting.color), sighting.description.label
    return re.sub(r"[^a-z0-9]+", "_", label if label == color else f"{color} {label}")
