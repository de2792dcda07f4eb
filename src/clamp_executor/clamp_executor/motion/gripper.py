"""The gripper's shape, and how low it can go among obstacles."""

import math
from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.scene import Entity

MAX_GAP = 0.085
FINGER_HALF_WIDTH = 0.011
_FINGER_THICKNESS = 0.008
TIP_BELOW_TOOL = 0.008
_PALM_ABOVE_TOOL = 0.072
_PALM_HALF_SIZE = (0.052, 0.036)
_CLEARANCE = 0.003
# The thickness of the band of points that counts as a thing's top.
_CROWN = 0.004
# A thing is compact if it is at least this tall for its length.
_COMPACT = 0.35


def in_axes(points: Floats, origin: Floats, yaw: float) -> tuple[Floats, Floats]:
    """Offsets from the origin along the direction `yaw`, and across it."""
    dx = points[:, 0] - origin[0]
    dy = points[:, 1] - origin[1]
    return dx * math.cos(yaw) + dy * math.sin(yaw), dy * math.cos(yaw) - dx * math.sin(yaw)


def lowest_tool_height(
    center: Floats, yaw: float, gap: float, obstacles: Floats, table_height: float
) -> float:
    """How low the tool can come, straight down with the fingers `gap` apart, before the gripper touches."""
    along, across = map(np.abs, in_axes(obstacles, center, yaw))
    fingers = (along < gap / 2 + _FINGER_THICKNESS + _CLEARANCE) & (across < FINGER_HALF_WIDTH + _CLEARANCE)
    palm = (along < _PALM_HALF_SIZE[0] + _CLEARANCE) & (across < _PALM_HALF_SIZE[1] + _CLEARANCE)
    under_fingers = np.max(obstacles[fingers, 2], initial=table_height) + TIP_BELOW_TOOL
    under_palm = np.max(obstacles[palm, 2], initial=-np.inf) - _PALM_ABOVE_TOOL
    return float(max(under_fingers, under_palm)) + _CLEARANCE


def obstacle_points(entities: Sequence[Entity], unexplained: Floats | None = None) -> Floats:
    """All their points. A container's near wall hides its own inside, so the far wall is mirrored."""
    clouds: list[Floats] = [np.empty((0, 3)) if unexplained is None else unexplained]
    for entity in entities:
        clouds.append(entity.points)
        if entity.kind == "container" and entity.opening:
            clouds.append(_mirrored(entity.points, np.array(entity.opening.center)))
    return np.concatenate(clouds)


def with_far_side(entity: Entity) -> Floats:
    """Its points, and a guess at its unseen side: if it is compact, their mirror image about its top."""
    points = entity.points
    crown = points[np.abs(points[:, 2] - entity.top + _CROWN / 2) < _CROWN, :2]
    if entity.extent[2] < _COMPACT * entity.extent[0] or not len(crown):
        return points
    axis = np.percentile(crown, [5, 95], axis=0).mean(axis=0)
    return np.concatenate([points, _mirrored(points, axis)])


def _mirrored(points: Floats, axis: Floats) -> Floats:
    """Turned half way round the upright line at the x and y `axis`."""
    return np.asarray(points * [-1, -1, 1] + 2 * np.array([*axis, 0]))
