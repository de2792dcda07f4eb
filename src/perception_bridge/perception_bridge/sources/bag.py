"""Frames from a ROS 2 bag, in mcap or sqlite3. ROS itself is not needed."""

import sqlite3
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.rosbag2 import ReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from clamp_core.errors import CameraError, InputError
from clamp_core.frame import Frame
from clamp_core.transforms import NANOSECONDS, TransformTree, stamp_of
from perception_bridge.sources.assemble import Mounting, Shot, assemble
from perception_bridge.sources.bag_streams import Stream, choose_streams

MAX_SKEW = 0.1
_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_EXTRINSICS = "realsense2_camera_msgs/msg/Extrinsics"
# A message is written some time after it is stamped, and the two streams by different amounts.
_SEARCH_WINDOW = NANOSECONDS
_MAX_UNPAIRED = 30


@dataclass(frozen=True)
class BagOptions:
    color_topic: str = ""
    depth_topic: str = ""
    mounting: Mounting = field(default_factory=Mounting)


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").exists() or any(
            map(is_bag, (p for p in path.iterdir() if p.is_file()))
        )
    return path.suffix in (".mcap", ".db3")


@cache
def message_types() -> Typestore:
    """Older bags do not carry their message definitions."""
    types = get_typestore(Stores.LATEST)
    types.register(get_types_from_msg("float64[9] rotation\nfloat64[3] translation", _EXTRINSICS))
    return types


class BagSource:
    """`read` gives the first frame from `at` on, in seconds from the bag's start."""

    def __init__(self, path: Path, options: BagOptions, at: float | None = None) -> None:
        """By default the middle of the bag, by when the camera's exposure has settled."""
        self._path = path
        self._mounting = options.mounting
        with self._readable():
            self._reader = AnyReader([_storage(path)], default_typestore=message_types())
            self._reader.open()
            images, infos = self._first_messages(*_IMAGES), self._first_messages("sensor_msgs/msg/CameraInfo")
            self._color, self._depth = choose_streams(images, infos, options.color_topic, options.depth_topic)
            self._tree = self._transforms(
                *(images[s.topic].header.frame_id for s in (self._color, self._depth))
            )
        self.duration = self._reader.duration / NANOSECONDS
        self.at = self.duration / 2 if at is None else at
        if not 0 <= self.at <= self.duration:
            raise InputError(f"{path} is {self.duration:.2f} s long, so it has no frame at {self.at:g} s.")

    def read(self) -> Frame:
        wanted = self._reader.start_time + int(self.at * NANOSECONDS)
        with self._readable():
            # Past the last frame, the last will do.
            start, back = wanted, NANOSECONDS // 64
            while start > self._reader.start_time and not next(self._messages(self._color, start), None):
                start, back = wanted - back, back + back // 4
            if pair := self._pair_from(start):
                streams = zip((self._color, self._depth), pair, strict=True)
                color, depth = (Shot(s.topic, message, s.info_topic, s.info) for s, message in streams)
                return assemble(color, depth, self._tree, self._mounting)
        raise CameraError(
            f"Near {self.at:.1f} s, no image on {self._depth.topic} is stamped within {MAX_SKEW} s of one on "
            f"{self._color.topic}. Choose another time, or record with enable_sync:=true."
        )

    def close(self) -> None:
        self._reader.close()

    def _pair_from(self, start: int) -> tuple[Any, Any] | None:
        for (written, color), _ in zip(
            self._messages(self._color, start), range(_MAX_UNPAIRED), strict=False
        ):
            stamp = stamp_of(color.header)
            nearby = self._messages(self._depth, written - _SEARCH_WINDOW, written + _SEARCH_WINDOW)
            depth = min((m for _, m in nearby), key=lambda m: abs(stamp_of(m.header) - stamp), default=None)
            if depth and abs(stamp_of(depth.header) - stamp) <= MAX_SKEW * NANOSECONDS:
                return color, depth
        return None

    def _messages(self, stream: Stream, start: int, stop: int | None = None) -> Iterator[tuple[int, Any]]:
        connections = [c for c in self._reader.connections if c.topic == stream.topic]
        for connection, written, data in self._reader.messages(connections, max(start, 0), stop):
            yield written, self._reader.deserialize(data, connection.msgtype)

    def _first_messages(self, *types: str) -> dict[str, Any]:
        found = {}
        for connection in (c for c in self._reader.connections if c.msgtype in types):
            for _, _, data in self._reader.messages([connection]):
                found[connection.topic] = self._reader.deserialize(data, connection.msgtype)
                break
        return found

    def _transforms(self, color_frame: str, depth_frame: str) -> TransformTree:
        tree = TransformTree()
        if connections := [c for c in self._reader.connections if c.msgtype == "tf2_msgs/msg/TFMessage"]:
            for connection, _, data in self._reader.messages(connections):
                tree.add_message(
                    self._reader.deserialize(data, connection.msgtype), connection.topic.endswith("tf_static")
                )
        if not tree.connects(color_frame, depth_frame):
            for topic, extrinsics in self._first_messages(_EXTRINSICS).items():
                if topic.endswith("depth_to_color"):
                    pose = np.eye(4)
                    pose[:3, :3], pose[:3, 3] = (
                        extrinsics.rotation.reshape(3, 3, order="F"),
                        extrinsics.translation,
                    )
                    tree.add_static(color_frame, depth_frame, pose)
        return tree

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except (
            AnyReaderError,
            ReaderError,
            SerdeError,
            OSError,
            EOFError,
            sqlite3.Error,
            struct.error,
        ) as error:
            raise InputError(
                f"Cannot read the bag {self._path}: {error} If its recording was cut short, try 'ros2 "
                "bag reindex'."
            ) from error


def _storage(path: Path) -> Path:
    """A recording that was killed has no metadata, but its one file may be whole."""
    files = [file for file in path.iterdir() if is_bag(file)] if path.is_dir() else []
    return files[0] if len(files) == 1 and not (path / "metadata.yaml").exists() else path
