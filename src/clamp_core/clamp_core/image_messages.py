"""The pixels of an uncompressed `sensor_msgs/Image`, with any row stride."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clamp_core.arrays import Pixels
from clamp_core.errors import CameraError

COLOR_CHANNELS = {"rgb8": "rgb", "bgr8": "bgr", "rgba8": "rgba", "bgra8": "bgra"}


def raw_rows(message: Any, pixel: "np.dtype[Any]", topic: str) -> NDArray[Any]:
    data = np.frombuffer(message.data, np.uint8)
    used = message.width * pixel.itemsize
    if not used or not message.height or message.step < used or data.size != message.height * message.step:
        raise CameraError(
            f"{topic} holds {data.size} bytes, which is not {message.width}x{message.height} "
            f"{message.encoding} with a step of {message.step}. Check its publisher."
        )
    rows = np.ascontiguousarray(data.reshape(message.height, message.step)[:, :used])
    return rows.view(pixel.base).reshape(message.height, message.width, *pixel.shape)


def raw_color(message: Any, topic: str) -> Pixels:
    channels = COLOR_CHANNELS.get(message.encoding.lower())
    if channels is None:
        raise CameraError(f"{topic} is {message.encoding}, not colour. Use rgb8 or bgr8.")
    pixels = raw_rows(message, np.dtype((np.uint8, len(channels))), topic)
    return np.ascontiguousarray(pixels[..., :3] if channels.startswith("rgb") else pixels[..., 2::-1])
