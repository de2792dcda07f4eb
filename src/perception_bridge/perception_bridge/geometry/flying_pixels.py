"""Along an outline, a stereo camera gives depths between the thing's and the background's.

Such pixels trail behind the thing like a veil, and would make it seem a centimetre larger.
"""

import cv2
import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask
from perception_bridge.masks import narrowed

_SMEAR = 0.004
"""Of the image's width."""
# Metres in depth for each metre across the line of sight.
_STEEPEST = 1.5
_GRAZING = 3
_LEAST_CORE = 0.3
"""Of the mask. A thinner thing is all outline, and is left as it is."""


def without_flying_pixels(points: Floats, mask: Mask, camera: Floats, band: int) -> Floats:
    """Returns the image of points, with those in a `band` of pixels at the outline drawn in."""
    points = points.astype(float)
    measured = mask & np.isfinite(points[..., 2])
    core = narrowed(mask, band) & measured
    if np.count_nonzero(core) <= _LEAST_CORE * np.count_nonzero(mask):
        return points
    rim = measured & ~core
    nearest = ndimage.distance_transform_edt(~core, return_distances=False, return_indices=True)
    rays = points[rim] - camera
    inner_rays = points[nearest[0][rim], nearest[1][rim]] - camera
    ranges = np.linalg.norm(rays, axis=1, keepdims=True)
    inner_ranges = np.linalg.norm(inner_rays, axis=1, keepdims=True)
    across = np.linalg.norm(rays / ranges * inner_ranges - inner_rays, axis=1, keepdims=True)
    slack = _STEEPEST * across
    points[rim] = camera + rays / ranges * np.clip(ranges, inner_ranges - slack, inner_ranges + slack)
    return points


def veil_in(depth: Floats, focal: float) -> Mask:
    """Marks the pixels that lie well between a nearer and a farther surface that are both close by."""
    band = smear_in(depth.shape)
    window = np.ones((2 * band + 1,) * 2, np.uint8)
    nearest = cv2.erode(np.nan_to_num(depth, nan=np.inf).astype(np.float32), window)
    farthest = cv2.dilate(np.nan_to_num(depth).astype(np.float32), window)
    step = _GRAZING * band * depth / focal
    return np.asarray((depth > nearest + step) & (depth < farthest - step))


def smear_in(shape: tuple[int, ...]) -> int:
    """Returns how many pixels from an edge the depths of its two sides are mixed."""
    return max(1, round(_SMEAR * shape[1]))
