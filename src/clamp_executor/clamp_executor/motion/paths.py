"""Straight moves strung into safe ones: up, across, and down."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.robot.poses import ToolPose
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.guard import Waypoint

APPROACH = 0.45
"""The fraction of the speed limit at which to go up or down."""

# A straight line that comes nearer to the base than the first is bent out to the second.
_BASE_RADIUS = 0.27
_DETOUR_RADIUS = 0.35
_LEVEL = 0.005
_TINY = 1e-9


def path_over(start: ToolPose, target: ToolPose, height: float, arm: ArmEnvelope) -> list[Waypoint]:
    """To `height` above the target's x and y. Where that is out of reach, it slopes in from lower down."""
    first = _pulled_in(start, arm.farthest_at(height))
    last = _pulled_in(target, arm.farthest_at(height))
    path = []
    if start.position[2] < height - _LEVEL:
        top = min(height, _highest_over(start, arm))
        if top > start.position[2]:
            path.append(_waypoint(start.position, top, start.yaw, APPROACH))
        if top < height:
            path.append(_waypoint(first, height, start.yaw, APPROACH))
    path += [_waypoint(corner, height, target.yaw, 1) for corner in _around_base(first, last)]
    top = _highest_over(target, arm)
    if top < height:
        path.append(_waypoint(target.position, max(top, target.position[2]), target.yaw, APPROACH))
    return path


def _waypoint(over: Sequence[float] | Floats, height: float, yaw: float, share: float) -> Waypoint:
    return Waypoint(ToolPose((float(over[0]), float(over[1]), height), yaw), share)


def _highest_over(pose: ToolPose, arm: ArmEnvelope) -> float:
    return arm.highest_at(math.hypot(*pose.position[:2]))


def _pulled_in(pose: ToolPose, radius: float) -> Floats:
    """Its x and y, moved towards the base until they are within that radius."""
    xy = np.array(pose.position[:2])
    return np.asarray(xy * min(1, radius / max(float(np.linalg.norm(xy)), _TINY)))


def near_the_way(points: Floats, start: ToolPose, target: ToolPose, radius: float) -> Floats:
    """The points that lie within `radius` of the way that `path_over` takes, seen from above."""
    first = np.array(start.position[:2])
    corners = [first, *_around_base(first, np.array(target.position[:2]))]
    distances = [distances_to_line(points, *line) for line in pairwise(corners)]
    return np.asarray(points[np.min(distances, axis=0) < radius])


def distances_to_line(points: Floats, start: Floats, end: Floats) -> Floats:
    """How far each point is from the segment between `start` and `end`, seen from above."""
    line = end - start
    offsets = points[:, :2] - start
    fractions = np.clip(offsets @ line / max(float(line @ line), _TINY), 0, 1)
    return np.asarray(np.linalg.norm(offsets - fractions[:, None] * line, axis=1))


def _around_base(start: Floats, end: Floats) -> list[Floats]:
    """The corners of the way across, after `start`."""
    line = end - start
    fraction = -(start @ line) / max(float(line @ line), _TINY)
    nearest = start + fraction * line
    if not 0.1 < fraction < 0.9 or np.linalg.norm(nearest) > _BASE_RADIUS:
        return [end]
    bearing = (np.arctan2(start[1], start[0]) + np.arctan2(end[1], end[0])) / 2
    return [_DETOUR_RADIUS * np.array([np.cos(bearing), np.sin(bearing)]), end]
