"""The way to a pose, over what the last look showed."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Scene
from clamp_executor.motion.clearance import Surroundings
from clamp_executor.motion.gripper import obstacle_points
from clamp_executor.motion.guard import GuardedArm, Waypoint
from clamp_executor.motion.paths import near_the_way, path_over

_TRAVEL_CLEARANCE = 0.06
_MIN_TRAVEL_HEIGHT = 0.16
_MAX_TRAVEL_HEIGHT = 0.45
# What stands this near to the way sets its height.
_BERTH = 0.15
# Until a look from the viewing pose, something may stand where the arm hides it.
_BLIND_HEIGHT = 0.35
_NEARLY_THERE = 0.1


class LoadExtent(NamedTuple):
    """How far a load extends from the tool."""

    sideways: float = 0.0
    down: float = 0.0


def surroundings(scene: Scene, moving: Collection[str], load: LoadExtent) -> Surroundings:
    """What must be kept clear of: all but the `moving` entities and what lies in or on them."""
    along = scene.with_contents(moving)
    standing = [entity for entity in scene.entities if entity.name not in along]
    tops = [[*entity.position[:2], entity.top] for entity in standing]
    points = np.vstack([obstacle_points(standing, scene.obstacles), *tops])
    return Surroundings(scene.table_height, points, load.sideways, load.down, tuple(standing))


def route_over(start: ToolPose, target: ToolPose, around: Surroundings, arm: GuardedArm) -> list[Waypoint]:
    """Go up, and across to above the target, high enough to clear what stands near the way."""
    table = arm.limits.table_height
    below = near_the_way(around.points, start, target, _BERTH + around.load_radius)
    clear = float(np.max(below[:, 2], initial=table)) + _TRAVEL_CLEARANCE + around.load_hang
    # What is too tall to pass over is left to the guard, which says where it is.
    clear = min(clear, table + _MAX_TRAVEL_HEIGHT)
    if around.table_height is None and math.dist(start.position[:2], target.position[:2]) > _NEARLY_THERE:
        clear = max(clear, table + min(_BLIND_HEIGHT + around.load_hang, _MAX_TRAVEL_HEIGHT))
    height = float(np.max([clear, table + _MIN_TRAVEL_HEIGHT, target.position[2]]))
    return path_over(start, target, height, arm.envelope)


def require_way_past_cut_off(entity: Entity, scene: Scene, arm: GuardedArm) -> None:
    """Check the way from the viewing pose, where every step starts, against things of unknown height."""
    tops = scene.unseen_tops
    if len(tops):
        around = Surroundings(scene.table_height, tops, entities=scene.entities)
        start = arm.viewing_pose
        target = ToolPose(entity.position, start.yaw)
        arm.checked(route_over(start, target, around, arm), around, start)
