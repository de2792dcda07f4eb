"""Between our poses, in metres, and the SDK's lists of x, y and z in millimetres, roll, pitch and yaw."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from clamp_core.arrays import Floats, vector3
from clamp_core.robot.poses import ToolPose, wrap_yaw

MILLIMETRES_A_METRE = 1000


def sdk_pose_of(pose: ToolPose) -> list[float]:
    """The tool points down, and the fingers close along its y axis."""
    position = [MILLIMETRES_A_METRE * value for value in pose.position]
    yaw = math.remainder(pose.yaw + math.pi / 2, math.tau)
    return [*position, math.pi, 0.0, yaw]


def matrix_of(sdk_pose: Sequence[float]) -> Floats:
    """A 4x4 transform, in metres."""
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_euler("xyz", list(sdk_pose[3:])).as_matrix()
    matrix[:3, 3] = np.array(sdk_pose[:3]) / MILLIMETRES_A_METRE
    return matrix


def tool_pose_of(sdk_pose: Sequence[float]) -> ToolPose:
    tool = matrix_of(sdk_pose)
    yaw = math.atan2(tool[1, 1], tool[0, 1])
    return ToolPose(vector3(tool[:3, 3]), wrap_yaw(yaw))
