"""Bags as real recorders leave them."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from tests.perception_bridge import blocks
from tests.perception_bridge.blocks import COLOR_TOPIC, DEPTH_TOPIC, assert_blocks_found, camera_rows
from tests.perception_bridge.messages import START, TYPES, encoded, header, make, write_bag

VIEW = blocks.render()
MOUNTS = [blocks.DRIVER_TF, blocks.MOUNT_TF]
ROWS = [*MOUNTS, *camera_rows(VIEW)]
LONG = [*MOUNTS, *(row for at in range(1, 7) for row in camera_rows(VIEW, at=at))]


def serialized(rows):
    for seconds, topic, message in rows:
        kind = message.__msgtype__
        yield int((START + seconds) * 10**9), topic, kind, bytes(TYPES.serialize_cdr(message, kind))


def write_mcap(path, rows, odd=(), **options):
    """`odd` holds a topic, its type, the encodings of its definition and of its message, and that message."""
    path.parent.mkdir(exist_ok=True)
    usual = [(at, topic, kind, "ros2msg", "cdr", data) for at, topic, kind, data in serialized(rows)]
    with path.open("wb") as file:
        writer, channels = McapWriter(file, chunk_size=100_000, **options), {}
        writer.start("ros2")
        for at, topic, kind, definition, encoding, data in [*((usual[0][0], *row) for row in odd), *usual]:
            if topic not in channels:
                schema = writer.register_schema(kind, definition, b"not a definition!")
                channels[topic] = writer.register_channel(topic, encoding, schema)
            writer.add_message(channels[topic], at, data, at)
        writer.finish()
    return path


def compressed_row(topic, words, data):
    packed = np.frombuffer(data, np.uint8)
    return (
        1.0,
        topic,
        make("sensor_msgs/CompressedImage", header=header(blocks.OPTICAL, 1.0), format=words, data=packed),
    )


def test_no_other_topic_spoils_an_mcap_file(clamp, tmp_path):
    odd = [
        ("/custom", "lab/msg/Thing", "unknown", "cdr", b"\0\1\0\0"),
        ("/log", "foxglove.Log", "jsonschema", "json", b"{}"),
        ("/thermal/image", "sensor_msgs/msg/Image", "ros2msg", "cdr", b"\0\1\0\0oops"),
    ]
    assert_blocks_found(clamp("perceive", write_mcap(tmp_path / "a.mcap", ROWS, odd))[1])


def test_no_other_topic_spoils_a_sqlite_file(clamp, tmp_path):
    path = write_bag(tmp_path / "bag", [*ROWS, (0, "/note", make("std_msgs/String", data="hi"))], "sqlite3")
    with closing(sqlite3.connect(path / "bag.db3")) as database, database:
        database.execute(
            "UPDATE message_definitions SET encoding = 'unknown' WHERE topic_type LIKE '%String'"
        )
    assert_blocks_found(clamp("perceive", path.rename(tmp_path / "bag #1?"))[1])


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
@pytest.mark.parametrize(
    "spoil", [lambda text: "", lambda text: text.replace("identifier: ", 'identifier: "" #')]
)
def test_damaged_metadata_is_no_loss(clamp, tmp_path, storage, spoil):
    metadata = write_bag(tmp_path / "bag", ROWS, storage) / "metadata.yaml"
    metadata.write_text(spoil(metadata.read_text()))
    assert_blocks_found(clamp("perceive", metadata.parent)[1])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"compression": CompressionType.LZ4},
        {"compression": CompressionType.NONE},
        {"use_chunking": False},
    ],
)
@pytest.mark.parametrize("kept", [0.45, 0.7, 0.999])
def test_a_killed_recording_is_read_to_its_last_whole_frame(clamp, tmp_path, options, kept):
    path = write_mcap(tmp_path / "bag" / "bag_0.mcap", LONG, **options)
    data = path.read_bytes()[: int(kept * path.stat().st_size)]
    path.write_bytes(data)
    code, result = clamp("replay", path.parent, "--every", "0.5", "--model", "none")
    assert code == 0, result["message"]
    for look in result["looks"]:
        assert_blocks_found(look)
    assert path.read_bytes() == data


def test_a_split_recording_needs_no_metadata(clamp, tmp_path):
    write_mcap(tmp_path / "bag" / "bag_0.mcap", MOUNTS)
    write_mcap(tmp_path / "bag" / "bag_1.mcap", camera_rows(VIEW))
    (tmp_path / "bag" / "bag_2.mcap").touch()
    assert_blocks_found(clamp("perceive", tmp_path / "bag")[1])
    write_mcap(tmp_path / "bag" / "other.mcap", ROWS)
    assert "holds several bags" in clamp("perceive", tmp_path / "bag")[1]["message"]


@pytest.mark.parametrize("storage", StoragePlugin)
@pytest.mark.parametrize("mode", [CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_compressed_bag_is_read(clamp, tmp_path, storage, mode):
    writer = Writer(tmp_path / "bag", version=8, storage_plugin=storage)
    writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for at, topic, kind, data in serialized(ROWS):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            writer.write(connections[topic], at, data)
    assert_blocks_found(clamp("perceive", tmp_path / "bag")[1])


def write_ros1(path, rows):
    with rosbag1.Writer(path) as writer:
        connections = {}
        for at, topic, kind, data in serialized(rows):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            writer.write(connections[topic], at, TYPES.cdr_to_ros1(data, kind))
    return path


def test_a_ros_1_bag_is_read(clamp, tmp_path):
    path = write_ros1(tmp_path / "table.bag", ROWS)
    assert_blocks_found(clamp("perceive", path)[1])
    path.write_bytes(path.read_bytes()[:50_000])
    assert "rosbag reindex" in clamp("perceive", path)[1]["message"]


def test_a_recording_of_the_sdk_is_told_from_a_bag(clamp, tmp_path):
    path = write_ros1(tmp_path / "a.bag", [(0, "/device_0/sensor_0/Depth_0/image/data", ROWS[-1][2])])
    assert "--sdk-recording" in clamp("perceive", path)[1]["message"]


def test_of_each_streams_transports_the_one_that_can_carry_it_is_read(clamp, tmp_path):
    color, depth = VIEW[0], blocks.in_units(VIEW[1])
    rows = [
        compressed_row(f"{COLOR_TOPIC}/compressed", "rgb8; jpeg compressed bgr8", encoded(color, "jpeg")),
        compressed_row(f"{COLOR_TOPIC}/compressedDepth", "rgb8; compressedDepth", b""),
        compressed_row(
            f"{DEPTH_TOPIC}/compressed", "16UC1; jpeg compressed ", encoded(color[..., 0], "jpeg")
        ),
        compressed_row(
            f"{DEPTH_TOPIC}/compressedDepth", "16UC1; compressedDepth", bytes(12) + encoded(depth)
        ),
    ]
    assert_blocks_found(clamp("perceive", write_bag(tmp_path / "bag", [*MOUNTS, ROWS[3], *rows]))[1])


def test_camera_info_beside_the_image_may_name_another_frame(clamp, tmp_path):
    color, (at, topic, described), depth = camera_rows(VIEW)
    rows = [*MOUNTS, color, (at, topic, replace(described, header=header("model/sensor"))), depth]
    _, result = clamp("perceive", write_bag(tmp_path / "bag", rows))
    assert_blocks_found(result)
    assert "model/sensor" in result["warnings"][0]
