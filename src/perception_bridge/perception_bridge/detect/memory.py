"""Carries masks over from the last frame, so that only what has changed is outlined again.

That is quicker, and it keeps apart two things that are stacked after each was seen alone.
"""

from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats, Mask
from perception_bridge.colors import color_distance, typical_color
from perception_bridge.detect.canvas import Canvas
from perception_bridge.masks import area, filled, narrowed, opened, union, widened

# Metres.
_MOVED = 0.007
_FRINGE = 0.004
_SAME_POSE = 5e-4
# Shares of a mask, or of the table.
_MOST_GONE = 0.04
_LEAST_LEFT = 0.15
_MOST_OF_TABLE_MOVED = 0.2
_OTHER_COLOR = 0.16
_SAME_LOOK = 6
"""CIELAB units."""
_CRACK = 3
"""Pixels."""


@dataclass(frozen=True, eq=False)
class _Outlined:
    mask: Mask
    depths: Floats
    """Of its pixels when it was outlined, so that slow drift is noticed too."""
    color: Floats


class MaskMemory:
    """Masks are the size of the canvas."""

    def __init__(self) -> None:
        self._last: Canvas | None = None
        self._outlined: list[_Outlined] = []
        self._stray_depths: Floats | None = None
        """Of the foreground in which SAM found nothing, so that it is not asked again; NaN elsewhere."""

    def recall(self, canvas: Canvas) -> tuple[list[Mask], Mask]:
        """Returns the masks that still hold, and the part of the foreground that is yet to be outlined.

        A mask stays whole while the robot hides some or all of it.
        """
        last = self._last
        self._last = canvas
        if last is None or not _same_view(last, canvas):
            self._outlined = []
            self._stray_depths = None
            return [], canvas.foreground
        fringe = max(2, canvas.pixels(_FRINGE))
        remaining = [_still_there(old, canvas) for old in self._outlined]
        still = [outlined for outlined in remaining if outlined]
        # A thing that shows more of itself than before has outgrown its mask.
        remembered = union((outlined.mask for outlined in still), canvas.shape)
        is_new = np.where(last.robot, ~remembered, canvas.depth > last.depth + _MOVED)
        beside_uncovered = widened(opened(canvas.raised & is_new, 2 * fringe + 1), fringe)
        self._outlined = [outlined for outlined in still if not (outlined.mask & beside_uncovered).any()]

        masks = [outlined.mask for outlined in self._outlined]
        unexplained = canvas.foreground & ~union(masks, canvas.shape)
        changed = unexplained
        if self._stray_depths is not None:
            changed = unexplained & ~(np.abs(_depths(canvas) - self._stray_depths) < _MOVED)
        return masks, widened(opened(changed, 2 * fringe + 1), 2 * fringe) & unexplained

    def add(self, masks: list[Mask], canvas: Canvas) -> None:
        """Remembers the masks that were newly outlined on the canvas, and that the rest is no thing."""
        depths = _depths(canvas)
        for mask in masks:
            self._outlined.append(_Outlined(mask, canvas.depth[mask], typical_color(canvas.color, mask)))
        strays = canvas.foreground & ~union((old.mask for old in self._outlined), canvas.shape)
        self._stray_depths = np.where(strays & ~_beside_robot(canvas), depths, np.nan)


def _depths(canvas: Canvas) -> Floats:
    """A hole counts as a depth of zero, so that it equals another hole."""
    return np.asarray(np.nan_to_num(canvas.depth))


def _beside_robot(canvas: Canvas) -> Mask:
    """What the robot hides in part may be outlined well once it has gone."""
    return widened(canvas.robot, canvas.pixels(10 * _FRINGE))


def _same_view(first: Canvas, second: Canvas) -> bool:
    if first.lens != second.lens or first.shape != second.shape:
        return False
    if first.known_pose is not None and second.known_pose is not None:
        return np.allclose(first.known_pose, second.known_pose, atol=_SAME_POSE)
    # With no pose, the table must look the same, since a camera may slide along it with no change in depth.
    cells = np.s_[::4, ::4]
    table = (first.bare & second.bare)[cells]
    has_moved = np.abs(first.depth[cells] - second.depth[cells]) > _MOVED
    has_moved |= np.linalg.norm(first.lab[cells] - second.lab[cells], axis=-1) > _SAME_LOOK
    return area(has_moved & table) <= _MOST_OF_TABLE_MOVED * area(table)


def _still_there(outlined: _Outlined, canvas: Canvas) -> _Outlined | None:
    """Returns the part of the mask that no other thing hides, or None if its own has gone or changed."""
    change = canvas.depth[outlined.mask] - outlined.depths
    # A pixel with no depth counts as showing.
    showing = ~(change < -_MOVED) | canvas.robot[outlined.mask]
    mask = outlined.mask.copy()
    mask[outlined.mask] = change > _MOVED
    # Depth flickers along an edge.
    gone = area(opened(mask, 3))
    if gone > _MOST_GONE * len(change) or showing.mean() < _LEAST_LEFT:
        return None
    mask[outlined.mask] = ~showing
    hidden = widened(opened(mask, 3), 1) & mask
    # The floor of a bowl is hardly higher than the plate that it covers.
    covered = narrowed(filled(widened(opened(hidden, 3), _CRACK)), _CRACK)
    mask = outlined.mask & ~hidden & ~covered
    in_view = mask & ~canvas.robot
    if area(in_view) > _LEAST_LEFT * area(mask):
        has_other_color = color_distance(typical_color(canvas.color, in_view), outlined.color) > _OTHER_COLOR
        # A flat thing leaves no trace in depth when it goes.
        if has_other_color or not (in_view & canvas.foreground).any():
            return None
    return _Outlined(mask, outlined.depths[mask[outlined.mask]], outlined.color)
