"""Carries masks over from the last frame, so that only what has changed is outlined again.

That is quicker, and it keeps apart two things that are stacked after each was seen alone.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask
from clamp_core.frame import Frame
from perception_bridge.colors import color_distance, typical_color
from perception_bridge.geometry.table import Tabletop

_MOVED = 0.007
_MOST_GONE = 0.04
_LEAST_LEFT = 0.15
_OTHER_COLOR = 0.16
_FRINGE_PIXELS = 4


@dataclass(frozen=True, eq=False)
class _Outlined:
    mask: Mask
    depths: Floats
    """Of its pixels when it was outlined, so that slow drift is noticed too."""
    color: Floats


class MaskMemory:
    def __init__(self) -> None:
        self._frame: Frame | None = None
        self._outlined: list[_Outlined] = []

    def recall(self, frame: Frame, tabletop: Tabletop) -> tuple[list[Mask], Tabletop]:
        """The masks that still hold, and the tabletop with only the rest standing on it."""
        last, self._frame = self._frame, frame
        if last is None or not _same_view(last, frame):
            self._outlined = []
            return [], tabletop
        uncovered = _solid(tabletop.raised & (frame.depth > last.depth + _MOVED))
        beside_uncovered = _widened(uncovered)
        self._outlined = [
            kept
            for outlined in self._outlined
            if not (outlined.mask & beside_uncovered).any() and (kept := _still_there(outlined, frame))
        ]
        masks = [outlined.mask for outlined in self._outlined]
        if not masks:
            return [], tabletop
        known = np.any(masks, axis=0)
        rest = _widened(_solid(tabletop.raised & ~known)) & tabletop.raised & ~known
        return masks, replace(tabletop, raised=rest, background=np.isfinite(frame.depth) & ~rest)

    def add(self, masks: list[Mask], frame: Frame) -> None:
        self._outlined += [_Outlined(m, frame.depth[m], typical_color(frame.color, m)) for m in masks]


def _same_view(first: Frame, second: Frame) -> bool:
    if first.camera_pose is None or second.camera_pose is None or first.intrinsics != second.intrinsics:
        return False
    return first.depth.shape == second.depth.shape and np.allclose(
        first.camera_pose, second.camera_pose, atol=5e-4
    )


def _still_there(outlined: _Outlined, frame: Frame) -> _Outlined | None:
    """Less what now hides it."""
    change = frame.depth[outlined.mask] - outlined.depths
    showing = ~(change < -_MOVED)
    if np.mean(change > _MOVED) > _MOST_GONE or showing.mean() < _LEAST_LEFT:
        return None
    mask = outlined.mask.copy()
    mask[outlined.mask] = showing
    if color_distance(typical_color(frame.color, mask), outlined.color) > _OTHER_COLOR:
        return None
    return _Outlined(mask, outlined.depths[showing], outlined.color)


def _solid(mask: Mask) -> Mask:
    return _widened(np.asarray(ndimage.minimum_filter(mask, 2 * _FRINGE_PIXELS + 1)))


def _widened(mask: Mask) -> Mask:
    return np.asarray(ndimage.maximum_filter(mask, 2 * _FRINGE_PIXELS + 1))
