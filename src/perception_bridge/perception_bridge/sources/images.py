"""Decodes `sensor_msgs` images and camera info, whether rclpy or a bag reader made the message."""

import io
import struct
from typing import Any

import numpy as np
from PIL import Image

from clamp_core.arrays import Floats, Pixels
from clamp_core.errors import CameraError
from clamp_core.frame import Intrinsics
from clamp_core.image_messages import COLOR_CHANNELS, raw_color, raw_rows
from clamp_core.pictures import MAX_PIXELS
from perception_bridge.sources.rvl import decode_rvl

_DEPTH_TYPES = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4"}
# compressedDepth puts a format number and two quantisation parameters before the picture.
_DEPTH_HEADER = struct.Struct("<iff")


def encoding_of(message: Any) -> str:
    """Lower case. For a compressed image, that of the image before compression, if it says."""
    return (
        str(message.format.split(";")[0] if hasattr(message, "format") else message.encoding).strip().lower()
    )


def is_color(message: Any) -> bool:
    return encoding_of(message) in (*COLOR_CHANNELS, "jpeg", "jpg", "png")


def is_depth(message: Any) -> bool:
    """Infrared streams are mono16, so that counts as depth only where the user names the topic."""
    return encoding_of(message) in ("16uc1", "32fc1")


def decode_color(message: Any, topic: str) -> Pixels:
    if not is_color(message):
        raise CameraError(f"{topic} is {encoding_of(message)}, not colour. Use an rgb8 or bgr8 stream.")
    if hasattr(message, "format"):
        return np.array(_picture(bytes(message.data), topic).convert("RGB"))
    return raw_color(message, topic)


def decode_depth(message: Any, topic: str) -> Floats:
    """Metres, with NaN where there is none."""
    encoding = encoding_of(message)
    if encoding not in _DEPTH_TYPES:
        raise CameraError(f"{topic} is {encoding}, not depth. Use a 16UC1 or 32FC1 stream.")
    if hasattr(message, "format"):
        values = _decompressed_depth(message, topic)
    else:
        values = raw_rows(
            message, np.dtype(f"{'>' if message.is_bigendian else '<'}{_DEPTH_TYPES[encoding]}"), topic
        )
    metres = values.astype(np.float32) / (1 if encoding == "32fc1" else 1000)
    return np.where(np.isfinite(metres) & (metres > 0), metres, np.nan)


def decode_intrinsics(info: Any, shape: tuple[int, ...], topic: str) -> Intrinsics:
    if (info.height, info.width) != shape[:2]:
        raise CameraError(
            f"{topic} is for {info.width}x{info.height} images, but they are {shape[1]}x{shape[0]}. "
            "Use the stream's own camera info."
        )
    fx, _, cx, _, fy, cy, *_ = map(float, info.k)
    if not (fx > 1 and fy > 1 and 0 < cx < info.width and 0 < cy < info.height):
        raise CameraError(f"{topic} holds no usable calibration. Calibrate the camera.")
    return Intrinsics(fx, fy, cx, cy)


def _decompressed_depth(message: Any, topic: str) -> Floats:
    data, words = bytes(message.data), message.format.lower()
    if "compresseddepth" not in words:
        return _sixteen_bits(data, topic)
    try:
        _, scale, offset = _DEPTH_HEADER.unpack_from(data)
        body = data[_DEPTH_HEADER.size :]
        values = (
            decode_rvl(body, MAX_PIXELS).astype(np.float32) if "rvl" in words else _sixteen_bits(body, topic)
        )
    except (struct.error, ValueError, IndexError) as error:
        raise CameraError(f"{topic} holds a damaged depth image: {error}.") from error
    if encoding_of(message) != "32fc1":
        return values
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, scale / (values - offset), np.nan)


def _sixteen_bits(data: bytes, topic: str) -> Floats:
    picture = _picture(data, topic)
    if not picture.mode.startswith("I"):
        raise CameraError(f"{topic} has lost its 16 bits to compression. Use the compressedDepth transport.")
    return np.asarray(picture, dtype=np.float32)


def _picture(data: bytes, topic: str) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "TIFF"])
        if picture.width * picture.height > MAX_PIXELS:
            raise CameraError(f"{topic} is over the limit of {MAX_PIXELS} pixels. Lower the resolution.")
        picture.load()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise CameraError(f"{topic} holds an image that cannot be decoded. Check its publisher.") from error
    return picture
