"""Reads the messages of a ROS 1 bag."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rosbags.rosbag1 import Reader, ReaderError

from perception_bridge.sources.bag.file import DamagedBagError, Topic


class Ros1File:
    def __init__(self, path: Path) -> None:
        reader = Reader(path)
        self._reader = reader
        with _as_damage():
            reader.open()
        self._topics = {c.id: Topic.of(c.topic, c.msgtype, "ros1") for c in reader.connections}
        self.topics = list(dict.fromkeys(self._topics.values()))
        self.span = (reader.start_time, reader.end_time - 1) if reader.message_count else None

    def messages(self, topic: Topic, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        connections = [c for c in self._reader.connections if self._topics[c.id] == topic]
        with _as_damage():
            for _, written, data in self._reader.messages(connections, start, stop):
                yield written, data

    def close(self) -> None:
        self._reader.close()


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    # lz4 raises RuntimeError.
    except (ReaderError, struct.error, ValueError, KeyError, EOFError, RuntimeError) as error:
        raise DamagedBagError(str(error).rstrip(".")) from error
