"""Of all that rises above a level, what stands on it. Lengths are in metres."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Ints, Mask
from clamp_core.depth_view import DepthView
from perception_bridge.geometry.level import Level
from perception_bridge.geometry.outline import Outline
from perception_bridge.masks import enlarged, touches_border, widened

MAX_HEIGHT = 0.5

_EDGE_MARGIN = 0.01
_JUMP = 0.03
_FEWEST_CELLS = 12
_BORDER = 4
# A thing at the far edge hides the table behind it, so it seems to stand beyond the edge.
_MOST_OVERHANG = 0.15
_FOOT = 0.025
_FOOT_BEYOND_EDGE = 0.03
_IN_THE_AIR = 0.05
_OVERHEAD = 0.15
_GAP_BELOW = 0.03
_FARTHEST_FOOT = 0.4
_AROUND_FOOT = 0.03
"""Of the image's width."""


def out_to_feet(level: Level, off_walls: Mask, points: Floats, view: DepthView) -> Level:
    """Returns the level with its outline grown to the feet of things. A dark or crowded table shows little.

    What stands beyond a table's edge is seen to go on below its height, and so has no foot.
    """
    coarse = _cells_of(view, off_walls)
    relief = level.relief[coarse]
    lumps = _lumps(off_walls[coarse] & (relief > level.least_rise[coarse]), view.depth)
    # Furniture leaves the image, or lies against the table's edge.
    inner = np.zeros(lumps.shape, bool)
    inner[_BORDER:-_BORDER, _BORDER:-_BORDER] = True
    near_a_drop = widened(relief < -_FOOT, round(_AROUND_FOOT * relief.shape[1]))
    is_thing = (lumps > 0) & ~np.isin(lumps, lumps[~inner]) & ~near_a_drop
    is_sizeable = np.bincount(lumps.ravel())[lumps] >= _FEWEST_CELLS
    feet = points[coarse][is_thing & is_sizeable & (relief < _FOOT), :2]
    feet = feet[level.outline.depth_of(feet) > -_FARTHEST_FOOT]
    return level._replace(outline=Outline(np.concatenate([level.outline.corners, feet])))


def standing_on(level: Level, risen: Mask, points: Floats, view: DepthView) -> Mask:
    """Returns those of the `risen` pixels that show things on the level. `view` is of the same frame.

    A thing at the edge is kept whole. What hangs in the air, as an arm that reaches in does, is left out.
    """
    coarse = _cells_of(view, risen)
    stride = coarse[0].step
    standing = risen & (level.relief < MAX_HEIGHT)
    insets = np.full(risen.shape, -np.inf, np.float32)
    insets[standing] = level.outline.depth_of(points[standing])

    lumps = _lumps(risen[coarse], view.depth)
    at_edge = np.zeros(lumps.shape, bool)
    reaching_in = np.zeros(lumps.shape, bool)
    for number in np.flatnonzero(np.bincount(lumps.ravel())[1:] >= _FEWEST_CELLS) + 1:
        lump = lumps == number
        relief = level.relief[coarse][lump]
        clearance = _IN_THE_AIR if touches_border(lump) else _OVERHEAD
        is_aloft = relief.min() > clearance and _hangs(points[coarse][lump], relief, view)
        if is_aloft and not _rests_on(
            points[coarse][lump], points[coarse][standing[coarse] & ~widened(lump, 1)]
        ):
            reaching_in |= lump
        elif _has_foot_at_edge(insets[coarse][lump], relief):
            at_edge |= lump

    is_over = (insets > -_EDGE_MARGIN) | (enlarged(at_edge, stride, risen.shape) & (insets > -_MOST_OVERHANG))
    return np.asarray(is_over & ~enlarged(reaching_in, stride, risen.shape))


def _cells_of(view: DepthView, image: Mask) -> tuple[slice, slice]:
    """Returns the pixels of the image that the view keeps."""
    stride = round(image.shape[1] / view.depth.shape[1])
    return np.s_[::stride, ::stride]


def _lumps(risen: Mask, depth: Floats) -> Ints:
    """Numbers the regions within which the depth does not jump."""
    jumps = np.zeros_like(risen)
    jumps[1:] |= np.abs(np.diff(depth, axis=0)) > _JUMP
    jumps[:, 1:] |= np.abs(np.diff(depth, axis=1)) > _JUMP
    return np.asarray(ndimage.label(risen & ~jumps)[0])


def _hangs(points: Floats, relief: Floats, view: DepthView) -> bool:
    """Whether the camera sees through the space under the lowest part."""
    below = points[relief < relief.min() + _FOOT / 2] - [0, 0, _GAP_BELOW]
    return bool(np.mean(view.room_behind(below) > _GAP_BELOW) > 0.5)


def _rests_on(lump: Floats, others: Floats) -> bool:
    """A box may jut out over the edge of the one that bears it."""
    lower = others[others[:, 2] < lump[:, 2].min()]
    distances, _ = KDTree(lump).query(lower, distance_upper_bound=2 * _GAP_BELOW)
    return bool(np.count_nonzero(np.isfinite(distances)) >= _FEWEST_CELLS)


def _has_foot_at_edge(insets: Floats, relief: Floats) -> bool:
    if np.mean(insets > -_MOST_OVERHANG) < 0.9:
        return False
    return bool(np.mean(insets > 0) > 0.2 or (insets[relief < _FOOT] > -_FOOT_BEYOND_EDGE).any())
