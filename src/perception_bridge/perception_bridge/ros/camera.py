"""Frames from a camera driver's topics."""

import threading
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

from tf2_msgs.msg import TFMessage

from clamp_core.errors import CameraError
from clamp_core.frame import Frame
from clamp_core.interrupt import checkpoint
from clamp_core.ros.qos import STATIC_TF
from clamp_core.transforms import NANOSECONDS, TransformTree
from perception_bridge.ros.topics import IMAGE_TYPES, INFO_TYPES, Feed, Received
from perception_bridge.sources.assemble import Assembler, Shot
from perception_bridge.sources.bag.streams import info_topic_of
from perception_bridge.sources.mounting import Mounting

_TF_HISTORY = 30
_POLL = 0.02
# Time for camera info and TF to catch up with a pair of images.
_RETRY = 0.2


@dataclass(frozen=True)
class TopicSettings:
    color_topic: str
    depth_topic: str
    info_topic: str
    mounting: Mounting
    timeout: float
    max_skew: float
    require_fresh: bool
    """Use only images taken after the request. Otherwise the latest will do, as from a paused bag."""
    depth_unit: float | None = None


class TopicSource:
    def __init__(self, node: Any, settings: TopicSettings) -> None:
        self._node = node
        self._settings = settings
        self._assembler = Assembler(settings.mounting, settings.depth_unit)
        self._color, self._depth = (
            Feed(node, t, IMAGE_TYPES) for t in (settings.color_topic, settings.depth_topic)
        )
        self._color_info = Feed(node, settings.info_topic or info_topic_of(self._color.topic), INFO_TYPES)
        self._depth_info = Feed(node, info_topic_of(self._depth.topic), INFO_TYPES)
        self._feeds = (self._color, self._depth, self._color_info, self._depth_info)
        self._tree, self._tree_lock = TransformTree(_TF_HISTORY), threading.Lock()
        self._tf = [
            node.create_subscription(TFMessage, topic, partial(self._add_transforms, static), qos)
            for topic, static, qos in (("/tf", False, 100), ("/tf_static", True, STATIC_TF))
        ]
        self._timer = node.create_timer(0.3, self._connect, clock=node.wall_clock)

    def read(self) -> Frame:
        asked = Received(self._node.get_clock().now().nanoseconds, time.monotonic(), b"")
        while True:
            checkpoint()
            pause = _POLL
            try:
                color, depth = self._pair(asked)
                pause = _RETRY
                shots = (
                    _shot(self._color, color, self._color_info),
                    _shot(self._depth, depth, self._depth_info),
                )
                with self._tree_lock:
                    return self._assembler.assemble(*shots, self._tree)
            except CameraError:
                if time.monotonic() > asked.arrived + self._settings.timeout:
                    raise
            time.sleep(pause)

    def trouble(self) -> str:
        """What is wrong with the streams, judged by the last few seconds."""
        back = self._settings.timeout
        try:
            self._pair(
                Received(
                    self._node.get_clock().now().nanoseconds - int(back * NANOSECONDS),
                    time.monotonic() - back,
                    b"",
                )
            )
        except CameraError as error:
            return str(error)
        return ""

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        for subscription in self._tf:
            self._node.destroy_subscription(subscription)
        for feed in self._feeds:
            feed.close()

    def _pair(self, since: Received) -> tuple[Received, Received]:
        """The newest colour image that has a depth image close enough in time."""
        colors, depths = self._usable(self._color, since), self._usable(self._depth, since)
        if not self._color_info.recent:
            raise CameraError(self._color_info.why_silent())
        pairs = [(c, min(depths, key=lambda d: abs(d.stamp - c.stamp))) for c in reversed(colors)]
        skews = [abs(color.stamp - depth.stamp) / NANOSECONDS for color, depth in pairs]
        for pair, skew in zip(pairs, skews, strict=True):
            if skew <= self._settings.max_skew:
                return pair
        raise CameraError(
            f"{self._color.topic} and {self._depth.topic} are stamped {min(skews):.2f} s apart, more than "
            f"{self._settings.max_skew:g} s. Start the driver with enable_sync:=true."
        )

    def _usable(self, feed: Feed, since: Received) -> list[Received]:
        if not (recent := feed.recent):
            raise CameraError(feed.why_silent())
        if not self._settings.require_fresh:
            return recent
        if fresh := [r for r in recent if r.stamp >= since.stamp and r.arrived >= since.arrived]:
            return fresh
        age = (self._node.get_clock().now().nanoseconds - recent[-1].stamp) / NANOSECONDS
        raise CameraError(
            f"{feed.topic} is stale: its newest image came "
            f"{time.monotonic() - recent[-1].arrived:.1f} s ago, "
            f"and is stamped {age:.1f} s ago. Check the camera, its clock and use_sim_time."
        )

    def _connect(self) -> None:
        for feed in self._feeds:
            feed.connect()

    def _add_transforms(self, static: bool, message: Any) -> None:
        with self._tree_lock:
            self._tree.add_message(message, static)


def _shot(feed: Feed, received: Received, info: Feed) -> Shot:
    described = next((info.decode(latest) for latest in info.recent[-1:]), None)
    return Shot(feed.topic, feed.decode(received), info.topic, described)
