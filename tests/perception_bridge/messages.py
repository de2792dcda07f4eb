"""Camera messages and bags as a RealSense driver makes them."""

import io
import struct
from types import SimpleNamespace

import numpy as np
from PIL import Image
from rosbags.rosbag2 import StoragePlugin, Writer

from perception_bridge.sources.bag.storage import message_types

TYPES = message_types()
START = 1_700_000_000


def make(name, **fields):
    package, kind = name.split("/")
    return TYPES.types[f"{package}/msg/{kind}"](**fields)


def header(frame_id, seconds=0.0):
    stamp = make("builtin_interfaces/Time", sec=START + int(seconds), nanosec=int(seconds % 1 * 1e9))
    return make("std_msgs/Header", stamp=stamp, frame_id=frame_id)


def image(pixels, encoding, stamped=None, padding=0):
    rows = np.pad(pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=255)
    shape = {"height": pixels.shape[0], "width": pixels.shape[1], "step": rows.shape[1]}
    big = int(pixels.dtype.byteorder == ">")
    return make(
        "sensor_msgs/Image", header=stamped, encoding=encoding, is_bigendian=big, data=rows.ravel(), **shape
    )


def encoded(pixels, kind="png"):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, kind)
    return buffer.getvalue()


def compressed(words, data):
    return SimpleNamespace(format=words, data=data)


def rvl(depth):
    numbers, previous, flat, at = [], 0, depth.ravel().tolist(), 0
    while at < len(flat):
        start = next((i for i in range(at, len(flat)) if flat[i]), len(flat))
        end = next((i for i in range(start, len(flat)) if not flat[i]), len(flat))
        numbers += [start - at, end - start]
        for value in flat[start:end]:
            numbers.append(2 * (value - previous) if value >= previous else 2 * (previous - value) - 1)
            previous = value
        at = end
    nibbles = ""
    for number in numbers:
        digits = [int(digit) for digit in reversed(f"{number:o}")]
        nibbles += "".join(f"{digit + 8:x}" for digit in digits[:-1]) + str(digits[-1])
    words = [int(nibbles[i : i + 8].ljust(8, "0"), 16) for i in range(0, len(nibbles), 8)]
    return struct.pack(f"<II{len(words)}I", depth.shape[1], depth.shape[0], *words)


def info(stamped, shape, focal):
    k = np.array([focal, 0, (shape[1] - 1) / 2, 0, focal, (shape[0] - 1) / 2, 0, 0, 1.0])
    roi = make("sensor_msgs/RegionOfInterest", x_offset=0, y_offset=0, height=0, width=0, do_rectify=False)
    unused = {
        "d": np.zeros(5),
        "r": np.zeros(9),
        "p": np.zeros(12),
        "binning_x": 0,
        "binning_y": 0,
        "roi": roi,
    }
    return make(
        "sensor_msgs/CameraInfo",
        header=stamped,
        height=shape[0],
        width=shape[1],
        distortion_model="plumb_bob",
        k=k,
        **unused,
    )


def tf(parent, child, translation, rotation=(0, 0, 0, 1), seconds=0.0):
    transform = make(
        "geometry_msgs/Transform",
        translation=make("geometry_msgs/Vector3", **dict(zip("xyz", translation, strict=True))),
        rotation=make("geometry_msgs/Quaternion", **dict(zip("xyzw", rotation, strict=True))),
    )
    stamped = make(
        "geometry_msgs/TransformStamped",
        header=header(parent, seconds),
        child_frame_id=child,
        transform=transform,
    )
    return make("tf2_msgs/TFMessage", transforms=[stamped])


def write_bag(path, messages, storage="mcap"):
    """From (seconds, topic, message)."""
    with Writer(path, version=8, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        kinds = {topic: message.__msgtype__ for _, topic, message in messages}
        connections = {
            topic: writer.add_connection(topic, kind, typestore=TYPES) for topic, kind in kinds.items()
        }
        for seconds, topic, message in sorted(messages, key=lambda row: row[0]):
            writer.write(
                connections[topic],
                START * 10**9 + int(seconds * 1e9),
                TYPES.serialize_cdr(message, kinds[topic]),
            )
    return path
