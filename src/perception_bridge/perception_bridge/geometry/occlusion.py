"""Whether something stands in front of a thing."""

import cv2
import numpy as np

from clamp_core.arrays import Floats, Mask
from perception_bridge.masks import area, narrowed, widened, window_around

_REACH = 3
"""Pixels to each side of the outline, in an image that is 640 wide."""
_NEARER = 0.012
"""Metres."""
_LEAST_SHARE = 0.06
"""Of the outline."""


def is_partly_hidden(mask: Mask, others: Mask, depth: Floats, heights: Floats) -> bool:
    """Whether, along part of the mask's outline, one of the `others` is nearer to the camera."""
    reach = max(2, round(_REACH * depth.shape[1] / 640))
    window = window_around(mask, 2 * reach)
    own = mask[window]
    core = narrowed(own, reach)
    band = widened(own, 2 * reach) & ~widened(own, reach)
    beside = band & others[window]
    if not core.any() or not beside.any():
        return False

    def least_nearby(values: Floats) -> Floats:
        known = np.where(core & np.isfinite(values), values, np.inf).astype(np.float32)
        return np.asarray(cv2.erode(known, np.ones((6 * reach + 3,) * 2, np.uint8)))

    is_nearer = depth[window] < least_nearby(depth[window]) - _NEARER
    # The near side of a plate is nearer than the banana on it too.
    is_higher = heights[window] > least_nearby(heights[window])
    return area(beside & is_nearer & is_higher) > _LEAST_SHARE * area(band)
