"""Subscriptions that adapt to whoever publishes."""

import struct
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from clamp_core.transforms import NANOSECONDS

IMAGE_TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
INFO_TYPES = {"sensor_msgs/msg/CameraInfo": CameraInfo}
_KEPT = 15


class Received(NamedTuple):
    stamp: int
    """Of its header, in nanoseconds."""
    arrived: float
    """By `time.monotonic`."""
    data: bytes


class Feed:
    """Keeps a topic's last few messages undecoded, since most frames are never looked at."""

    def __init__(
        self,
        node: Any,
        topic: str,
        types: dict[str, Any],
        on_data: Callable[[str, bytes], None] | None = None,
    ) -> None:
        """`types` are the accepted message classes by name. `on_data` gets each type name and message."""
        self.topic = node.resolve_topic_name(topic)
        self._node = node
        self._types = types
        self._on_data = on_data
        self.type_name = ""
        self._subscription: Any = None
        self._publishers: list[Any] = []
        self._recent: deque[Received] = deque(maxlen=_KEPT)

    @property
    def recent(self) -> list[Received]:
        return list(self._recent.copy())

    def decode(self, received: Received) -> Any:
        return deserialize_message(received.data, self._types[self.type_name])

    def connect(self) -> None:
        """Subscribes as the topic's publishers require. Call it regularly, since they may change.

        Best effort loses large images, and reliable does not match every camera.
        """
        self._publishers = self._node.get_publishers_info_by_topic(self.topic)
        usable = [info for info in self._publishers if info.topic_type in self._types]
        if not usable:
            return
        reliable = all(info.qos_profile.reliability == ReliabilityPolicy.RELIABLE for info in usable)
        wanted = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        type_name = usable[0].topic_type
        is_suited = self._subscription and self._subscription.qos_profile.reliability == wanted
        if is_suited and self.type_name == type_name:
            return
        self.close()
        self.type_name = type_name
        qos = QoSProfile(depth=5, reliability=wanted)
        self._subscription = self._node.create_subscription(
            self._types[type_name], self.topic, self._keep, qos, raw=True
        )

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
        self._subscription = None
        self._recent.clear()

    def why_silent(self) -> str:
        if not self._publishers:
            return f"Nothing publishes {self.topic}. Start the camera's driver, or correct the topic's name."
        theirs = self._publishers[0]
        if not self._subscription:
            return f"{self.topic} carries {theirs.topic_type}, not {' or '.join(self._types)}. Name another."
        ours = self._subscription.qos_profile
        return (
            f"Nothing arrives on {self.topic}, though it has a publisher ({_described(theirs.qos_profile)}; "
            f"this subscription is {_described(ours)}). Check the camera."
        )

    def _keep(self, data: bytes) -> None:
        # A header's stamp comes straight after the four bytes that give the byte order.
        byte_order = "<" if data[1] & 1 else ">"
        seconds, nanoseconds = struct.unpack_from(f"{byte_order}iI", data, 4)
        self._recent.append(Received(seconds * NANOSECONDS + nanoseconds, time.monotonic(), data))
        if self._on_data:
            self._on_data(self.type_name, data)


def _described(qos: Any) -> str:
    return f"{qos.reliability.name}, {qos.durability.name}".lower()
