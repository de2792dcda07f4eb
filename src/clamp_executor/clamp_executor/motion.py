"""Straight moves strung into safe ones: up, across, and down."""

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.protocols import Arm, ToolPose

TRAVEL_SPEED = 0.45
APPROACH_SPEED = 0.2
_BASE_RADIUS = 0.27
_DETOUR_RADIUS = 0.35


def travel_over(arm: Arm, target: ToolPose, height: float) -> None:
    """To `height` above the target's x and y, passing nothing lower than that."""
    start = arm.pose()
    if start.position[2] < height - 0.005:
        arm.move(ToolPose((*start.position[:2], height), start.yaw), APPROACH_SPEED)
    for x, y in _around_base(np.array(start.position[:2]), np.array(target.position[:2])):
        arm.move(ToolPose((float(x), float(y), height), target.yaw), TRAVEL_SPEED)


def _around_base(start: Floats, end: Floats) -> list[Floats]:
    line = end - start
    fraction = -(start @ line) / max(float(line @ line), 1e-9)
    nearest = start + fraction * line
    if not 0.1 < fraction < 0.9 or np.linalg.norm(nearest) > _BASE_RADIUS:
        return [end]
    bearing = (np.arctan2(start[1], start[0]) + np.arctan2(end[1], end[0])) / 2
    return [_DETOUR_RADIUS * np.array([np.cos(bearing), np.sin(bearing)]), end]
