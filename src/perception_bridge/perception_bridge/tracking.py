"""Keeps each object's name from frame to frame."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from clamp_core.arrays import Floats
from clamp_core.progress import with_progress
from clamp_core.protocols import Description
from perception_bridge.colors import color_distance, color_name
from perception_bridge.geometry.lift import Shape

# Lengths are in metres, and differences of colour are those of `color_distance`.
_NUDGE = 0.025
_SAME_COLOR = 0.16
_SHADED_COLOR = 0.35
_SAME_SIZE = 0.015
# How a thing's length may seem to change while it stays put.
_LEAST_LENGTH_RATIO = 0.5
_MOST_LENGTH_RATIO = 1.6
# Two clouds show one surface if most of a sample of one lies within the noise of the other.
_SURFACE_NOISE = 0.005
_SURFACE_SAMPLE = 300
_SURFACE_SHARE = 0.8
# A sighting with less than this share of a thing's footprint is only a glimpse.
_GLIMPSE_SHARE = 0.6

_IMPOSSIBLE = 1e6
_COST_IF_UNLIKE = 1.0
_COST_PER_LOOK_MISSED = 0.05
_MOST_LOOKS_COUNTED = 5
_COST_PER_METRE = 0.1

_MAX_MISSING_TRACKS = 200


@dataclass(frozen=True, eq=False)
class Sighting:
    """One object in one frame."""

    shape: Shape
    color: Floats
    """RGB from 0 to 1."""
    in_container: bool
    describe: Callable[[], Description]
    """It is slow, so it is called only if place and colour do not tell which object this is."""
    fixture: str | None = None
    """The name of the fixture that it is in or on."""

    @cached_property
    def description(self) -> Description:
        return self.describe()


@dataclass(eq=False)
class Track:
    """One object over many frames. Its shape and fixture are the last seen, and the rest the first."""

    name: str
    color: str
    description: Description
    shape: Shape
    rgb: Floats
    size: Floats
    """Length and width when first seen; later views may be partly hidden."""
    looks_missed: int = 0
    fixture: str | None = None


class Tracker:
    """Things that stayed put keep their names.

    A thing that turns up elsewhere takes the name of a missing look-alike. Among twins, that is the one that
    went missing last.
    """

    def __init__(self, reserved_names: Sequence[str] = ()) -> None:
        self._tracks: list[Track] = []
        self._used_names = set(reserved_names)
        self._shut_at_last_look: Collection[str] = ()

    def update(self, sightings: Sequence[Sighting], shut_fixtures: Collection[str] = ()) -> list[Track]:
        """Returns the track of each sighting in a new frame. The inside of `shut_fixtures` is hidden."""
        matched = self._match(sightings)
        self._shut_at_last_look = shut_fixtures
        newcomers = {index: sighting for index, sighting in enumerate(sightings) if index not in matched}
        matched |= self._start_tracks(newcomers)

        for track in self._tracks:
            track.looks_missed += 1
        for index, track in matched.items():
            _follow(track, sightings[index])

        # Forget those that have been missing the longest.
        self._tracks.sort(key=lambda track: track.looks_missed)
        del self._tracks[len(sightings) + _MAX_MISSING_TRACKS :]
        return [matched[index] for index in range(len(sightings))]

    def _match(self, sightings: Sequence[Sighting]) -> dict[int, Track]:
        """Returns the known tracks by the index of their sighting. What stayed put is matched first."""
        matched: dict[int, Track] = {}
        for cost_of in (_cost_if_still, _cost_if_moved):
            indices = [index for index in range(len(sightings)) if index not in matched]
            tracks = [track for track in self._tracks if track not in matched.values()]
            costs = np.full((len(indices), len(tracks)), _IMPOSSIBLE)
            for row, index in enumerate(indices):
                for column, track in enumerate(tracks):
                    if not self._was_shut_away(sightings[index], track):
                        costs[row, column] = cost_of(sightings[index], track)
            rows, columns = linear_sum_assignment(costs)
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
                if costs[row, column] < _IMPOSSIBLE:
                    matched[indices[row]] = tracks[column]
        return matched

    def _was_shut_away(self, sighting: Sighting, track: Track) -> bool:
        """What a drawer shows as it opens was in there before, whatever looks like it elsewhere."""
        return sighting.fixture in self._shut_at_last_look and sighting.fixture != track.fixture

    def _start_tracks(self, newcomers: dict[int, Sighting]) -> dict[int, Track]:
        stems = {
            index: _name_stem(newcomers[index]) for index in with_progress(list(newcomers), "Naming objects")
        }
        stem_counts = Counter(stems.values())
        started = {}
        for index, sighting in newcomers.items():
            stem = stems[index]
            started[index] = Track(
                name=self._take_name(stem, has_twin=stem_counts[stem] > 1),
                color=color_name(sighting.color),
                description=sighting.description,
                shape=sighting.shape,
                rgb=sighting.color,
                size=_size(sighting.shape),
            )
        self._tracks += started.values()
        return started

    def _take_name(self, stem: str, has_twin: bool) -> str:
        """Returns a name that was never given before. After `red_block` comes `red_block_2`."""
        name = stem
        if has_twin or stem in self._used_names or f"{stem}_1" in self._used_names:
            number = 2 if stem in self._used_names else 1
            while f"{stem}_{number}" in self._used_names:
                number += 1
            name = f"{stem}_{number}"
        self._used_names.add(name)
        return name


def _follow(track: Track, sighting: Sighting) -> None:
    shape = sighting.shape
    # A covered plate is still a plate.
    if shape.kind == "object" and track.shape.kind != "object" and _same_surface(shape, track.shape):
        shape = replace(shape, kind=track.shape.kind, opening=track.shape.opening)
    # A gripper at its handle can make an open drawer seem ajar. What has not moved is still in it.
    has_moved = np.linalg.norm(shape.center - track.shape.center) > _NUDGE
    if sighting.fixture or has_moved:
        track.fixture = sighting.fixture
    track.shape = shape
    track.looks_missed = 0


def _cost_if_still(sighting: Sighting, track: Track) -> float:
    now = sighting.shape
    before = track.shape
    color_change = color_distance(sighting.color, track.rgb)
    shift = float(np.linalg.norm(now.center - before.center))
    if track.looks_missed or shift > before.length or color_change > _SHADED_COLOR:
        return _IMPOSSIBLE
    only_nudged = (
        shift < _NUDGE
        and abs(now.top - before.top) < _NUDGE
        and _LEAST_LENGTH_RATIO < now.length / track.size[0] < _MOST_LENGTH_RATIO
        and color_change < _SAME_COLOR
    )
    if only_nudged or _same_surface(now, before):
        return shift + color_change
    return _IMPOSSIBLE


def _same_surface(first: Shape, second: Shape) -> bool:
    """Something put on a thing hides and shades part of it; the part that still shows has not moved."""
    return _lies_on_surface(first, second) or _lies_on_surface(second, first)


def _lies_on_surface(part: Shape, whole: Shape) -> bool:
    distances, _ = KDTree(whole.points).query(part.points[:_SURFACE_SAMPLE])
    return bool(np.mean(distances < _SURFACE_NOISE) > _SURFACE_SHARE)


def _cost_if_moved(sighting: Sighting, track: Track) -> float:
    """Colour and size alone would take an orange ball for the missing orange, so the models must agree."""
    color_change = color_distance(sighting.color, track.rgb)
    first_length = track.size[0]
    growth = sighting.shape.length - first_length
    if color_change > _SAME_COLOR or growth > _SAME_SIZE + first_length / 3:
        return _IMPOSSIBLE
    seen = sighting.description
    known = track.description
    if seen.resembles(known) or seen.label == known.label:
        unlikeness = 0.0
    elif _is_glimpse(sighting, track) or seen.matches(known.label) or known.matches(seen.label):
        unlikeness = _COST_IF_UNLIKE
    else:
        return _IMPOSSIBLE
    absence = _COST_PER_LOOK_MISSED * min(track.looks_missed, _MOST_LOOKS_COUNTED)
    distance = float(np.linalg.norm(sighting.shape.center - track.shape.center))
    return unlikeness + color_change + absence + _COST_PER_METRE * distance


def _is_glimpse(sighting: Sighting, track: Track) -> bool:
    """A container hides too much to name a thing by, so what was out of sight for one look counts too."""
    mostly_hidden = sighting.shape.length * sighting.shape.width < _GLIMPSE_SHARE * track.size.prod()
    return sighting.in_container and (mostly_hidden or track.looks_missed == 1)


def _size(shape: Shape) -> Floats:
    return np.array([shape.length, shape.width])


def _name_stem(sighting: Sighting) -> str:
    """Returns the colour and the label as a PDDL name. An orange is not called `orange_orange`."""
    color = color_name(sighting.color)
    label = sighting.description.label
    words = label if label == color else f"{color} {label}"
    return re.sub(r"[^a-z0-9]+", "_", words)
