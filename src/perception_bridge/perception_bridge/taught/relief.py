"""Compares two things by their heights seen from above, whichever way each is turned.

Unlike a picture's embedding, that tells a part from its mirror image. Lengths are in metres.
"""

import cv2
import numpy as np

from clamp_core.arrays import Floats, rotate_z

_CELLS_ACROSS = 22
_FINEST_CELL = 0.003
_TURNS = 60
_SHIFTS = 3
"""Cells either way. The middle of what is seen of a thing moves with the viewpoint."""
_HIDDEN_FOOT = 0.005


def likeness(seen: Floats, taught: Floats) -> float:
    """Returns the best intersection over union of the solids beneath two sets of N x 3 points."""
    seen, taught = _centered(seen), _centered(taught)
    reach = max(np.linalg.norm(points[:, :2], axis=1).max() for points in (seen, taught))
    cell = max(_FINEST_CELL, 2 * reach / _CELLS_ACROSS)
    half = int(reach / cell) + 1
    field = _heights(taught, cell, half + _SHIFTS)
    side = 2 * half + 1
    shifted = np.lib.stride_tricks.sliding_window_view(field, (side, side))
    best = 0.0
    for yaw in np.linspace(0, 2 * np.pi, _TURNS, endpoint=False):
        turned = _heights(rotate_z(seen, yaw), cell, half)
        shared = np.minimum(shifted, turned).sum(axis=(2, 3)).max()
        best = max(best, float(shared / (field.sum() + turned.sum() - shared)))
    return best


def mirrored(points: Floats) -> Floats:
    return points * [1, -1, 1]


def _centered(points: Floats) -> Floats:
    middle = cv2.minEnclosingCircle(points[:, :2].astype(np.float32))[0]
    return np.asarray(points - [*middle, np.percentile(points[:, 2], 1) - _HIDDEN_FOOT])


def _heights(points: Floats, cell: float, half: int) -> Floats:
    """Returns a square image of the highest point in each cell, with the origin in the middle."""
    heights = np.zeros((2 * half + 1,) * 2, np.float32)
    cells = np.round(points[:, :2] / cell).astype(int) + half
    np.maximum.at(heights, tuple(cells.T), points[:, 2].astype(np.float32))
    # From afar, fewer points fall on a thing than it has cells.
    return np.asarray(np.where(heights > 0, heights, cv2.medianBlur(heights, 3)))
