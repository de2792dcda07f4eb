"""The everyday name of an object's colour."""

import colorsys
from itertools import product

import cv2
import numpy as np

from clamp_core.arrays import Floats, Mask, Pixels
from clamp_core.colors import COLOR_NAMES
from perception_bridge.masks import window_around

COLORS = tuple(sorted(COLOR_NAMES))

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
_STRONG_CHROMA = 30
_BRIGHTEST = 0.92
_MOST_EXPOSURE = 1.5
_LEAST_NEUTRAL = 0.003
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
    """Returns the one of `COLORS` that people would use for an RGB colour from 0 to 1."""
    return COLORS[int(color_shares(rgb[None]).argmax())]


def color_shares(pixels: Floats) -> Floats:
    """Returns the share that each of `COLORS` has among N x 3 RGB pixels from 0 to 1."""
    hue, saturation, value = cv2.cvtColor(pixels.clip(0, 1).astype(np.float32)[None], cv2.COLOR_RGB2HSV)[0].T
    ends, hue_names = zip(*_HUES, strict=True)
    names = np.array([*hue_names, "red"], "U6")[np.searchsorted(ends, hue, side="right")]
    is_dull = (value < 0.35) | (saturation < 0.55)
    names[(names == "red") & is_dull & (value > 0.7)] = "pink"
    names[(names == "red") & is_dull] = "brown"
    names[(names == "orange") & (is_dull | (value < 0.6))] = "brown"
    is_grey = (value < 0.15) | (saturation < _GREY_BELOW_SATURATION)
    names[is_grey] = np.array(["black", "gray", "white"])[np.searchsorted([0.3, 0.78], value[is_grey])]
    return np.array([np.mean(names == color) for color in COLORS])


def light_correction(image: Pixels) -> Floats:
    """Returns gains for red, green and blue that undo a tinted or a dim light.

    The brightest of the nearly neutral pixels are taken for white. With too few, the tint is left alone.
    """
    pixels = image[::8, ::8].reshape(-1, 3) / 255
    brightness = pixels.max(axis=1)
    exposure = np.clip(_BRIGHTEST / max(np.percentile(brightness, 99), 0.01), 1, _MOST_EXPOSURE)
    is_neutral = (pixels.min(axis=1) > 0.75 * brightness) & (brightness > 0.4) & (brightness < 0.98)
    if is_neutral.mean() < _LEAST_NEUTRAL:
        return np.full(3, exposure)
    white = pixels[is_neutral & (brightness >= np.percentile(brightness[is_neutral], 90))].mean(axis=0)
    return np.asarray(exposure * white.mean() / white)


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


def hues_of(lab: Floats) -> Floats:
    """Returns N x 2 hues of N x 3 CIELAB colours, which shading hardly changes. Strong ones are 1 long."""
    chroma = np.linalg.norm(lab[:, 1:], axis=1, keepdims=True)
    return np.asarray(lab[:, 1:] / np.maximum(chroma, _STRONG_CHROMA))


def spread_of(hues: Floats) -> float:
    return float(np.percentile(np.linalg.norm(hues - np.median(hues, axis=0), axis=1), 70))


def _chromaticity(rgb: Floats) -> Floats:
    # The offset keeps noise from giving black a tint.
    lifted = rgb + 0.05
    return np.asarray(lifted / lifted.sum())
