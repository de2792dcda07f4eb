"""Records a camera's topics, TF and joint states to a bag."""

import logging
import signal
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException, NameValidationException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import StoragePlugin, Writer
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from clamp_core.errors import CameraError, InputError
from clamp_core.program import noted_signals
from clamp_core.ros.qos import STATIC_TF
from perception_bridge.ros.topics import IMAGE_TYPES, INFO_TYPES, Feed
from perception_bridge.sources.bag.storage import message_types
from perception_bridge.sources.bag.streams import info_topic_of

log = logging.getLogger(__name__)

_FIRST_IMAGE_WAIT = 10.0
_TF = "tf2_msgs/msg/TFMessage"
_UNLIMITED = QosTime(0, 0)
# Tells `ros2 bag play` to serve the transforms to late subscribers too.
_STATIC = Qos(
    QosHistory.KEEP_LAST, 100, QosReliability.RELIABLE, QosDurability.TRANSIENT_LOCAL,
    _UNLIMITED, _UNLIMITED, QosLiveliness.AUTOMATIC, _UNLIMITED, False,
)  # fmt: skip


def record(
    path: Path, storage: str, seconds: float, namespace: str, image_topics: Sequence[str]
) -> Counter[str]:
    """Records for `seconds`, or until Ctrl-C. Returns the number of messages on each topic."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = rclpy.create_node("clamp_recorder", context=context, namespace=namespace)
        return _Recorder(node, image_topics).run(path, StoragePlugin[storage.upper()], seconds)
    except (NameValidationException, InvalidNamespaceException, ValueError) as error:
        raise InputError(f"Cannot use that namespace or topic: {error}") from error
    finally:
        context.shutdown()


class _Recorder:
    def __init__(self, node: Any, image_topics: Sequence[str]) -> None:
        self._node = node
        self._types = message_types()
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._writer: Writer | None = None
        self._connections: dict[str, Any] = {}
        self._counts: Counter[str] = Counter()
        self._statics: list[bytes] = []
        images = [node.resolve_topic_name(topic) for topic in image_topics]
        wanted = {
            **dict.fromkeys(images, IMAGE_TYPES),
            **dict.fromkeys(map(info_topic_of, images), INFO_TYPES),
        }
        self._feeds = [
            Feed(node, topic, types, partial(self._write, topic)) for topic, types in wanted.items()
        ]
        # A stack in a namespace has its own TF topics; a driver may still use the global ones.
        for topic in {"/tf", node.resolve_topic_name("tf")}:
            node.create_subscription(TFMessage, topic, partial(self._write, "/tf", _TF), 100, raw=True)
            node.create_subscription(TFMessage, f"{topic}_static", self._add_static, STATIC_TF, raw=True)
        joints = node.resolve_topic_name("joint_states")
        node.create_subscription(
            JointState, joints, partial(self._write, joints, "sensor_msgs/msg/JointState"), 100, raw=True
        )
        node.create_timer(0.2, self._connect)

    def run(self, path: Path, storage: StoragePlugin, seconds: float) -> Counter[str]:
        # No bag is made until there is something to put in it. The feeds are colour, depth, and then the
        # camera info of each. That of depth is optional.
        end = time.monotonic() + _FIRST_IMAGE_WAIT
        while silent := [feed for feed in self._feeds[:3] if not feed.recent]:
            if time.monotonic() > end:
                raise CameraError(silent[0].why_silent())
            self._executor.spin_once(timeout_sec=0.1)
        log.info("Recording to %s; Ctrl-C ends it", path)
        end = time.monotonic() + seconds
        with (
            noted_signals(signal.SIGINT, signal.SIGTERM) as signals,
            Writer(path, version=8, storage_plugin=storage) as writer,
        ):
            self._writer = writer
            for data in self._statics:
                self._write("/tf_static", _TF, data)
            while not signals and time.monotonic() < end:
                self._executor.spin_once(timeout_sec=0.1)
            # However short the recording, it holds a frame.
            for feed in self._feeds:
                if feed.recent and not self._counts[feed.topic]:
                    self._write(feed.topic, feed.type_name, feed.recent[-1].data)
        return self._counts

    def _connect(self) -> None:
        for feed in self._feeds:
            feed.connect()

    def _add_static(self, data: bytes) -> None:
        self._statics.append(data)
        self._write("/tf_static", _TF, data)

    def _write(self, topic: str, type_name: str, data: bytes) -> None:
        if self._writer is None:
            return
        if topic not in self._connections:
            offered = [_STATIC] if topic == "/tf_static" else []
            self._connections[topic] = self._writer.add_connection(
                topic, type_name, typestore=self._types, offered_qos_profiles=offered
            )
        self._writer.write(self._connections[topic], self._node.get_clock().now().nanoseconds, data)
        self._counts[topic] += 1
