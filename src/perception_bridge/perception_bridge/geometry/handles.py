"""Finds a fixture's handle among the points that a camera sees."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.fixtures import Fixture
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Handle

_FEWEST_POINTS = 4
_ON_PATH = 0.012
_PATH_STEP = 0.002
_HANDLE_THICKNESS = 0.018
_AT_END = 0.01
_KNOB_WINDOW, _KNOB_HEIGHT, _KNOB_TOP = 0.017, 0.03, 0.005
_SEATED = 0.009
_ON_SURFACE = 0.007
_SEARCH_GRID = 0.02


def possible_handles(fixture: Fixture, points: Floats) -> Iterator[Handle]:
    """The likeliest first. `points` should be about 4 mm apart."""
    return _knobs(fixture, points) if fixture.kind == "lid" else _along_path(fixture, points)


def _along_path(fixture: Fixture, points: Floats) -> Iterator[Handle]:
    """The handle leads the way out, so whatever else lies on its path is nearer to shut."""
    distances = np.arange(-_AT_END, fixture.travel + 3 * _AT_END, _PATH_STEP)
    path = np.array([fixture.handle_at(distance / fixture.travel).position for distance in distances])
    offsets, nearest = KDTree(path).query(points[np.abs(points[:, 2] - fixture.shut[2]) < _ON_PATH])
    along = distances[np.asarray(nearest)[offsets < _ON_PATH]]
    while len(along) >= _FEWEST_POINTS:
        foremost = along > along.max() - _HANDLE_THICKNESS
        if foremost.sum() >= _FEWEST_POINTS:
            distance = float(np.median(along[foremost]))
            fraction = 0.0 if distance < _AT_END else distance / fixture.travel
            fraction = 1.0 if abs(fixture.travel - distance) < _AT_END else fraction
            yield Handle(fixture.handle_at(fraction), fraction)
        along = along[~foremost]


def _knobs(fixture: Fixture, points: Floats) -> Iterator[Handle]:
    """On its place, on its parking spot, dropped flat elsewhere, or askew on its place."""
    shut, parked, surface = np.array(fixture.shut), np.array(fixture.open), KDTree(points)

    def share_seen(knob: Floats, scale: float) -> float:
        ring = fixture.body.outline(fixture.body.top, scale, count=16) + knob - shut
        return float(np.mean(surface.query(ring)[0] < _ON_SURFACE))

    on_top = _knob_near(shut, points)
    if on_top is not None and share_seen(on_top, 0.7) > 0.5:
        seated = np.linalg.norm(on_top - shut) < _SEATED
        yield Handle(ToolPose(vector3(shut if seated else on_top), fixture.yaw), 0.0 if seated else 0.5)
    at_height = points[(points[:, 2] > parked[2]) & (points[:, 2] < parked[2] + _KNOB_HEIGHT), :2]
    elsewhere = np.unique(np.round(at_height / _SEARCH_GRID), axis=0) * _SEARCH_GRID
    for index, xy in enumerate([parked[:2], *elsewhere]):
        knob = _knob_near(np.array([*xy, parked[2]]), points)
        if knob is None or share_seen(knob, 0.7) <= 0.5:
            continue
        # Away from its spot, a thing on a plate could pass for it, unless the size is right too.
        if not index or (share_seen(knob, 0.9) > 0.7 and share_seen(knob, 1.25) < 0.3):
            knob = parked if np.linalg.norm(knob - parked) < _SEATED / 2 else knob
            yield Handle(ToolPose(vector3(knob), fixture.yaw), 1.0)
    if on_top is not None:
        yield Handle(ToolPose(vector3(on_top), fixture.yaw), 0.5)


def _knob_near(guess: Floats, points: Floats) -> Floats | None:
    """The middle of its top, at the height of the guess."""
    raised = points[(points[:, 2] > guess[2]) & (points[:, 2] < guess[2] + _KNOB_HEIGHT)]
    distances = np.linalg.norm(raised[:, :2] - guess[:2], axis=1)
    if np.count_nonzero(distances < 1.5 * _KNOB_WINDOW) < _FEWEST_POINTS:
        return None
    # From the nearest points, since a taller thing may stand beside it.
    first = raised[distances < distances.min() + _KNOB_WINDOW / 2]
    top = raised[np.abs(raised[:, 2] - first[:, 2].max() + _KNOB_TOP / 3) < _KNOB_TOP * 2 / 3, :2]
    center = first[first[:, 2].argmax(), :2]
    for _ in range(3):
        near = top[np.linalg.norm(top - center, axis=1) < _KNOB_WINDOW]
        center = (near.min(axis=0) + near.max(axis=0)) / 2
    return np.array([*center, guess[2]]) if len(near) >= _FEWEST_POINTS else None
