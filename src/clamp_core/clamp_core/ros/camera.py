"""Publishes frames on the topics of the RealSense ROS driver."""

from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from tf2_msgs.msg import TFMessage

from clamp_core.frame import Frame
from clamp_core.ros.geometry import header, image_message, transform_message
from clamp_core.ros.qos import LATCHED

COLOR_TOPIC = "camera/camera/color/image_raw"
DEPTH_TOPIC = "camera/camera/aligned_depth_to_color/image_raw"
BASE_FRAME = "link_base"


class FramePublisher:
    def __init__(self, node: Any) -> None:
        topics = (COLOR_TOPIC, DEPTH_TOPIC)
        self._color, self._depth = (node.create_publisher(Image, topic, 2) for topic in topics)
        self._infos = [
            node.create_publisher(CameraInfo, t.replace("image_raw", "camera_info"), 2) for t in topics
        ]
        self._tf = node.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._pose: Any = None

    def publish(self, frame: Frame, base_frame: str = BASE_FRAME) -> None:
        if frame.camera_pose is not None and not np.array_equal(frame.camera_pose, self._pose):
            self._pose = frame.camera_pose
            mount = transform_message(base_frame, frame.optical_frame, frame.camera_pose, frame.stamp)
            self._tf.publish(TFMessage(transforms=[mount]))
        stamped, k = header(frame.optical_frame, frame.stamp), frame.intrinsics
        height, width = frame.depth.shape
        projection = np.array([[k.fx, 0, k.cx, 0], [0, k.fy, k.cy, 0], [0, 0, 1, 0]], float)
        info = CameraInfo(
            header=stamped, height=height, width=width, distortion_model="plumb_bob", d=[0.0] * 5
        )
        info.k, info.r, info.p = projection[:, :3].ravel(), np.eye(3).ravel(), projection.ravel()
        for publisher in self._infos:
            publisher.publish(info)
        self._color.publish(image_message(frame.color, "rgb8", stamped))
        millimetres = np.nan_to_num(frame.depth * 1000).round().clip(0, 65535).astype("<u2")
        self._depth.publish(image_message(millimetres, "16UC1", stamped))
