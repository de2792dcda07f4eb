"""A bin, or a compartment of a shelf: the space between walls that face each other.

All is in the optical frame, in metres.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clamp_core.arrays import Floats
from perception_bridge.geometry.planes import LIKELY_UP, TOLERANCE, Plane

_MAX_TAPER = np.radians(10)
_MAX_LEAN = np.radians(20)
_NARROWEST = 0.12
_WIDEST = 0.8
_OFF_WALL = 0.02
_BELOW_FLOOR = 0.02
# Shares of what is seen between the walls.
_LEAST_ON_FLOOR = 0.15
_MOST_BELOW_FLOOR = 0.03
_MOST_BEHIND_WALL = 0.1
# Of the middle of the image. With less between the walls, the camera is aimed at something else.
_LEAST_IN_VIEW = 0.5
_MIDDLE = 0.2


@dataclass(frozen=True, eq=False)
class Enclosure:
    walls: list[Plane]
    up: Floats
    contents: Floats
    """N x 3: what is seen between the walls."""

    def has_floor(self, plane: Plane) -> bool:
        """Whether the plane is level, and nothing lies under it, as it would under the top of a box."""
        is_level = plane.normal @ self.up > np.cos(_MAX_LEAN)
        heights = plane.height(self.contents)
        # The plane may be the floor of the next bin.
        is_seen = np.mean(np.abs(heights) < TOLERANCE) > _LEAST_ON_FLOOR
        return bool(is_level and is_seen and np.mean(heights < -_BELOW_FLOOR) < _MOST_BELOW_FLOOR)

    def assumed_floor(self) -> Plane:
        """Returns a level plane through the lowest of the contents. The true floor may be lower."""
        heights = self.contents @ self.up
        lowest = float(np.percentile(heights, 2))
        return Plane(self.up, -lowest, self.contents - np.outer(heights - lowest, self.up))


def find_enclosure(planes: list[Plane], points: Floats, up: Floats | None) -> Enclosure | None:
    """Returns the enclosure that the camera looks into, if any. `up` is None if the pose is unknown."""
    pairs = [pair for pair in combinations(planes, 2) if _face_each_other(*pair, up)]
    if not pairs:
        return None
    sides = list(max(pairs, key=lambda pair: min(len(wall.inliers) for wall in pair)))
    across = _unit(sides[0].normal - sides[1].normal)
    between = _in_front_of(sides, points)
    middle = points[(np.abs(points[:, :2]) < _MIDDLE * points[:, 2:]).all(axis=1)]
    aimed_at = _in_front_of(sides, middle)
    if len(aimed_at) <= _LEAST_IN_VIEW * len(middle):
        return None

    if up is None:
        up = _likely_up(planes, across, aimed_at)
    ends = [plane for plane in planes if _is_end(plane, across, aimed_at, up)]
    walls = sides + ends

    # With an end open or unseen, the sides tell how far the enclosure goes.
    along = np.cross(up, across)
    first, last = np.percentile(np.concatenate([wall.inliers for wall in sides]) @ along, [1, 99])
    contents = _in_front_of(ends, between[(between @ along > first) & (between @ along < last)])
    return Enclosure(walls, up, contents) if len(contents) > len(aimed_at) / 2 else None


def _face_each_other(first: Plane, second: Plane, up: Floats | None) -> bool:
    if first.normal @ second.normal > -np.cos(1.5 * _MAX_TAPER):
        return False
    if up is not None and max(abs(first.normal @ up), abs(second.normal @ up)) > np.sin(_MAX_LEAN):
        return False
    return bool(_NARROWEST < np.median(first.height(second.inliers)) < _WIDEST)


def _likely_up(planes: list[Plane], across: Floats, contents: Floats) -> Floats:
    """The floor, the rim or a box in the heap shows which way is up. With none, it is towards the camera."""
    normals = [plane.normal for plane in planes if abs(plane.normal @ across) < np.sin(_MAX_TAPER)]
    upward = [normal for normal in normals if normal @ LIKELY_UP > 0.5]
    up = max(upward, key=lambda normal: float(normal @ LIKELY_UP), default=-contents.mean(axis=0))
    return _unit(up - (up @ across) * across)


def _is_end(plane: Plane, across: Floats, contents: Floats, up: Floats) -> bool:
    is_square = max(abs(plane.normal @ across), abs(plane.normal @ up)) < np.sin(_MAX_LEAN)
    return bool(is_square and np.mean(plane.height(contents) < -_OFF_WALL) < _MOST_BEHIND_WALL)


def _in_front_of(walls: list[Plane], points: Floats) -> Floats:
    for wall in walls:
        points = points[wall.height(points) > _OFF_WALL]
    return points


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector))
