"""A bag's files as one stream of messages.

Only the topics that are asked for are decoded, and by the standard definitions of their types. So no other
topic can spoil a bag, and neither can its metadata.yaml.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from heapq import merge
from pathlib import Path
from struct import error as struct_error
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from clamp_core.errors import CameraError, InputError
from perception_bridge.sources.bag.file import BagFile, DamagedBagError, Topic
from perception_bridge.sources.bag.ros1_file import Ros1File
from perception_bridge.sources.bag.sqlite_file import SqliteFile

EXTRINSICS = "realsense2_camera_msgs/msg/Extrinsics"

_METADATA = "metadata.yaml"
_STORAGE_NAME = re.compile(r"(?P<bag>.*?)(_\d+)?\.(?P<kind>mcap|db3|bag)(\.zstd|\.active)?", re.IGNORECASE)
_REPAIRS = {"mcap": "'mcap recover'", "db3": "sqlite3's '.recover'", "bag": "'rosbag reindex'"}
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_END_OF_TIME = 2**63 - 1


class BadMessageError(CameraError):
    """A message is not of the type that its topic claims."""


def is_bag(path: Path) -> bool:
    """Whether the path is a bag's folder or one of its storage files, as far as names tell."""
    if path.is_dir():
        return (path / _METADATA).exists() or bool(_storage_files_in(path))
    return bool(_STORAGE_NAME.fullmatch(path.name))


def message_types() -> Typestore:
    """Returns a new store of the standard message types, and of the RealSense driver's extrinsics."""
    types = get_typestore(Stores.LATEST)
    types.register(get_types_from_msg("float64[9] rotation\nfloat64[3] translation", EXTRINSICS))
    return types


class Bag:
    """An open bag. Times are in nanoseconds. A file that cannot be read raises `InputError`."""

    def __init__(self, path: Path) -> None:
        self._types = message_types()
        with ExitStack() as self._opened:
            self._files = {file: self._open(file) for file in _files_of(path)}
            spans = [file.span for file in self._files.values() if file.span]
            if not spans:
                raise InputError(f"Cannot read the bag {path}: it holds no messages. Record it again.")
            self._opened = self._opened.pop_all()
        self.start = min(first for first, _ in spans)
        self.end = max(last for _, last in spans)
        topics = dict.fromkeys(topic for file in self._files.values() for topic in file.topics)
        self.topics = [topic for topic in topics if topic.encoding in ("cdr", "ros1")]

    def messages(self, topic: Topic, start: int = 0, stop: int = _END_OF_TIME) -> Iterator[tuple[int, Any]]:
        """Yields the messages written from `start` until before `stop`, in order, each with its time."""
        streams = [self._read(path, topic, max(start, 0), stop) for path in self._files]
        for written, data in merge(*streams, key=lambda message: message[0]):
            yield written, _decoded(data, topic, self._types)

    def close(self) -> None:
        self._opened.close()

    def _read(self, path: Path, topic: Topic, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        if topic in self._files[path].topics:
            with _readable(path):
                yield from self._files[path].messages(topic, start, stop)

    def _open(self, path: Path) -> BagFile:
        with _readable(path):
            plain = self._decompressed(path) if path.suffix.lower() == ".zstd" else path
            file = _reader_of(_kind_of(path), plain)
        self._opened.callback(file.close)
        return file

    def _decompressed(self, path: Path) -> Path:
        import zstandard

        plain = Path(self._opened.enter_context(TemporaryDirectory()), path.stem)
        with path.open("rb") as packed, plain.open("wb") as unpacked:
            try:
                zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
            except zstandard.ZstdError as error:
                raise DamagedBagError(str(error)) from error
        return plain


def _reader_of(kind: str, path: Path) -> BagFile:
    if kind == "mcap":
        from perception_bridge.sources.bag.mcap_file import McapFile

        return McapFile(path)
    return SqliteFile(path) if kind == "db3" else Ros1File(path)


def _decoded(data: bytes, topic: Topic, types: Typestore) -> Any:
    import zstandard

    try:
        if topic.encoding == "ros1":
            return types.deserialize_cdr(types.ros1_to_cdr(data, topic.type), topic.type)
        # rosbag2 can compress each message by itself.
        if data.startswith(_ZSTD_MAGIC):
            data = zstandard.decompress(data)
        return types.deserialize_cdr(data, topic.type)
    except (SerdeError, zstandard.ZstdError, struct_error, ValueError, IndexError, AssertionError) as error:
        raise BadMessageError(
            f"A message on {topic.name} is no valid {topic.type}. Choose another topic or time."
        ) from error


def _files_of(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"Cannot read the bag {path}: there is no such file or folder. Check the path.")
    if not is_bag(path):
        raise InputError(f"{path} is no bag. Give a bag's folder, or a .mcap, .db3 or .bag file.")
    if not path.is_dir():
        return [path]
    files = _storage_files_in(path)
    listed = _listed_in(path / _METADATA)
    files = [file for file in files if file.name in listed] or files
    if not files:
        raise InputError(f"Cannot read the bag {path}: it has no .mcap or .db3 file. Copy it again, whole.")
    # A long recording is split into files that are numbered after one name.
    if len({_name_of(file)["bag"] for file in files}) > 1 and not listed:
        raise InputError(f"{path} holds several bags: {', '.join(file.name for file in files)}. Name one.")
    # The recorder opens the next file before it has anything to write there.
    return [file for file in files if file.stat().st_size] or files


def _storage_files_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.is_file() and _STORAGE_NAME.fullmatch(file.name))


def _listed_in(metadata: Path) -> set[str]:
    """Returns the files that it lists: none if it is missing or damaged, as after a recorder was killed."""
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError):
        information = yaml.load(metadata.read_bytes(), yaml.BaseLoader)["rosbag2_bagfile_information"]
        return {Path(name).name for name in information["relative_file_paths"]}
    return set()


def _name_of(path: Path) -> re.Match[str]:
    name = _STORAGE_NAME.fullmatch(path.name)
    assert name, "only storage files are opened"
    return name


def _kind_of(path: Path) -> str:
    return _name_of(path)["kind"].lower()


@contextmanager
def _readable(path: Path) -> Iterator[None]:
    try:
        yield
    except DamagedBagError as error:
        raise InputError(
            f"Cannot read the bag {path}: {error}. If it was cut short, try {_REPAIRS[_kind_of(path)]}."
        ) from error
    except OSError as error:
        raise InputError(
            f"Cannot read the bag {path}: {error}. Check the file and its permissions."
        ) from error
