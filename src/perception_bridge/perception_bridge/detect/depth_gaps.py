"""Parts a thing from one that peeps out behind it, which SAM may take for more of the same."""

from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats, Mask
from perception_bridge.detect.canvas import Canvas
from perception_bridge.masks import area, opened

# Metres.
_LEAST_GAP = 0.07
_SMALLEST_SIDE = 0.014
_LOWEST_STANDING = 0.015


def parted_at_gaps(masks: Sequence[Mask], canvas: Canvas) -> list[Mask]:
    distances = np.linalg.norm(canvas.points[..., :2] - canvas.camera[:2], axis=-1)
    return [part for mask in masks for part in _parts_of(mask, distances, canvas)]


def _parts_of(mask: Mask, distances: Floats, canvas: Canvas) -> list[Mask]:
    """The two halves of one thing are joined somewhere, or have something else in front of their middle."""
    measured = mask & canvas.raised
    least_area = int(canvas.pixels(_SMALLEST_SIDE) ** 2)
    # The few nearest and farthest pixels may be strays.
    ordered = np.sort(distances[opened(measured, 2)])[least_area // 2 : -1 - least_area // 2]
    gaps = np.diff(ordered)
    if not len(gaps) or gaps.max() < _LEAST_GAP:
        return [mask]
    far = measured & (distances > ordered[gaps.argmax()] + gaps.max() / 2)
    near = mask & ~far
    are_sizeable = min(area(far), area(near)) > least_area
    are_in_line = (np.roll(far, 2, axis=0) & near).any()
    # The far wall of a bin is as high as the near one.
    tops = [np.percentile(canvas.relief[part & measured], 97) for part in (near, far)]
    is_other_thing = abs(tops[0] - tops[1]) > _LOWEST_STANDING and tops[1] > _LOWEST_STANDING
    return [near, far] if are_sizeable and are_in_line and is_other_thing else [mask]
