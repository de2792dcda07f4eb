"""A knob is a ridge, which the fingers take, on a round base. Lengths are in metres."""

import math
from dataclasses import replace

import numpy as np

from clamp_core.arrays import rotate_z, vector3
from clamp_core.scene import Entity

_HEIGHTS = (0.02, 0.08)
_LENGTHS = (0.025, 0.11)
_THICKEST_RIDGE = 0.035
_UPPER_PART = 0.45
_FEWEST_POINTS = 20
_OBLONG = 1.6
_WIDER_BASE = 1.6


def ridge_of(entity: Entity) -> Entity | None:
    """The entity as if it were only its ridge. None if it has no knob's shape."""
    height = entity.extent[2]
    upper = entity.points[entity.points[:, 2] > entity.top - _UPPER_PART * height]
    if not _HEIGHTS[0] < height < _HEIGHTS[1] or len(upper) < _FEWEST_POINTS:
        return None
    _, axes = np.linalg.eigh(np.cov(upper[:, :2].T))
    x, y = axes[:, -1]
    yaw = math.atan2(y, x)
    low, high = np.percentile(rotate_z(upper, -yaw), [1, 99], axis=0)
    length, width, rise = (high - low).tolist()
    is_ridge = _LENGTHS[0] < length < _LENGTHS[1] and width < min(_THICKEST_RIDGE, length / _OBLONG)
    if not (is_ridge and entity.extent[1] > _WIDER_BASE * width and entity.extent[0] < _LENGTHS[1]):
        return None
    middle = vector3(rotate_z((low + high) / 2, yaw))
    return replace(entity, position=middle, extent=(length, width, rise), yaw=yaw, points=upper)
