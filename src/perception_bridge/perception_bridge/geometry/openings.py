"""The mouth of a hollow thing, and the top of a solid one. Points are N x 3, in metres."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.scene import Opening
from perception_bridge.geometry.outline import Outline

_MIN_POINTS = 40
_RIM_BAND = 0.012
_LIP = 0.005
_ROUNDNESS = 0.0025
# In radii. A shorter arc tells little of its circle.
_LEAST_CHORD = 1.4
_PARTLY_HIDDEN = 1.15
_MIN_MOUTH_RADIUS = 0.016
_MIN_HOLLOW_DEPTH = 0.018
_LEAST_DEEP_SHARE = 0.4
_WIDE_BAND = 0.3
"""Of the height. A real camera rounds a thin rim off, by more on one side than on the other."""
_SECTORS = 12
_LEAST_SECTORS = 9
_CIRCLE_CORNERS = 24
_TOO_LOW_TO_SEE_IN = np.radians(28)


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


def mouth_of(
    points: Floats, low: Floats, top: float, camera: Floats, depth: float = _MIN_HOLLOW_DEPTH
) -> Opening | None:
    """Returns the mouth, if the camera sees through the rim's outline to points that are `depth` below it.

    `low` are further points that may show the floor.
    """
    if top >= camera[2]:
        return None
    seen = np.concatenate([points, low])
    lip = points[points[:, 2] > top - _RIM_BAND]
    if mouth := _mouth_within(lip, seen, top, camera, depth):
        return _whole_round_rim(points[points[:, 2] > top - _LIP], mouth) or mouth
    band = _WIDE_BAND * (top - seen[:, 2].min())
    wall = points[points[:, 2] > top - band]
    mouth = _mouth_within(wall, seen, top - band / 3, camera, depth) if band > _RIM_BAND else None
    # So wide a band of a drill or a toy has gaps to look through too, but it does not go all the way round.
    return mouth if mouth and _surrounds(wall, mouth) else None


def solid_top(points: Floats, top: float) -> Opening | None:
    """Returns None if the top is too small."""
    highest = points[points[:, 2] > top - _RIM_BAND]
    opening = _opening(Outline(highest), top) if len(highest) >= _MIN_POINTS else None
    return opening if opening and opening.radius >= _MIN_MOUTH_RADIUS else None


def unseen_mouth(points: Floats, top: float, camera: Floats) -> Opening | None:
    """Returns the mouth that the thing would have if it were a cup, if the camera is too low to see into one.

    A thing that narrows towards its top may be a cup upside down, and has none.
    """
    sight = points.mean(axis=0)[:2] - camera[:2]
    lip = solid_top(points, top)
    if lip is None or np.arctan2(camera[2] - top, np.linalg.norm(sight)) > _TOO_LOW_TO_SEE_IN:
        return None
    across = points[:, :2] @ [-sight[1], sight[0]]
    is_upper = points[:, 2] > (top + points[:, 2].min()) / 2
    if np.ptp(across[is_upper]) < np.ptp(across[~is_upper]):
        return None
    return replace(lip, floor=top - _MIN_HOLLOW_DEPTH)


def level_top(points: Floats, outline: Outline) -> Opening:
    """Its height is that of the middle, since a plate's rim is higher."""
    depths = outline.depth_of(points)
    return _opening(outline, float(np.median(points[depths >= depths.max() / 3, 2])))


def circle_through(lip: Floats) -> Circle | None:
    """Returns None unless the points, seen from above, lie on a good part of a circle."""
    places = lip[:, :2].astype(float)
    if len(places) < _MIN_POINTS:
        return None
    # A circle's equation is linear in these three unknowns.
    terms = np.column_stack([2 * places, np.ones(len(places))])
    x, y, _ = np.linalg.lstsq(terms, (places**2).sum(axis=1), rcond=None)[0].tolist()
    distances = np.linalg.norm(places - [x, y], axis=1)
    radius = float(np.median(distances))
    is_long_enough = np.linalg.norm(np.ptp(places, axis=0)) > _LEAST_CHORD * radius
    return Circle(x, y, radius) if distances.std() < _ROUNDNESS and is_long_enough else None


def _opening(outline: Outline, floor: float) -> Opening:
    center, radius = outline.largest_circle()
    return Opening(center, radius, floor, outline.main_corners())


def _mouth_within(
    rim_points: Floats, seen: Floats, height: float, camera: Floats, depth: float
) -> Opening | None:
    if len(rim_points) < _MIN_POINTS:
        return None
    rim = Outline(rim_points)
    # Where the line of sight to each point passes the height of the rim.
    share_of_way = (height - camera[2]) / (seen[:, 2] - camera[2])
    insets = rim.depth_of(camera + (seen - camera) * share_of_way[:, None])
    through = seen[insets > max(insets.max(), _MIN_MOUTH_RADIUS) / 4, 2]
    if len(through) < _MIN_POINTS or np.mean(through < height - depth) < _LEAST_DEEP_SHARE:
        return None
    mouth = _opening(rim, float(np.percentile(through, 2)))
    return mouth if mouth.radius >= _MIN_MOUTH_RADIUS else None


def _surrounds(wall: Floats, mouth: Opening) -> bool:
    x, y = (wall[:, :2] - mouth.center).T
    sectors = np.floor(np.arctan2(y, x) / (2 * np.pi) * _SECTORS)
    return len(np.unique(sectors[np.hypot(x, y) > mouth.radius / 2])) >= _LEAST_SECTORS


def _whole_round_rim(lip: Floats, seen: Opening) -> Opening | None:
    """Completes a round rim that is partly hidden, from the arc that shows."""
    circle = circle_through(lip)
    if circle is None or circle.radius <= _PARTLY_HIDDEN * seen.radius:
        return None
    x, y, radius = circle
    angles = np.linspace(0, 2 * np.pi, _CIRCLE_CORNERS, endpoint=False)
    outline = zip((x + radius * np.cos(angles)).tolist(), (y + radius * np.sin(angles)).tolist(), strict=True)
    return Opening((x, y), radius, seen.floor, tuple(outline))
