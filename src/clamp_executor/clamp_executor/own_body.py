"""Tells the robot from the obstacles that the camera sees."""

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.protocols import ToolPose
from clamp_executor.motion import distances_to_line

_BASE_RADIUS = 0.15
_ARM_RADIUS = 0.12
_BELOW_TOOL = 0.03


def without_robot(points: Floats, tool: ToolPose, load_radius: float, load_hang: float) -> Floats:
    """With its tool pointing down, the arm is in an upright plane through the base, and above the tool."""
    end = np.array(tool.position[:2])
    beside_arm = distances_to_line(points, np.zeros(2), end) < _ARM_RADIUS
    beside_load = np.linalg.norm(points[:, :2] - end, axis=1) < load_radius + _BELOW_TOOL
    high = points[:, 2] > tool.position[2] - load_hang - _BELOW_TOOL
    on_base = np.linalg.norm(points[:, :2], axis=1) < _BASE_RADIUS
    return np.asarray(points[~(on_base | high & (beside_arm | beside_load))])
