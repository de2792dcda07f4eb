"""Straight moves strung into safe ones: up, across, and down."""

from itertools import pairwise

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.protocols import ToolPose
from clamp_executor.guard import Waypoint

APPROACH = 0.45
"""Of the speed limit, when going up or down."""

_BASE_RADIUS = 0.27
_DETOUR_RADIUS = 0.35


def path_over(start: ToolPose, target: ToolPose, height: float) -> list[Waypoint]:
    """To `height` above the target's x and y, passing nothing lower than that."""
    low = start.position[2] < height - 0.005
    path = [Waypoint(ToolPose((*start.position[:2], height), start.yaw), APPROACH)] * low
    for x, y in _around_base(np.array(start.position[:2]), np.array(target.position[:2])):
        path.append(Waypoint(ToolPose((float(x), float(y), height), target.yaw), 1))
    return path


def near_the_way(points: Floats, start: ToolPose, target: ToolPose, radius: float) -> Floats:
    """Those within `radius` of `path_over`, seen from above."""
    first = np.array(start.position[:2])
    corners = [first, *_around_base(first, np.array(target.position[:2]))]
    distances = [distances_to_line(points, *line) for line in pairwise(corners)]
    return np.asarray(points[np.min(distances, axis=0) < radius])


def distances_to_line(points: Floats, start: Floats, end: Floats) -> Floats:
    """In x and y, to the stretch between the two."""
    line, offsets = end - start, points[:, :2] - start
    fractions = np.clip(offsets @ line / max(float(line @ line), 1e-9), 0, 1)
    return np.asarray(np.linalg.norm(offsets - fractions[:, None] * line, axis=1))


def _around_base(start: Floats, end: Floats) -> list[Floats]:
    line = end - start
    fraction = -(start @ line) / max(float(line @ line), 1e-9)
    nearest = start + fraction * line
    if not 0.1 < fraction < 0.9 or np.linalg.norm(nearest) > _BASE_RADIUS:
        return [end]
    bearing = (np.arctan2(start[1], start[0]) + np.arctan2(end[1], end[0])) / 2
    return [_DETOUR_RADIUS * np.array([np.cos(bearing), np.sin(bearing)]), end]
