"""Along an outline, a stereo camera gives depths between the thing's and the background's.

Such pixels trail behind the thing like a veil, and would make it seem a centimetre larger.
"""

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask
from perception_bridge.masks import narrowed

_STEEPEST = 1.5
"""Metres in depth for each metre across the line of sight."""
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
    points[rim] = camera + rays / ranges * np.minimum(ranges, inner_ranges + _STEEPEST * across)
    return points
