"""Sightings and tracks, and what it costs to take one for the other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats
from clamp_core.protocols import Description
from perception_bridge.colors import color_distance, color_name
from perception_bridge.geometry.lift import Shape
from perception_bridge.geometry.support import carries
from perception_bridge.naming.appearance import UNNAMED
from perception_bridge.sight import Sight
from perception_bridge.taught.recognizer import Recognition, Recognizer

# Lengths are in metres, and differences of colour are those of `color_distance`.
NUDGE = 0.025
_SAME_COLOR = 0.16
_ARMS_SHADOW = 0.22
_SHADED_COLOR = 0.35
_SAME_SIZE = 0.015
# How a thing's length may seem to change while it stays put.
_LEAST_LENGTH_RATIO = 0.5
_MOST_LENGTH_RATIO = 1.6
_LEAST_WIDTH_RATIO = 0.25
# Two clouds show one surface if most of a sample of one lies within the noise of the other.
_SURFACE_NOISE = 0.005
_SURFACE_SAMPLE = 300
_SURFACE_SHARE = 0.8
# How far beyond the outline of the part seen a thing's other side may be.
_UNSEEN_SIDE = 0.01
_SAME_POSE = 0.005
# A sighting with less than this share of a thing's footprint is only a glimpse.
_GLIMPSE_SHARE = 0.6
# A thing that the arm carries, and then stands over, is missed for this many looks.
_LOOKS_IN_TRANSIT = 3

IMPOSSIBLE = 1e6
_COST_IF_UNLIKE = 1.0
_COST_IF_CONCEALED = 0.5
_COST_PER_LOOK_MISSED = 0.05
_MOST_LOOKS_COUNTED = 5
_COST_PER_METRE = 0.1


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
    clipped: bool = False
    """It reaches the border of the image, so there may be more of it."""
    recognizer: Recognizer | None = None

    @cached_property
    def description(self) -> Description:
        return self.describe()

    @cached_property
    def recognition(self) -> Recognition:
        if self.recognizer is None:
            return Recognition()
        return self.recognizer.recognize(self.shape.points, self.color, self.description)


@dataclass(eq=False)
class Track:
    """One object over many frames. Its shape and fixture are the last seen, and the rest the first."""

    name: str
    color: str
    description: Description
    shape: Shape
    whole: Shape
    """The last shape, or an earlier one in the same place of which the image's border left more."""
    rgb: Floats
    size: Floats
    """Length and width when first seen within the image; later views may be partly hidden."""
    always_clipped: bool = False
    whole_seen_from: Floats | None = None
    """The camera's pose when it showed `whole`, if none of that was clipped."""
    looks_missed: int = 0
    """A look that could not have shown it does not count."""
    fixture: str | None = None
    last_sight: Sight | None = None
    """The look that last showed it."""
    concealed: bool = False
    """The latest look shows too little of its place to tell that it has gone."""
    reached: bool = False
    """The robot has been at it since it was last seen."""
    recognition: Recognition = field(default_factory=Recognition)

    @property
    def label(self) -> str:
        return label_of(self.description, self.recognition)


def label_of(description: Description, recognition: Recognition) -> str:
    return recognition.name or (UNNAMED if recognition.is_ruled_out(description.label) else description.label)


def cost_if_still(sighting: Sighting, track: Track) -> float:
    now = sighting.shape
    before = track.whole
    color_change = color_distance(sighting.color, track.rgb)
    shift = float(np.linalg.norm(now.center - before.center))
    if track.looks_missed or shift > before.length or color_change > _SHADED_COLOR:
        return IMPOSSIBLE
    only_nudged = (
        shift < NUDGE
        and abs(now.top - before.top) < NUDGE
        and _LEAST_LENGTH_RATIO < now.length / track.size[0] < _MOST_LENGTH_RATIO
        and now.width > _LEAST_WIDTH_RATIO * before.width
        and color_change < _SAME_COLOR
    )
    if only_nudged or same_surface(now, before) or (sighting.clipped and lies_within(now, before)):
        return shift + color_change
    return IMPOSSIBLE


def lies_within(part: Shape, whole: Shape) -> bool:
    """From a new viewpoint, the image's border may leave only a side of a thing that was never seen."""
    if part.top > whole.top + _SURFACE_NOISE:
        return False
    if carries(whole, part) and not lies_on_surface(part, whole):
        return False
    return bool(np.mean(whole.outline.depth_of(part.points) > -_UNSEEN_SIDE) > _SURFACE_SHARE)


def is_completed_by(part: Shape, color: Floats, track: Track, camera_pose: Floats) -> bool:
    """Whether a thing that the image's border clips is one that the camera saw in full before it moved."""
    if track.whole_seen_from is None or np.allclose(track.whole_seen_from, camera_pose, atol=_SAME_POSE):
        return False
    if is_part_of(part, color, track):
        return True
    is_as_high = part.top > track.whole.top - NUDGE
    return _may_be_in_place(color, track) and is_as_high and lies_within(part, track.whole)


def is_part_of(part: Shape, color: Floats, track: Track) -> bool:
    """Whether what shows of a half-hidden thing is the tracked one, where it was."""
    return _may_be_in_place(color, track) and lies_on_surface(part, track.whole)


def _may_be_in_place(color: Floats, track: Track) -> bool:
    return not track.looks_missed and color_distance(color, track.rgb) <= _SHADED_COLOR


def same_surface(first: Shape, second: Shape) -> bool:
    """Something put on a thing hides and shades part of it; the part that still shows has not moved."""
    return lies_on_surface(first, second) or lies_on_surface(second, first)


def lies_on_surface(part: Shape, whole: Shape) -> bool:
    distances, _ = KDTree(whole.points).query(part.points[:_SURFACE_SAMPLE])
    return bool(np.mean(distances < _SURFACE_NOISE) > _SURFACE_SHARE)


def cost_if_moved(sighting: Sighting, track: Track, sight: Sight | None) -> float:
    """Colour and size alone would take an orange ball for the missing orange, so the models must agree."""
    if sight and track.concealed and not _may_have_moved_unseen(sighting, track, sight):
        return IMPOSSIBLE
    color_change = color_distance(sighting.color, track.rgb)
    first_length = track.size[0]
    growth = sighting.shape.length - first_length
    may_be_in_shadow = sight and sight.robot and color_name(sighting.color) == color_name(track.rgb)
    most_change = _ARMS_SHADOW if may_be_in_shadow else _SAME_COLOR
    has_changed = color_change > most_change or growth > _SAME_SIZE + first_length / 3
    if has_changed and not _was_dropped_there(sighting, track):
        return IMPOSSIBLE
    seen = sighting.description
    known = track.description
    taught = sighting.recognition.name
    was_taught = track.recognition.name
    if was_taught and (taught not in (None, was_taught) or was_taught in sighting.recognition.mirror_of):
        return IMPOSSIBLE
    if (taught and taught == was_taught) or seen.resembles(known) or seen.label == known.label:
        unlikeness = 0.0
    elif _is_glimpse(sighting, track) or seen.matches(known.label) or known.matches(seen.label):
        unlikeness = _COST_IF_UNLIKE
    else:
        return IMPOSSIBLE
    absence = _COST_PER_LOOK_MISSED * min(track.looks_missed, _MOST_LOOKS_COUNTED)
    if track.concealed:
        absence += _COST_IF_CONCEALED
    distance = float(np.linalg.norm(sighting.shape.center - track.shape.center))
    return unlikeness + color_change + absence + _COST_PER_METRE * distance


def _was_dropped_there(sighting: Sighting, track: Track) -> bool:
    """What the robot has let go in a deep container may lean, and show only its cap or another side."""
    longest = max(track.size[0], track.whole.top - track.whole.lowest)
    was_free = track.last_sight is not None and track.last_sight.shows_place_of(sighting.shape)
    is_recent = track.reached and track.looks_missed <= _LOOKS_IN_TRANSIT
    return sighting.in_container and is_recent and was_free and sighting.shape.length < longest + _SAME_SIZE


def _is_glimpse(sighting: Sighting, track: Track) -> bool:
    """A container hides too much to name a thing by, so what went missing only just now counts too."""
    mostly_hidden = sighting.shape.length * sighting.shape.width < _GLIMPSE_SHARE * track.size.prod()
    return sighting.in_container and (mostly_hidden or 0 < track.looks_missed <= _LOOKS_IN_TRANSIT)


def _may_have_moved_unseen(sighting: Sighting, track: Track, sight: Sight) -> bool:
    """Whether a concealed thing, which is probably where it was, could be this sighting all the same.

    It could if it was nudged, went with its drawer, or was carried by the robot to a place that was free.
    A look-alike in a place that has only now come into view is its twin.
    """
    if np.linalg.norm(sighting.shape.center - track.whole.center) < track.whole.width:
        return True
    if sighting.fixture and sighting.fixture == track.fixture:
        return True
    was_free = track.last_sight is not None and track.last_sight.shows_place_of(sighting.shape)
    return was_free and (track.reached or sight.has_robot_at(sighting.shape))
