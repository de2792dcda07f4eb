"""Reads the messages of an MCAP file, whole or cut short."""

import logging
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from heapq import heappop, heappush
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import MAGIC_SIZE, StreamReader, breakup_chunk, read_magic
from zstandard import ZstdError

from perception_bridge.sources.bag.file import DamagedBagError, Topic

log = logging.getLogger(__name__)

# lz4 raises RuntimeError, and a wrong checksum is a ValueError.
_DAMAGE = (McapError, ZstdError, struct.error, ValueError, RuntimeError, OverflowError, MemoryError)


class _Block(NamedTuple):
    """A chunk, or a message outside any chunk."""

    start: int
    end: int
    offset: int
    channels: Collection[int]


class McapFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = path.open("rb")
        self._schemas: dict[int, Schema] = {}
        self._channels: dict[int, Channel] = {}
        self._blocks: list[_Block] = []
        try:
            with _as_damage():
                read_magic(ReadDataStream(self._file))
            if not self._read_index():
                self._scan()
        except BaseException:
            self.close()
            raise
        self._blocks.sort(key=lambda block: block.start)
        self._topics = {number: self._topic(channel) for number, channel in self._channels.items()}
        self.topics = list(dict.fromkeys(self._topics.values()))
        self.span = (self._blocks[0].start, max(b.end for b in self._blocks)) if self._blocks else None

    def messages(self, topic: Topic, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        channels = {number for number, known in self._topics.items() if known == topic}
        waiting: list[tuple[int, int, bytes]] = []
        order = count()
        for block in self._blocks:
            if block.end < start or block.start >= stop or channels.isdisjoint(block.channels):
                continue
            # Blocks may overlap in time, so a message is due only once no later block can precede it.
            while waiting and waiting[0][0] <= block.start:
                written, _, data = heappop(waiting)
                yield written, data
            for message in _messages_among(self._records_at(block.offset)):
                if message.channel_id in channels and start <= message.log_time < stop:
                    heappush(waiting, (message.log_time, next(order), message.data))
        for written, _, data in sorted(waiting):
            yield written, data

    def close(self) -> None:
        self._file.close()

    def _topic(self, channel: Channel) -> Topic:
        schema = self._schemas.get(channel.schema_id)
        return Topic.of(channel.topic, schema.name if schema else "", channel.message_encoding)

    def _records_at(self, offset: int) -> list[McapRecord]:
        self._file.seek(offset)
        with _as_damage():
            return _unpacked(next(StreamReader(self._file, skip_magic=True, emit_chunks=True).records))

    def _read_index(self) -> bool:
        """Returns False if there is none, as when the recorder was killed before it could write one."""
        summary = None
        with suppress(*_DAMAGE, OSError):
            self._file.seek(0)
            summary = SeekingReader(self._file).get_summary()
        if not (summary and summary.chunk_indexes and summary.channels and summary.schemas):
            return False
        self._schemas = summary.schemas
        self._channels = summary.channels
        for chunk in summary.chunk_indexes:
            channels = chunk.message_index_offsets or summary.channels
            # A chunk of definitions alone has no times, and no index of messages.
            if chunk.message_end_time or chunk.message_index_offsets:
                start = chunk.message_start_time
                end = chunk.message_end_time
                self._blocks.append(_Block(start, end, chunk.chunk_start_offset, channels.keys()))
        return bool(self._blocks)

    def _scan(self) -> None:
        """Indexes the file by reading all of it, up to where it is damaged."""
        size = self._path.stat().st_size
        offset = self._file.seek(MAGIC_SIZE)
        try:
            for record in StreamReader(self._file, skip_magic=True, emit_chunks=True).records:
                if isinstance(record, Message) and self._file.tell() == size:
                    raise McapError("its last message may be cut short")
                self._add_to_index(_unpacked(record), offset)
                offset = self._file.tell()
        except _DAMAGE as error:
            if not self._blocks:
                raise DamagedBagError("it ends before its first whole chunk") from error
            log.warning("%s is cut short. Its whole chunks are read.", self._path)

    def _add_to_index(self, records: list[McapRecord], offset: int) -> None:
        self._schemas |= {record.id: record for record in records if isinstance(record, Schema)}
        self._channels |= {record.id: record for record in records if isinstance(record, Channel)}
        if messages := _messages_among(records):
            times = [message.log_time for message in messages]
            channels = {message.channel_id for message in messages}
            self._blocks.append(_Block(min(times), max(times), offset, channels))


def _messages_among(records: list[McapRecord]) -> list[Message]:
    return [record for record in records if isinstance(record, Message)]


def _unpacked(record: McapRecord) -> list[McapRecord]:
    if not isinstance(record, Chunk):
        return [record]
    if not record.compression and len(record.data) != record.uncompressed_size:
        raise McapError("a chunk is cut short")
    return breakup_chunk(record, validate_crc=True)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DamagedBagError(str(error) or "it ends too soon") from error
