"""Tells the robot from the things that the camera sees."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Scene
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.routes import LoadExtent

# Depth this near to the base's axis, a link or the gripper is the robot's, with its cables and any camera.
_ROBOT_RADIUS = 0.12
_BELOW_TOOL = 0.03
_STEEPEST_TIP = math.tan(math.radians(30))
# An entity is judged more narrowly, so that a thing beside the arm or between open fingers is kept.
_LINK_RADIUS = 0.09
_ABOVE_FINGERTIPS = 0.04


@dataclass(frozen=True)
class SelfFilter:
    """For the arm with its tool at one pose."""

    tool: ToolPose
    load: LoadExtent
    envelope: ArmEnvelope

    def is_part_of_robot(self, entity: Entity) -> bool:
        """While the arm is in view, a detector takes its links, its gripper and its load for things."""
        if not len(entity.points):
            return False
        height = self.tool.position[2]
        lowest = height - self.load.down if self.load.down else height + _ABOVE_FINGERTIPS
        on_robot = self._is_on_arm(entity.points, _LINK_RADIUS, max(_LINK_RADIUS, self.load.sideways), lowest)
        return bool(on_robot.mean() > 0.5)

    def without_robot(self, scene: Scene, own: Collection[str] = ()) -> Scene:
        """The scene without the `own` entities, and without the obstacles that the robot accounts for."""
        seen = scene.seen_obstacles
        tops = scene.unseen_tops
        lowest = np.full(len(seen), self.tool.position[2] - self.load.down - _BELOW_TOOL)
        # A bowl that is held by its rim tips, so its far side hangs lower.
        if self.load.sideways:
            lowest -= _STEEPEST_TIP * np.linalg.norm(seen[:, :2] - self.tool.position[:2], axis=1)
        hand_radius = max(_ROBOT_RADIUS, self.load.sideways + _BELOW_TOOL)
        on_base = np.linalg.norm(seen[:, :2], axis=1) < _ROBOT_RADIUS
        is_robot = on_base | self._is_on_arm(seen, _ROBOT_RADIUS, hand_radius, lowest)

        # The robot rises out of the image too. Each unseen top belongs to whatever is seen nearest below it.
        robot = [seen[is_robot], *(e.points for e in scene.entities if e.name in own)]
        others = [seen[~is_robot], *(e.points for e in scene.entities if e.cut_off and e.name not in own)]
        is_robots_top = _distances_from_above(tops, robot) < _distances_from_above(tops, others)
        return replace(scene.without(own), obstacles=np.concatenate([seen[~is_robot], tops[~is_robots_top]]))

    def _is_on_arm(
        self, points: Floats, link_radius: float, hand_radius: float, lowest: float | Floats
    ) -> Mask:
        """Near a link, or in the upright cylinder around the gripper that reaches down to `lowest`."""
        offsets = points[:, None] - self.envelope.links(self.tool.position)
        on_links = np.linalg.norm(offsets, axis=-1).min(axis=1) < link_radius
        aside = np.linalg.norm(points[:, :2] - self.tool.position[:2], axis=1)
        return np.asarray(on_links | ((aside < hand_radius) & (points[:, 2] > lowest)))


def _distances_from_above(points: Floats, clouds: list[Floats]) -> Floats:
    """From each point to the nearest of the clouds, in x and y."""
    cloud = np.concatenate(clouds)[:, :2]
    return np.asarray(KDTree(cloud[np.isfinite(cloud).all(axis=1)]).query(points[:, :2])[0])
