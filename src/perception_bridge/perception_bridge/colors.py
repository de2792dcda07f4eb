"""The everyday name of an object's colour."""

import colorsys
from itertools import product

import numpy as np

from clamp_core.arrays import Floats, Mask, Pixels
from clamp_core.scene import COLOR_NAMES
from perception_bridge.masks import window_around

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
_WEIGHT_OF_BRIGHTNESS = 0.25
# What a slight change of light can do to a colour.
_HUE_SHIFTS = (-0.035, 0, 0.035)
_SATURATION_GAINS = (0.6, 1, 1.8)
_VALUE_GAINS = (0.7, 1, 1.3)


def typical_color(image: Pixels, mask: Mask) -> Floats:
    """Returns the median RGB of the masked pixels, from 0 to 1, leaving out deep shade and highlights."""
    window = window_around(mask)
    pixels = image[window][mask[window]] / 255
    brightness = np.maximum.reduce(list(pixels.T))
    shade, highlight = np.percentile(brightness, [25, 85])
    return np.asarray(np.median(pixels[(shade <= brightness) & (brightness <= highlight)], axis=0))


def color_name(rgb: Floats) -> str:
    """Returns the one of `COLOR_NAMES` that people would use for an RGB colour from 0 to 1."""
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    if value < 0.15 or saturation < _GREY_BELOW_SATURATION:
        return _name_of_grey(value)
    name = next((name for end, name in _HUES if 360 * hue < end), "red")
    is_dull = value < 0.35 or saturation < 0.55
    if name == "red" and is_dull:
        return "pink" if value > 0.7 else "brown"
    if name == "orange" and (is_dull or value < 0.6):
        return "brown"
    return name


def could_be(word: str, rgb: Floats) -> bool:
    """Returns False only for a colour name that no slight change of light would give this colour."""
    if word not in COLOR_NAMES:
        return True
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    for hue_shift, saturation_gain, value_gain in product(_HUE_SHIFTS, _SATURATION_GAINS, _VALUE_GAINS):
        relit = colorsys.hsv_to_rgb(
            (hue + hue_shift) % 1, min(1, saturation * saturation_gain), min(1, value * value_gain)
        )
        if color_name(np.array(relit)) == word:
            return True
    return False


def color_distance(first: Floats, second: Floats) -> float:
    """Returns how much two RGB colours differ. Under 0.1 they look alike.

    Brightness counts for little, since it changes as a thing is moved about.
    """
    tint_change = np.linalg.norm(_chromaticity(first) - _chromaticity(second))
    brightness_change = abs(first.max() - second.max())
    return float(tint_change + _WEIGHT_OF_BRIGHTNESS * brightness_change)


def _name_of_grey(value: float) -> str:
    if value < 0.3:
        return "black"
    return "gray" if value < 0.78 else "white"


def _chromaticity(rgb: Floats) -> Floats:
    # The offset keeps noise from giving black a tint.
    lifted = rgb + 0.05
    return np.asarray(lifted / lifted.sum())
