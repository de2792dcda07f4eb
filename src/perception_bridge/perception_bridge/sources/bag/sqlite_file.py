"""Reads the messages of a ROS 2 bag's sqlite3 file."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from perception_bridge.sources.bag.file import DamagedBagError, Topic


class SqliteFile:
    """Uses only the two tables that every version of rosbag2 writes."""

    def __init__(self, path: Path) -> None:
        # A recorder that was killed may leave its last messages in a write-ahead log.
        access = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
        try:
            uri = f"{path.resolve().as_uri()}?{access}"
            self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise DamagedBagError(str(error)) from error
        try:
            rows = self._query("SELECT id, name, type, serialization_format FROM topics")
            self._numbers = {Topic.of(*described): number for number, *described in rows}
            [(first,)] = self._query("SELECT min(timestamp) FROM messages")
            [(last,)] = self._query("SELECT max(timestamp) FROM messages")
        except DamagedBagError:
            self.close()
            raise
        self.topics = list(self._numbers)
        self.span = None if first is None else (first, last)

    def messages(self, topic: Topic, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        return self._query(
            "SELECT timestamp, data FROM messages WHERE topic_id = ? AND timestamp >= ? AND timestamp < ? "
            "ORDER BY timestamp, id",
            self._numbers[topic],
            start,
            stop,
        )

    def close(self) -> None:
        self._database.close()

    def _query(self, statement: str, *values: int) -> Iterator[Any]:
        try:
            # Not `yield from`, which would close the cursor of a database that may be closed by then.
            for row in self._database.execute(statement, values):  # noqa: UP028
                yield row
        except sqlite3.Error as error:
            raise DamagedBagError(str(error)) from error
