"""The pixels of an uncompressed `sensor_msgs/Image`, with any row stride."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clamp_core.arrays import Pixels
from clamp_core.errors import CameraError

COLOR_CHANNELS = {"rgb8": "rgb", "bgr8": "bgr", "rgba8": "rgba", "bgra8": "bgra"}


def raw_rows(message: Any, pixel: "np.dtype[Any]", topic: str) -> NDArray[Any]:
    """Returns height x width values of the type `pixel`. Raises `CameraError` if the sizes disagree."""
    data = np.frombuffer(message.data, np.uint8)
    row_bytes = message.width * pixel.itemsize
    is_empty = row_bytes == 0 or message.height == 0
    if is_empty or message.step < row_bytes or data.size != message.height * message.step:
        raise CameraError(
            f"{topic} holds {data.size} bytes, which is not {message.width}x{message.height} "
            f"{message.encoding} with a step of {message.step}. Check its publisher."
        )
    rows = np.ascontiguousarray(data.reshape(message.height, message.step)[:, :row_bytes])
    return rows.view(pixel.base).reshape(message.height, message.width, *pixel.shape)


def raw_color(message: Any, topic: str) -> Pixels:
    """Returns height x width x RGB. Raises `CameraError` for an image that is not in colour."""
    channels = COLOR_CHANNELS.get(message.encoding.lower())
    if channels is None:
        raise CameraError(f"{topic} is {message.encoding}, not colour. Use rgb8 or bgr8.")
    pixels = raw_rows(message, np.dtype((np.uint8, len(channels))), topic)
    return np.ascontiguousarray(pixels[..., :3] if channels.startswith("rgb") else pixels[..., 2::-1])
