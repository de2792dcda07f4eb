"""Tells the robot from the things that the camera sees."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Entity, Scene
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.paths import distances_to_line
from clamp_executor.motion.routes import LoadExtent

_BASE_RADIUS = 0.15
_ARM_RADIUS = 0.12
_LINK_RADIUS = 0.09
_BELOW_TOOL = 0.03
# Lower than this over the fingertips, it is a thing between open fingers.
_ABOVE_FINGERTIPS = 0.04


def without_robot(scene: Scene, tool: ToolPose, load: LoadExtent) -> Scene:
    """Its obstacles without those near the arm, which stands in an upright plane and above the tool."""
    points, end = scene.obstacles, np.array(tool.position[:2])
    beside_arm = distances_to_line(points, np.zeros(2), end) < _ARM_RADIUS
    beside_load = np.linalg.norm(points[:, :2] - end, axis=1) < load.sideways + _BELOW_TOOL
    high = points[:, 2] > tool.position[2] - load.down - _BELOW_TOOL
    on_base = np.linalg.norm(points[:, :2], axis=1) < _BASE_RADIUS
    is_robot = on_base | high & (beside_arm | beside_load)
    for entity in scene.entities:
        if entity.cut_off:
            is_robot &= ~_is_near(points, entity)
    return replace(scene, obstacles=points[~is_robot])


def is_part_of_robot(entity: Entity, tool: ToolPose, load: LoadExtent, envelope: ArmEnvelope) -> bool:
    """While the arm is in view, a detector takes its links, its gripper and its load for things."""
    points = entity.points
    if not len(points):
        return False
    on_links = KDTree(envelope.links(tool.position)).query(points)[0] < _LINK_RADIUS
    lowest = tool.position[2] - load.down if load.down else tool.position[2] + _ABOVE_FINGERTIPS
    aside = np.linalg.norm(points[:, :2] - tool.position[:2], axis=1)
    in_hand = (aside < max(_LINK_RADIUS, load.sideways)) & (points[:, 2] > lowest)
    return bool(np.mean(on_links | in_hand) > 0.5)


def _is_near(points: Floats, entity: Entity) -> Mask:
    distances = np.linalg.norm(points[:, :2] - entity.position[:2], axis=1)
    return np.asarray(distances < entity.extent[0] / 2 + _LINK_RADIUS)
