"""Publishes frames on the topics of the RealSense ROS driver."""

from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from clamp_core.frame import BASE_FRAME, Frame
from clamp_core.ros.geometry import header, image_message, transform_message
from clamp_core.ros.qos import LATCHED

COLOR_TOPIC = "camera/camera/color/image_raw"
DEPTH_TOPIC = "camera/camera/aligned_depth_to_color/image_raw"

_QUEUE_DEPTH = 2
# One message is easily lost among images, and Fast DDS resends it only after 3 s.
# Endless repeats would push other static transforms out of a busy subscriber's queue.
_POSE_SENDINGS = 10


class FramePublisher:
    def __init__(self, node: Any) -> None:
        self._color = node.create_publisher(Image, COLOR_TOPIC, _QUEUE_DEPTH)
        self._depth = node.create_publisher(Image, DEPTH_TOPIC, _QUEUE_DEPTH)
        self._infos = [
            node.create_publisher(CameraInfo, topic.replace("image_raw", "camera_info"), _QUEUE_DEPTH)
            for topic in (COLOR_TOPIC, DEPTH_TOPIC)
        ]
        self._tf = node.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._pose: Any = None
        self._pose_sendings = 0

    def publish(self, frame: Frame, base_frame: str = BASE_FRAME) -> None:
        """Sends colour, depth in millimetres and camera info, and the camera's pose while it is new."""
        self._publish_pose(frame, base_frame)
        stamped = header(frame.optical_frame, frame.stamp)
        info = _camera_info(frame, stamped)
        for publisher in self._infos:
            publisher.publish(info)
        self._color.publish(image_message(frame.color, "rgb8", stamped))
        self.publish_depth(frame)

    def publish_depth(self, frame: Frame) -> None:
        """Sends the depth alone. It may come between whole frames, with the camera info of those."""
        stamped = header(frame.optical_frame, frame.stamp)
        self._depth.publish(image_message(frame.depth_in_millimetres(), "16UC1", stamped))

    def _publish_pose(self, frame: Frame, base_frame: str) -> None:
        if frame.camera_pose is None:
            return
        if not np.array_equal(frame.camera_pose, self._pose):
            self._pose = frame.camera_pose
            self._pose_sendings = 0
        if self._pose_sendings < _POSE_SENDINGS:
            self._pose_sendings += 1
            mount = transform_message(base_frame, frame.optical_frame, frame.camera_pose, frame.stamp)
            self._tf.publish(TFMessage(transforms=[mount]))


def _camera_info(frame: Frame, stamped: Any) -> Any:
    lens = frame.intrinsics
    height, width = frame.depth.shape
    projection = np.array([[lens.fx, 0, lens.cx, 0], [0, lens.fy, lens.cy, 0], [0, 0, 1, 0]], float)
    info = CameraInfo(header=stamped, height=height, width=width, distortion_model="plumb_bob", d=[0.0] * 5)
    info.k = projection[:, :3].ravel()
    info.r = np.eye(3).ravel()
    info.p = projection.ravel()
    return info
