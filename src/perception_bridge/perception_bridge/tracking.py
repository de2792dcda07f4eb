"""Keeps each object's name from frame to frame."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from clamp_core.arrays import Floats
from clamp_core.progress import with_progress
from clamp_core.scene import Hole
from perception_bridge.colors import color_name
from perception_bridge.geometry.lift import Shape
from perception_bridge.naming.appearance import Appearance
from perception_bridge.sight import Sight
from perception_bridge.tracks import (
    IMPOSSIBLE,
    NUDGE,
    Sighting,
    Track,
    cost_if_moved,
    cost_if_still,
    is_completed_by,
    is_part_of,
    label_of,
    lies_within,
    same_surface,
)

_MAX_MISSING_TRACKS = 200


class Tracker:
    """Things that stayed put keep their names.

    A thing that turns up elsewhere takes the name of a missing look-alike. Among twins, that is the one that
    went missing last. What is behind the robot or outside the image is not missing.
    """

    def __init__(self, reserved_names: Sequence[str] = ()) -> None:
        self._tracks: list[Track] = []
        self._used_names = set(reserved_names)
        self._shut_at_last_look: Collection[str] = ()

    @property
    def holes(self) -> list[Hole]:
        """Those of every rack, where they were last seen."""
        return [hole for track in self._tracks for hole in track.shape.holes]

    def update(
        self,
        sightings: Sequence[Sighting],
        shut_fixtures: Collection[str] = (),
        sight: Sight | None = None,
        half_hidden: Collection[Track] = (),
    ) -> list[Track]:
        """Returns the track of each sighting in a new frame.

        The inside of `shut_fixtures` is hidden. Without a `sight`, every other place is taken to be in view.
        The `half_hidden` tracks are known to be in their places, so no sighting is one of them.
        """
        candidates = [track for track in self._tracks if track not in half_hidden]
        matched = self._match(dict(enumerate(sightings)), candidates, cost_if_still)

        unseen = [track for track in candidates if track not in matched.values()]
        for track in self._tracks:
            track.concealed = track in half_hidden
        if sight:
            _note_concealed(unseen, sight)
        matched |= self._match(_unmatched(sightings, matched), unseen, partial(cost_if_moved, sight=sight))
        self._shut_at_last_look = shut_fixtures
        matched |= self._start_tracks(_unmatched(sightings, matched))

        for track in self._tracks:
            if not track.concealed:
                track.looks_missed += 1
        for index, track in matched.items():
            _follow(track, sightings[index], sight)

        # Forget those that have been missing the longest.
        self._tracks.sort(key=lambda track: track.looks_missed)
        del self._tracks[len(sightings) + _MAX_MISSING_TRACKS :]
        return [matched[index] for index in range(len(sightings))]

    def recognize(self, part: Shape, color: Floats) -> Track | None:
        """Returns the track of a thing that has stayed put, and now shows only this part."""
        return next((track for track in self._tracks if is_part_of(part, color, track)), None)

    def complete(self, part: Shape, color: Floats, camera_pose: Floats) -> Shape | None:
        """Returns the full shape of a thing that has stayed put, and that a moved camera shows in part."""
        known = (track for track in self._tracks if is_completed_by(part, color, track, camera_pose))
        return next((track.whole for track in known), None)

    def _match(
        self,
        sightings: dict[int, Sighting],
        tracks: Sequence[Track],
        cost_of: Callable[[Sighting, Track], float],
    ) -> dict[int, Track]:
        """Returns the tracks by the index of their sighting, paired at the least cost in all."""
        indices = list(sightings)
        costs = np.full((len(indices), len(tracks)), IMPOSSIBLE)
        for row, sighting in enumerate(sightings.values()):
            for column, track in enumerate(tracks):
                if not self._was_shut_away(sighting, track):
                    costs[row, column] = cost_of(sighting, track)
        rows, columns = linear_sum_assignment(costs)
        pairs = zip(rows.tolist(), columns.tolist(), strict=True)
        return {indices[row]: tracks[column] for row, column in pairs if costs[row, column] < IMPOSSIBLE}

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
                color=_color_of(sighting),
                description=sighting.description,
                shape=sighting.shape,
                whole=sighting.shape,
                rgb=sighting.color,
                size=_size(sighting.shape),
                always_clipped=sighting.clipped,
                recognition=sighting.recognition,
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


def _unmatched(sightings: Sequence[Sighting], matched: dict[int, Track]) -> dict[int, Sighting]:
    return {index: sighting for index, sighting in enumerate(sightings) if index not in matched}


def _note_concealed(unseen: Sequence[Track], sight: Sight) -> None:
    """A thing that an earlier look showed to be gone stays missing."""
    for track in unseen:
        if not track.looks_missed:
            track.concealed = sight.may_conceal(track.whole)
            track.reached = track.reached or sight.has_robot_at(track.whole)


def _follow(track: Track, sighting: Sighting, sight: Sight | None) -> None:
    shape = sighting.shape
    # From afar, a camera smooths most of a cup's hollow away.
    if shape.dent and isinstance(track.description, Appearance) and track.description.is_open_vessel:
        shape = replace(shape, kind="container", opening=shape.dent)
    # A covered plate is still a plate.
    if shape.kind == "object" and track.shape.kind != "object" and same_surface(shape, track.shape):
        shape = replace(shape, kind=track.shape.kind, opening=track.shape.opening)
    # A gripper at its handle can make an open drawer seem ajar. What has not moved is still in it.
    has_moved = np.linalg.norm(shape.center - track.shape.center) > NUDGE
    if sighting.fixture or has_moved:
        track.fixture = sighting.fixture
    if track.always_clipped:
        track.size = np.maximum(track.size, _size(shape))
        track.always_clipped = sighting.clipped
    if not (sighting.clipped and lies_within(shape, track.whole)):
        track.whole = shape
        track.whole_seen_from = sight.view.camera_pose if sight and not sighting.clipped else None
    track.shape = shape
    track.looks_missed = 0
    track.last_sight = sight
    track.concealed = False
    track.reached = False


def _size(shape: Shape) -> Floats:
    return np.array([shape.length, shape.width])


def _color_of(sighting: Sighting) -> str:
    seen = sighting.description
    return seen.color if isinstance(seen, Appearance) else color_name(sighting.color)


def _name_stem(sighting: Sighting) -> str:
    """Returns the colour and the label as a PDDL name. An orange is not called `orange_orange`."""
    color = _color_of(sighting)
    label = label_of(sighting.description, sighting.recognition)
    words = label if sighting.recognition.name or color in label.split() else f"{color} {label}"
    return re.sub(r"[^a-z0-9]+", "_", words)
