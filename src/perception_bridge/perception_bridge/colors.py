"""The everyday name of an object's colour."""

import colorsys
from itertools import product

import numpy as np

from clamp_core.arrays import Floats, Mask, Pixels

# Upper ends, in degrees of hue.
_HUES = (
    (14, "red"),
    (41, "orange"),
    (66, "yellow"),
    (165, "green"),
    (255, "blue"),
    (300, "purple"),
    (345, "pink"),
)
_GREY_BELOW_SATURATION = 0.22

COLOR_NAMES = frozenset([*(name for _, name in _HUES), "brown", "black", "gray", "white"])


def typical_color(image: Pixels, mask: Mask) -> Floats:
    """RGB from 0 to 1, leaving out deep shade and highlights."""
    pixels = image[mask] / 255
    brightness = pixels.max(axis=1)
    shade, highlight = np.percentile(brightness, [25, 85])
    return np.asarray(np.median(pixels[(shade <= brightness) & (brightness <= highlight)], axis=0))


def color_name(rgb: Floats) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    if value < 0.15 or saturation < _GREY_BELOW_SATURATION:
        return "black" if value < 0.3 else "gray" if value < 0.78 else "white"
    name = next((name for end, name in _HUES if 360 * hue < end), "red")
    if name in ("red", "orange") and (value < 0.35 or saturation < 0.55):
        return "pink" if name == "red" and value > 0.7 else "brown"
    return "brown" if name == "orange" and value < 0.6 else name


def could_be(word: str, rgb: Floats) -> bool:
    """False only for a colour name that no slight change of light would give this colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    shifts = product((-0.035, 0, 0.035), (0.6, 1, 1.8), (0.7, 1, 1.3))
    nearby = (
        colorsys.hsv_to_rgb((hue + h) % 1, min(1, saturation * s), min(1, value * v)) for h, s, v in shifts
    )
    return word not in COLOR_NAMES or word in {color_name(np.array(shifted)) for shifted in nearby}


def color_distance(first: Floats, second: Floats) -> float:
    """Mostly of tint, since brightness changes as a thing is moved about: under 0.1 is alike."""
    tints = [(rgb + 0.05) / (rgb + 0.05).sum() for rgb in (first, second)]
    return float(np.linalg.norm(tints[0] - tints[1]) + 0.25 * abs(first.max() - second.max()))
