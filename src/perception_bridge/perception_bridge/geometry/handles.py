"""Finds a fixture's handle among the points that a camera sees."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.fixtures import Fixture
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Handle

SHUT = 0.0
OPEN = 1.0
AJAR = 0.5
"""The fraction of a fixture that is seen to be neither shut nor open, where no more can be told."""

_FEWEST_POINTS = 4
_ON_PATH = 0.012
_PATH_STEP = 0.002
_HANDLE_THICKNESS = 0.018
_AT_END = 0.01
_FLAP_OPEN = 0.88
_KNOB_WINDOW = 0.017
_KNOB_HEIGHT = 0.03
_KNOB_TOP = 0.005
_SEATED = 0.009
_ON_SURFACE = 0.007
_SEARCH_GRID = 0.02
_RING_POINTS = 16
_CENTERING_STEPS = 3


def possible_handles(fixture: Fixture, points: Floats) -> Iterator[Handle]:
    """Yields each place at which the handle may be, the likeliest first.

    `points` are N x 3, in metres in the base frame, and should be about 4 mm apart.
    """
    return _knobs(fixture, points) if fixture.kind == "lid" else _along_path(fixture, points)


def _along_path(fixture: Fixture, points: Floats) -> Iterator[Handle]:
    """The handle leads the way out, so whatever else lies on its path is nearer to shut."""
    distances = np.arange(-_AT_END, fixture.travel + 3 * _AT_END, _PATH_STEP)
    path = np.array([fixture.handle_at(distance / fixture.travel).position for distance in distances])
    at_height = points[
        (points[:, 2] > path[:, 2].min() - _ON_PATH) & (points[:, 2] < path[:, 2].max() + _ON_PATH)
    ]
    offsets, nearest = KDTree(path).query(at_height)
    along = distances[np.asarray(nearest)[offsets < _ON_PATH]]
    while len(along) >= _FEWEST_POINTS:
        foremost = along > along.max() - _HANDLE_THICKNESS
        if foremost.sum() >= _FEWEST_POINTS:
            fraction = _fraction_at(float(np.median(along[foremost])), fixture.travel)
            # The handle of a flap slips a little as it turns between the fingers.
            is_wide_open = fixture.lies_flat and fraction > _FLAP_OPEN
            yield Handle(fixture.handle_at(fraction), OPEN if is_wide_open else fraction)
        along = along[~foremost]


def _fraction_at(distance: float, travel: float) -> float:
    """A handle near either end of its path is at that end."""
    if abs(travel - distance) < _AT_END:
        return OPEN
    if distance < _AT_END:
        return SHUT
    return distance / travel


def _knobs(fixture: Fixture, points: Floats) -> Iterator[Handle]:
    """A lid may be on its body, on its parking spot, dropped flat elsewhere, or askew on its body."""
    shut = np.array(fixture.shut)
    parked = np.array(fixture.open)
    surface = KDTree(points)

    def share_seen(knob: Floats, scale: float) -> float:
        """Returns how much depth shows of a ring around the knob. At a scale of 1 it is the lid's edge."""
        ring = fixture.body.outline(fixture.body.top, scale, count=_RING_POINTS) + knob - shut
        distances, _ = surface.query(ring)
        return float(np.mean(distances < _ON_SURFACE))

    def has_lid(knob: Floats) -> bool:
        return share_seen(knob, scale=0.7) > 0.5

    def has_lids_size(knob: Floats) -> bool:
        return share_seen(knob, scale=0.9) > 0.7 and share_seen(knob, scale=1.25) < 0.3

    def handle(knob: Floats, fraction: float) -> Handle:
        return Handle(ToolPose(vector3(knob), fixture.yaw), fraction)

    def lying_at(knob: Floats) -> Handle:
        is_parked = np.linalg.norm(knob - parked) < _SEATED / 2
        return handle(parked if is_parked else knob, OPEN)

    on_body = _knob_near(shut, points)
    if on_body is not None and has_lid(on_body):
        is_seated = np.linalg.norm(on_body - shut) < _SEATED
        yield handle(shut, SHUT) if is_seated else handle(on_body, AJAR)

    on_spot = _knob_near(parked, points)
    if on_spot is not None and has_lid(on_spot):
        yield lying_at(on_spot)

    # Away from its spot, a thing on a plate could pass for the lid, unless the size is right too.
    at_height = points[(points[:, 2] > parked[2]) & (points[:, 2] < parked[2] + _KNOB_HEIGHT), :2]
    for x, y in np.unique(np.round(at_height / _SEARCH_GRID), axis=0) * _SEARCH_GRID:
        dropped = _knob_near(np.array([x, y, parked[2]]), points)
        if dropped is not None and has_lid(dropped) and has_lids_size(dropped):
            yield lying_at(dropped)

    if on_body is not None:
        yield handle(on_body, AJAR)


def _knob_near(guess: Floats, points: Floats) -> Floats | None:
    """Returns the middle of a knob's top, at the height of the guess. None if no knob is near the guess."""
    raised = points[(points[:, 2] > guess[2]) & (points[:, 2] < guess[2] + _KNOB_HEIGHT)]
    distances = np.linalg.norm(raised[:, :2] - guess[:2], axis=1)
    if np.count_nonzero(distances < 1.5 * _KNOB_WINDOW) < _FEWEST_POINTS:
        return None
    # From the nearest points, since a taller thing may stand beside it.
    nearest = raised[distances < distances.min() + _KNOB_WINDOW / 2]
    highest = nearest[nearest[:, 2].argmax()]
    top = raised[np.abs(raised[:, 2] - highest[2] + _KNOB_TOP / 3) < _KNOB_TOP * 2 / 3, :2]
    center = highest[:2]
    for _ in range(_CENTERING_STEPS):
        near = top[np.linalg.norm(top - center, axis=1) < _KNOB_WINDOW]
        center = (near.min(axis=0) + near.max(axis=0)) / 2
    return np.array([*center, guess[2]]) if len(near) >= _FEWEST_POINTS else None
