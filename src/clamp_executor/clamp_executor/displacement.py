"""Where a thing is once the arm has moved it."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from clamp_core.arrays import Floats, Vector3, rotate_z, vector3
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Opening

AnyOpening = TypeVar("AnyOpening", bound=Opening)


def moved(entity: Entity, underside: Floats, turn: float = 0.0) -> Entity:
    """The entity, turned about z by `turn` radians, with the middle of its underside at that point."""
    origin = np.array([*entity.position[:2], entity.bottom])

    def carried(point: tuple[float, ...]) -> Vector3:
        return vector3(rotate_z(np.array(point) - origin, turn) + underside)

    def carried_opening(opening: AnyOpening) -> AnyOpening:
        x, y, floor = carried((*opening.center, opening.floor))
        outline = tuple(carried((*corner, 0))[:2] for corner in opening.outline)
        return replace(opening, center=(x, y), floor=floor, outline=outline)

    handle = entity.handle
    if handle:
        handle = replace(handle, pose=ToolPose(carried(handle.pose.position), handle.pose.yaw + turn))
    return replace(
        entity,
        position=vector3(underside + np.array([0, 0, entity.extent[2] / 2])),
        yaw=entity.yaw + turn,
        opening=entity.opening and carried_opening(entity.opening),
        holes=tuple(map(carried_opening, entity.holes)),
        handle=handle,
        points=rotate_z(entity.points - origin, turn) + underside,
    )


def carried_along(passenger: Entity, before: Entity, after: Entity) -> Entity:
    """Where the passenger ends up when what carries it goes from `before` to `after`."""
    turn = after.yaw - before.yaw
    underside = np.array([*passenger.position[:2], passenger.bottom])
    return moved(passenger, rotate_z(underside - before.position, turn) + after.position, turn)
