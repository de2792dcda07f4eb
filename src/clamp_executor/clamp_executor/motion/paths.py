"""Straight moves strung into safe ones: up, across, and down."""

import math
from itertools import pairwise

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.robot.poses import ToolPose
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.guard import Waypoint

APPROACH = 0.45
"""Of the speed limit, when going up or down."""

_BASE_RADIUS = 0.27
_DETOUR_RADIUS = 0.35


def path_over(start: ToolPose, target: ToolPose, height: float, arm: ArmEnvelope) -> list[Waypoint]:
    """To `height` above the target's x and y. Where that is out of reach, it slopes in from lower down."""
    first, last = (
        _within_reach(np.array(pose.position[:2]), arm.farthest_at(height)) for pose in (start, target)
    )
    path = []
    if start.position[2] < height - 0.005:
        if (top := min(height, arm.highest_at(math.hypot(*start.position[:2])))) > start.position[2]:
            path.append(Waypoint(ToolPose((*start.position[:2], top), start.yaw), APPROACH))
        if top < height:
            path.append(Waypoint(ToolPose((float(first[0]), float(first[1]), height), start.yaw), APPROACH))
    for x, y in _around_base(first, last):
        path.append(Waypoint(ToolPose((float(x), float(y), height), target.yaw), 1))
    if (top := arm.highest_at(math.hypot(*target.position[:2]))) < height:
        path.append(
            Waypoint(ToolPose((*target.position[:2], max(top, target.position[2])), target.yaw), APPROACH)
        )
    return path


def _within_reach(xy: Floats, radius: float) -> Floats:
    return xy * min(1, radius / max(float(np.linalg.norm(xy)), 1e-9))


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
