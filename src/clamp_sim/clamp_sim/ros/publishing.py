"""What the simulated cell tells ROS: camera topics, joint states, TF and the tool's state."""

import time
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from clamp_msgs.msg import Masks, ToolState
from geometry_msgs.msg import Point
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from clamp_core.arrays import Floats
from clamp_core.frame import BASE_FRAME, Frame
from clamp_core.ros.camera import FramePublisher
from clamp_core.ros.geometry import header, image_message, transform_message, xyz
from clamp_sim.arm import MAX_GAP
from clamp_sim.build import Cell
from clamp_sim.world import ARM_JOINTS

_STATE_PERIOD = 0.1
_UNCHANGED = 2e-4
_LINKS = [BASE_FRAME, *(f"link{number}" for number in range(1, ARM_JOINTS + 1))]
_JOINTS = [*(f"joint{number}" for number in range(1, ARM_JOINTS + 1)), "drive_joint"]
# The xArm gripper's `drive_joint` is at this angle when closed, and at zero when open.
_DRIVE_CLOSED = 0.85


class _Rendering(NamedTuple):
    positions: Floats
    """Of every joint, when the frame was made."""
    frame: Frame


class CellPublisher:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._frames = FramePublisher(node)
        self._masks = node.create_publisher(Masks, "sim/masks", 2)
        self._joints = node.create_publisher(JointState, "joint_states", 10)
        self._tf = node.create_publisher(TFMessage, "/tf", 10)
        self._tool = node.create_publisher(ToolState, "arm/state", 1)
        self._state_due = 0.0
        self._frame_due = 0.0
        self._rendered: _Rendering | None = None
        self._outlines: Any = None

    def publish_what_is_due(self, cell: Cell, frame_period: float) -> None:
        if time.monotonic() >= self._state_due:
            self._state_due = time.monotonic() + _STATE_PERIOD
            self._publish_state(cell)
        if time.monotonic() >= self._frame_due:
            self._publish_frame(cell)
            self._frame_due = time.monotonic() + frame_period

    def forget_frame(self) -> None:
        self._rendered = None

    def tool_state(self, cell: Cell) -> Any:
        pose = cell.arm.pose()
        stamped = header(BASE_FRAME, self._now())
        return ToolState(
            header=stamped, position=xyz(Point, pose.position), yaw=pose.yaw, finger_gap=cell.arm.finger_gap()
        )

    def _publish_state(self, cell: Cell) -> None:
        data = cell.world.data
        state = self.tool_state(cell)
        now = self._now()
        joints = JointState(header=state.header, name=_JOINTS)
        drive_angle = _DRIVE_CLOSED * (1 - state.finger_gap / MAX_GAP)
        joints.position = [*data.qpos[:ARM_JOINTS].tolist(), drive_angle]
        poses = {link: _pose(data.body(link)) for link in _LINKS}
        poses["link_tcp"] = _pose(data.site("tool"))
        links = [
            transform_message(parent, child, np.linalg.inv(poses[parent]) @ poses[child], now)
            for parent, child in pairwise(poses)
        ]
        self._tool.publish(state)
        self._joints.publish(joints)
        self._tf.publish(TFMessage(transforms=links))

    def _publish_frame(self, cell: Cell) -> None:
        # Rendering is slow, and most of the time nothing moves.
        stamp = self._now()
        positions = cell.world.data.qpos.copy()
        if self._rendered is None or np.abs(self._rendered.positions - positions).max() > _UNCHANGED:
            self._rendered = _Rendering(positions, cell.camera.read())
            self._outlines = None
        frame = replace(self._rendered.frame, stamp=stamp)
        if self._masks.get_subscription_count():
            self._outlines = self._outlines or _outlines(cell, frame)
            self._outlines.header = header(frame.optical_frame, stamp)
            self._masks.publish(self._outlines)
        self._frames.publish(frame)

    def _now(self) -> int:
        return int(self._node.get_clock().now().nanoseconds)


def _pose(part: Any) -> Floats:
    pose = np.eye(4)
    pose[:3, :3] = part.xmat.reshape(3, 3)
    pose[:3, 3] = part.xpos
    return pose


def _outlines(cell: Cell, frame: Frame) -> Any:
    indices, labels = cell.fast_detector.numbered_masks()
    image = image_message(indices, "mono8", header(frame.optical_frame, frame.stamp))
    return Masks(indices=image, labels=labels)
