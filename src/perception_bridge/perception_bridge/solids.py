"""An entity as a few boxes, for another program's collision checks."""

import math
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Vector3
from clamp_core.scene import Entity, Opening

_WALL = 0.005
_ROUND_CORNERS = 12
_THINNEST = 0.001


class UprightBox(NamedTuple):
    """Its x is along `yaw`, and its middle is in the scene's frame."""

    middle: Vector3
    size: Vector3
    yaw: float


def boxes_of(entity: Entity) -> list[UprightBox]:
    """A container is a floor and walls, since nothing could be put into one solid box."""
    length, width, height = (max(side, _THINNEST) for side in entity.extent)
    if entity.kind != "container" or entity.opening is None:
        return [UprightBox(entity.position, (length, width, height), entity.yaw)]
    x, y, z = entity.position
    thickness = max(_WALL, entity.opening.floor - entity.bottom)
    boxes = [UprightBox((x, y, entity.bottom + thickness / 2), (length, width, thickness), entity.yaw)]
    corners = _corners_of(entity.opening)
    for (x0, y0), (x1, y1) in zip(corners, [*corners[1:], corners[0]], strict=True):
        size = (max(math.hypot(x1 - x0, y1 - y0), _THINNEST), _WALL, height)
        boxes.append(UprightBox(((x0 + x1) / 2, (y0 + y1) / 2, z), size, math.atan2(y1 - y0, x1 - x0)))
    return boxes


def _corners_of(opening: Opening) -> list[tuple[float, float]]:
    if len(opening.outline) >= 3:
        return list(opening.outline)
    x, y = opening.center
    angles = np.linspace(0, math.tau, _ROUND_CORNERS, endpoint=False).tolist()
    return [(x + opening.radius * math.cos(angle), y + opening.radius * math.sin(angle)) for angle in angles]
