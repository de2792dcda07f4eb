"""Draws what perception found over the colour image."""

import colorsys
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from clamp_core.arrays import Mask, Pixels
from clamp_core.scene import TABLE, Scene

_GOLDEN_RATIO = 0.618
_OUTLINE_PIXELS = 3
_PADDING = 3
_ABOVE_BOX = 10
_STEP_DOWN = 4

Box = tuple[float, float, float, float]


def draw_overlay(scene: Scene, masks: Mapping[str, Mask]) -> Image.Image:
    """Returns the scene's image with each entity outlined and captioned. `masks` are by entity name."""
    if scene.image is None:
        raise ValueError("the scene has no image to draw on")
    pixels = scene.image.copy()
    for index, entity in enumerate(scene.entities):
        mask = masks[entity.name]
        pixels[ndimage.binary_dilation(mask, iterations=_OUTLINE_PIXELS) & ~mask] = _ink(index)

    captions = _captions(scene)
    return _captioned(
        Image.fromarray(pixels), {captions[entity.name]: entity.box for entity in scene.entities}
    )


def draw_boxes(image: Pixels, boxes: Mapping[str, Box]) -> Image.Image:
    """Returns the image with each box drawn, under its name."""
    picture = Image.fromarray(image)
    for index, box in enumerate(boxes.values()):
        ImageDraw.Draw(picture).rectangle(box, outline=_ink(index), width=_OUTLINE_PIXELS)
    return _captioned(picture, boxes)


def _captioned(picture: Image.Image, boxes: Mapping[str, Box]) -> Image.Image:
    draw = ImageDraw.Draw(picture)
    font = ImageFont.load_default(max(12, picture.height // 36))
    taken: list[Box] = []
    for index, (text, box) in enumerate(boxes.items()):
        _, _, width, height = draw.textbbox((0, 0), text, font)
        x, y = _free_spot(box, width, height, picture.width, taken)
        background = (x - _PADDING, y, x + width + _PADDING, y + height + _PADDING)
        taken.append(background)
        draw.rectangle(background, fill=_ink(index))
        draw.text((x, y), text, "black", font)
    return picture


def _ink(index: int) -> tuple[int, ...]:
    """Steps of the golden ratio keep any number of hues well apart."""
    hue = index * _GOLDEN_RATIO % 1
    return tuple(round(255 * channel) for channel in colorsys.hsv_to_rgb(hue, 0.6, 1))


def _captions(scene: Scene) -> dict[str, str]:
    captions = {}
    for relation in scene.relations:
        captions[relation.subject] = relation.subject if relation.target == TABLE else str(relation)
    for state in scene.states:
        if not state.target:
            captions[state.subject] = f"{state.subject} ({state.kind})"
    return captions


def _free_spot(
    box: Box, width: float, height: float, image_width: int, taken: list[Box]
) -> tuple[float, float]:
    """Returns a caption's top left corner: centred above the box, or lower if another caption is there."""
    left, top, right, _ = box
    rightmost = max(_PADDING, image_width - width - _PADDING)
    x = float(np.clip((left + right - width) / 2, _PADDING, rightmost))
    y = float(max(_PADDING, top - height - _ABOVE_BOX))
    while any(x < x1 and x0 < x + width and y < y1 and y0 < y + height for x0, y0, x1, y1 in taken):
        y += _STEP_DOWN
    return x, y
