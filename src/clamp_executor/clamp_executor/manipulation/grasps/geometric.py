"""Top-down grasps from an entity's points: across its body, or on a container's rim."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Opening, Scene
from clamp_executor.manipulation.grasps import Grasp
from clamp_executor.motion.gripper import (
    FINGER_HALF_WIDTH,
    MAX_GAP,
    in_axes,
    lowest_tool_height,
    obstacle_points,
    with_far_side,
)

MAX_WIDTH = MAX_GAP - 0.008
_YAWS = np.radians(np.arange(0, 180, 10))
# The far side is unseen, so a wide approach is safer; a narrow one is for crowded places.
_SPARE_GAPS = (0.035, 0.018)
_MAX_DEPTH = 0.045
_MIN_DEPTH = 0.012
_RIM_DEPTH = 0.02
_RIM_GAP = 0.04
# A place on the rim within 70 degrees of straight away from the camera is behind the container.
_BEHIND = math.cos(math.radians(70))
_BLIND_PENALTY = 0.05
_FEWEST_POINTS = 10


class _Candidate(NamedTuple):
    center: Floats
    yaw: float
    gap: float
    height: float
    """Where the fingertips would best be."""
    highest: float
    """Above this they no longer hold it."""
    penalty: float


class GeometricGrasps:
    def propose(self, entity: Entity, scene: Scene) -> list[Grasp]:
        """Grasps that touch nothing else, best first. One that an obstacle keeps high ranks lower."""
        obstacles = obstacle_points(
            [other for other in scene.entities if other.name != entity.name], scene.obstacles
        )
        ranked = []
        for candidate in _candidates(entity, scene):
            height = max(
                candidate.height,
                lowest_tool_height(
                    candidate.center, candidate.yaw, candidate.gap, obstacles, scene.table_height
                ),
            )
            if height <= candidate.highest:
                pose = ToolPose(
                    (float(candidate.center[0]), float(candidate.center[1]), height), candidate.yaw
                )
                ranked.append(
                    (candidate.penalty + 2 * (height - candidate.height), Grasp(pose, candidate.gap))
                )
        return [grasp for _, grasp in sorted(ranked, key=lambda pair: pair[0])]


def _candidates(entity: Entity, scene: Scene) -> list[_Candidate]:
    if entity.kind == "container" and entity.extent[1] > MAX_WIDTH and entity.opening:
        return list(_on_rim(entity, entity.opening, scene.camera_pose[:3, 3]))
    # A ball looks narrowest along the line of sight, where a finger would land on its unseen side.
    of_whole = list(_across_body(entity, with_far_side(entity)))
    return of_whole or list(_across_body(entity, entity.points))


def _across_body(entity: Entity, points: Floats) -> Iterator[_Candidate]:
    """Narrow places near the middle hold best."""
    middle = np.array(entity.position[:2])
    height = max(entity.position[2], entity.top - _MAX_DEPTH)
    highest = max(entity.top - _MIN_DEPTH, entity.position[2] + _MIN_DEPTH / 2)
    for yaw in map(float, entity.yaw + _YAWS):
        along, across = in_axes(points, middle, yaw)
        between_fingers = along[np.abs(across) < FINGER_HALF_WIDTH]
        if between_fingers.size < _FEWEST_POINTS:
            continue
        width = float(np.ptp(between_fingers))
        if width > MAX_WIDTH:
            continue
        shift = (between_fingers.min() + between_fingers.max()) / 2
        center = middle + shift * np.array([math.cos(yaw), math.sin(yaw)])
        for spare in _SPARE_GAPS:
            yield _Candidate(center, yaw, min(width + spare, MAX_GAP), height, highest, width - spare / 4)


def _on_rim(entity: Entity, opening: Opening, camera: Floats) -> Iterator[_Candidate]:
    """One finger goes inside the wall and one outside. Where more of the wall is seen is better."""
    height = entity.top - _RIM_DEPTH
    away = opening.center - camera[:2]
    for yaw in map(float, np.concatenate([_YAWS, _YAWS + math.pi])):
        along, across = in_axes(entity.points, np.array(opening.center), yaw)
        near = (np.abs(across) < 2 * FINGER_HALF_WIDTH) & (entity.points[:, 2] > height - _RIM_DEPTH)
        wall = along[near & (along > opening.radius / 2)]
        # Anything thicker than a wall is a handle.
        if wall.size >= _FEWEST_POINTS and np.ptp(wall) < _RIM_GAP * 0.75:
            center = opening.center + float(np.median(wall)) * np.array([math.cos(yaw), math.sin(yaw)])
            penalty = -wall.size * 1e-5
            # A tall one may hide its handle behind itself.
            behind = math.cos(yaw - math.atan2(away[1], away[0])) > _BEHIND
            if behind and entity.extent[2] > opening.radius:
                penalty += _BLIND_PENALTY
            yield _Candidate(center, yaw, _RIM_GAP, height, height + _RIM_DEPTH / 4, penalty)
