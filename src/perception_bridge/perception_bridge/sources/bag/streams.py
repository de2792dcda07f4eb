"""Picks the colour and depth streams among a bag's topics, by what they carry and not by their names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from clamp_core.errors import CameraError, suggest
from perception_bridge.sources.images import is_color, is_depth, is_jpeg

# Among the forms of one stream, the earliest of these is read, unless the plain one is there.
TRANSPORTS = ("compressedDepth", "compressed")


@dataclass(frozen=True)
class Stream:
    topic: str
    info_topic: str
    info: Any


def info_topic_of(image_topic: str) -> str:
    """Returns the topic of the image's camera info, which by convention is beside the image."""
    plain = _plain_topic(image_topic)
    return f"{plain.rpartition('/')[0]}/camera_info" if "/" in plain else "camera_info"


def is_rectified(image_topic: str) -> bool:
    """Whether the topic is named as image_proc names rectified images.

    RealSense's `image_rect_raw` is not one: it keeps whatever distortion its info gives.
    """
    folder, _, name = _plain_topic(image_topic).rpartition("/")
    return name in ("image_rect", "image_rect_color") or folder.endswith("/rect")


def choose_streams(
    images: Mapping[str, Any], infos: Mapping[str, Any], color_topic: str, depth_topic: str
) -> tuple[Stream, Stream]:
    """Returns the colour and the depth stream. Raises `CameraError` if one is missing or in doubt.

    `images` and `infos` hold the first message of each topic. An empty topic name means choose.
    """
    # Recording every topic also records each transport that cannot carry its stream.
    filled = {topic: image for topic, image in images.items() if len(image.data)}
    colors = [t for t, image in filled.items() if is_color(image) and not t.endswith("/compressedDepth")]
    color = _choose(
        "colour", "--color-topic", color_topic, images, colors, lambda t: info_topic_of(t) in infos
    )
    frame = images[color].header.frame_id
    depths = [topic for topic, image in filled.items() if is_depth(image, topic)]
    depths = [topic for topic in depths if not is_jpeg(images[topic])] or depths
    depth = _choose(
        "depth", "--depth-topic", depth_topic, images, depths, lambda t: images[t].header.frame_id == frame
    )
    color_stream = _with_info(color, images[color], infos)
    if color_stream.info is None:
        raise CameraError(
            f"The bag has no camera info for {color} (frame '{frame}'). Record {color_stream.info_topic} too."
        )
    return color_stream, _with_info(depth, images[depth], infos)


def _choose(
    what: str,
    option: str,
    given: str,
    images: Mapping[str, Any],
    topics: list[str],
    preferred: Callable[[str], bool],
) -> str:
    if given:
        topic = given if given in images else f"/{given}"
        if topic not in images:
            raise CameraError(f"The bag has no images on {given}. {suggest(given, images)}")
        return topic
    if not topics:
        raise CameraError(
            f"The bag has no {what} images. Its image topics are: {', '.join(images) or 'none'}."
        )
    topics = [topic for topic in topics if preferred(topic)] or topics
    # One stream recorded in several forms is no ambiguity.
    topics = [_best_form(plain, topics) for plain in dict.fromkeys(map(_plain_topic, topics))]
    if len(topics) > 1:
        raise CameraError(
            f"The bag has several {what} streams: {', '.join(topics)}. Choose one with {option}."
        )
    return topics[0]


def _plain_topic(topic: str) -> str:
    folder, _, name = topic.rpartition("/")
    return folder if name in TRANSPORTS else topic


def _best_form(plain: str, topics: list[str]) -> str:
    forms = [plain, *(f"{plain}/{transport}" for transport in TRANSPORTS)]
    return next(form for form in forms if form in topics)


def _with_info(topic: str, image: Any, infos: Mapping[str, Any]) -> Stream:
    beside = info_topic_of(topic)
    if beside in infos:
        return Stream(topic, beside, infos[beside])
    for name, info in infos.items():
        # A compressed image does not give its width.
        same_size = info.width == getattr(image, "width", info.width)
        if same_size and info.header.frame_id == image.header.frame_id:
            return Stream(topic, name, info)
    return Stream(topic, beside, None)
