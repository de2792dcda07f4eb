"""Close-ups of one object for the models that name it."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from scipy import ndimage

from clamp_core.arrays import Ints, Mask, Pixels

_SIDE = 384
_MARGIN = 1.36
# Grey levels. A pale object would vanish on the light ground.
_LIGHT_GROUND = 235
_DARK_GROUND = 130
_PALE_OBJECT = 190


class Crops(NamedTuple):
    in_place: Image.Image
    """On its table, with what it holds painted out."""
    alone: Image.Image
    """On a plain ground."""


def close_ups(image: Pixels, mask: Mask, contents: Mask) -> Crops:
    """Returns square pictures of the masked object. `contents` masks whatever lies in it or on it."""
    window = _window_around(mask)
    pixels = image[window]
    own = mask[window]

    # Left in, an apple would give its name to the bowl that it lies in.
    in_place, whole = _painted_out(pixels, own, contents[window]) if contents.any() else (pixels, own)

    silhouette = ndimage.binary_fill_holes(whole)
    ground = _LIGHT_GROUND if pixels[own].mean() < _PALE_OBJECT else _DARK_GROUND
    alone = np.where(silhouette[..., None], in_place, np.uint8(ground))
    return Crops(_resized(in_place), _resized(alone))


def _painted_out(pixels: Pixels, own: Mask, contents: Mask) -> tuple[Pixels, Mask]:
    """Returns the picture without the contents, and the object's mask with what they hid of it."""
    hidden = ndimage.binary_dilation(contents, iterations=3) & ~ndimage.binary_erosion(own, iterations=2)
    nearest = tuple(ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True))
    smoothed = cv2.GaussianBlur(pixels[nearest], (0, 0), len(pixels) / 30)
    return np.where(hidden[..., None], smoothed, pixels), own | (hidden & own[nearest])


def _window_around(mask: Mask) -> tuple[Ints, ...]:
    """Returns the indices of a square around the mask. Past the image's edge, its last pixels repeat."""
    rows, columns = np.nonzero(mask)
    half_side = int(_MARGIN * max(np.ptp(rows), np.ptp(columns)) / 2) + 1
    spans = []
    for indices, size in zip((rows, columns), mask.shape, strict=True):
        middle = (indices.min() + indices.max()) // 2
        spans.append(np.clip(middle + np.arange(-half_side, half_side), 0, size - 1))
    return np.ix_(*spans)


def _resized(pixels: Pixels) -> Image.Image:
    return Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
