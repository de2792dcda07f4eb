"""Straight moves strung into safe ones: up, across, and down."""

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


def _around_base(start: Floats, end: Floats) -> list[Floats]:
    line = end - start
    fraction = -(start @ line) / max(float(line @ line), 1e-9)
    nearest = start + fraction * line
    if not 0.1 < fraction < 0.9 or np.linalg.norm(nearest) > _BASE_RADIUS:
        return [end]
    bearing = (np.arctan2(start[1], start[0]) + np.arctan2(end[1], end[0])) / 2
    return [_DETOUR_RADIUS * np.array([np.cos(bearing), np.sin(bearing)]), end]
