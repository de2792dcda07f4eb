"""Close-ups of one object for the models that name it."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from clamp_core.arrays import Mask, Pixels

_SIDE = 512
_MARGIN = 1.36


class Crops(NamedTuple):
    in_place: Image.Image
    """On its table, with what it holds painted out."""
    alone: Image.Image
    """On a plain ground."""


def close_ups(image: Pixels, mask: Mask, contents: Mask) -> Crops:
    rows, columns = np.nonzero(mask)
    half = int(_MARGIN * max(np.ptp(rows), np.ptp(columns)) / 2) + 1
    spans = [np.arange(-half, half) + (axis.min() + axis.max()) // 2 for axis in (rows, columns)]
    # Past the image's edge its last pixels repeat.
    window = np.ix_(*(np.clip(span, 0, size - 1) for span, size in zip(spans, mask.shape, strict=True)))
    pixels, own = image[window], mask[window]
    hidden = ndimage.binary_dilation(contents[window], iterations=3) & ~ndimage.binary_erosion(
        own, iterations=2
    )
    # Left in, an apple would give its name to the bowl that it lies in.
    nearest = tuple(ndimage.distance_transform_edt(hidden, return_distances=False, return_indices=True))
    smoothed = ndimage.gaussian_filter(pixels[nearest], (half / 15, half / 15, 0))
    in_place = np.where(hidden[..., None], smoothed, pixels)
    ground = np.uint8(235 if pixels[own].mean() < 190 else 130)
    alone = np.where(ndimage.binary_fill_holes(own[nearest] & hidden | own)[..., None], in_place, ground)
    return Crops(
        *(
            Image.fromarray(crop).resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
            for crop in (in_place, alone)
        )
    )
