"""Draws what perception found over the colour image."""

import colorsys
from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from clamp_core.arrays import Mask
from clamp_core.scene import TABLE, Scene

_GOLDEN_RATIO = 0.618


def draw_overlay(scene: Scene, masks: Mapping[str, Mask]) -> Image.Image:
    inks = [
        tuple(round(255 * c) for c in colorsys.hsv_to_rgb(i * _GOLDEN_RATIO % 1, 0.6, 1))
        for i in range(len(scene.entities))
    ]
    if scene.image is None:
        raise ValueError("the scene has no image to draw on")
    pixels = scene.image.copy()
    for entity, ink in zip(scene.entities, inks, strict=True):
        pixels[ndimage.binary_dilation(masks[entity.name], iterations=3) & ~masks[entity.name]] = ink
    picture = Image.fromarray(pixels)
    draw = ImageDraw.Draw(picture)
    font = ImageFont.load_default(max(12, picture.height // 36))
    captions = {r.subject: r.subject if r.target == TABLE else str(r) for r in scene.relations}
    captions |= {r.subject: f"{r.subject} ({r.kind})" for r in scene.states if not r.target}
    taken: list[tuple[float, float, float, float]] = []
    for entity, ink in zip(scene.entities, inks, strict=True):
        text = captions[entity.name]
        *_, width, height = draw.textbbox((0, 0), text, font)
        x = float(np.clip((entity.box[0] + entity.box[2] - width) / 2, 3, max(3, picture.width - width - 3)))
        y = max(3.0, entity.box[1] - height - 10)
        while any(x < x1 and x0 < x + width and y < y1 and y0 < y + height for x0, y0, x1, y1 in taken):
            y += 4
        taken.append((x - 3, y, x + width + 3, y + height + 3))
        draw.rectangle(taken[-1], fill=ink)
        draw.text((x, y), text, "black", font)
    return picture
