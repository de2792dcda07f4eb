"""Joint states and TF of a real arm, with the names that xarm_ros2 uses."""

from itertools import pairwise
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from clamp_core.frame import BASE_FRAME
from clamp_core.ros.geometry import header, transform_message
from clamp_executor.arms.xarm.codes import MOVING
from clamp_executor.arms.xarm.driver import XArm7
from clamp_executor.arms.xarm.kinematics import JOINT_LIMITS, link_transforms
from clamp_executor.motion.gripper import MAX_GAP

_NUMBERS = range(1, len(JOINT_LIMITS) + 1)
_FRAMES = (BASE_FRAME, *(f"link{number}" for number in _NUMBERS), "link_eef", "link_tcp")
_DRIVE_CLOSED = 0.85
_PERIOD = 0.05


class ArmStatePublisher:
    def __init__(self, node: Any, arm: XArm7, tool_offset: float) -> None:
        self._node = node
        self._arm = arm
        self._published: list[float] = []
        self._tool = np.eye(4)
        self._tool[2, 3] = tool_offset
        self._joints = node.create_publisher(JointState, "joint_states", 10)
        self._tf = node.create_publisher(TFMessage, "/tf", 10)
        self._timer = node.create_timer(_PERIOD, self._publish, clock=node.wall_clock)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        for publisher in (self._joints, self._tf):
            self._node.destroy_publisher(publisher)

    def _publish(self) -> None:
        # An old pose under a new stamp would misplace everything that a wrist camera sees.
        if not self._arm.link.is_reporting:
            return
        now = self._node.get_clock().now().nanoseconds
        angles = list(self._arm.link.sdk.angles)
        # Reports come at 5 Hz. Between two, the last is still true only of an arm at rest.
        if self._arm.link.sdk.state == MOVING and angles == self._published:
            return
        self._published = angles
        joints = JointState(
            header=header(BASE_FRAME, now), name=[*(f"joint{n}" for n in _NUMBERS), "drive_joint"]
        )
        joints.position = [*angles, _DRIVE_CLOSED * (1 - self._arm.last_gap / MAX_GAP)]
        poses = zip(pairwise(_FRAMES), [*link_transforms(angles), np.eye(4), self._tool], strict=True)
        self._joints.publish(joints)
        self._tf.publish(
            TFMessage(transforms=[transform_message(*frames, pose, now) for frames, pose in poses])
        )
