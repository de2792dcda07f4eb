"""What each kind of a bag's storage file offers."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class DamagedBagError(Exception):
    """Its text is a clause that says what is wrong with the file."""


class Topic(NamedTuple):
    name: str
    type: str
    """As ROS 2 spells it: `sensor_msgs/msg/Image`."""
    encoding: str
    """`cdr` for ROS 2, and `ros1` for ROS 1."""

    @staticmethod
    def of(name: str, type_name: str, encoding: str) -> "Topic":
        """Takes the type's name as either ROS 1 or ROS 2 spells it."""
        package = type_name.partition("/")[0]
        kind = type_name.rpartition("/")[2]
        # ROS 1's older tf package had a message of the same layout.
        if kind == "tfMessage":
            package = "tf2_msgs"
            kind = "TFMessage"
        return Topic(name, f"{package}/msg/{kind}", encoding)


class BagFile(Protocol):
    topics: list[Topic]
    span: tuple[int, int] | None
    """When the first and the last message were written, in nanoseconds. None if there are none."""

    def messages(self, topic: Topic, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        """Yields the messages written from `start` until before `stop`, in order, each with its time."""

    def close(self) -> None: ...
