"""Picks the colour and depth streams among a bag's topics, by what they carry and not by their names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from clamp_core.errors import CameraError, suggest
from perception_bridge.sources.images import is_color, is_depth

TRANSPORTS = ("compressed", "compressedDepth")


@dataclass(frozen=True)
class Stream:
    topic: str
    info_topic: str
    info: Any


def info_topic_of(image_topic: str) -> str:
    """By convention it is beside the image."""
    folder, _, name = image_topic.rpartition("/")
    base = folder if name in TRANSPORTS else image_topic
    return f"{base.rpartition('/')[0]}/camera_info" if "/" in base else "camera_info"


def choose_streams(
    images: Mapping[str, Any], infos: Mapping[str, Any], color_topic: str, depth_topic: str
) -> tuple[Stream, Stream]:
    """`images` and `infos` hold the first message of each topic. An empty topic name means choose."""
    color = _choose(
        "colour", "--color-topic", color_topic, images, is_color, lambda t: info_topic_of(t) in infos
    )
    frame = images[color].header.frame_id
    depth = _choose(
        "depth", "--depth-topic", depth_topic, images, is_depth, lambda t: images[t].header.frame_id == frame
    )
    streams = _with_info(color, images[color], infos), _with_info(depth, images[depth], infos)
    if streams[0].info is None:
        raise CameraError(
            f"The bag has no camera info for {color} (frame '{frame}'). Record {streams[0].info_topic} too."
        )
    return streams


def _choose(
    what: str,
    option: str,
    given: str,
    images: Mapping[str, Any],
    fits: Callable[[Any], bool],
    preferred: Callable[[str], bool],
) -> str:
    if given:
        topic = given if given in images else f"/{given}"
        if topic not in images:
            raise CameraError(f"The bag has no images on {given}. {suggest(given, images)}")
        return topic
    topics = [topic for topic, message in images.items() if fits(message)]
    if not topics:
        raise CameraError(
            f"The bag has no {what} images. Its image topics are: {', '.join(images) or 'none'}."
        )
    topics = [topic for topic in topics if preferred(topic)] or topics
    # One stream recorded both plain and compressed is no ambiguity.
    topics = [topic for topic in topics if topic.rpartition("/")[0] not in topics]
    if len(topics) > 1:
        raise CameraError(
            f"The bag has several {what} streams: {', '.join(topics)}. Choose one with {option}."
        )
    return topics[0]


def _with_info(topic: str, image: Any, infos: Mapping[str, Any]) -> Stream:
    beside = info_topic_of(topic)
    same_frame = [name for name, info in infos.items() if info.header.frame_id == image.header.frame_id]
    same_size = [
        name for name in same_frame if infos[name].width == getattr(image, "width", infos[name].width)
    ]
    name = beside if beside in infos else next(iter(same_size), beside)
    return Stream(topic, name, infos.get(name))
