"""Where an upright thing may go on unseen: behind itself, behind other things, and outside the image."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask, voxel_downsample
from clamp_core.depth_view import DepthView

SPACING = 0.008
SEEN_THROUGH = 0.012
"""Space is empty if the camera sees this far beyond it."""

TALL = 0.12
"""From this height on, a thing can meet the links, and its top tells little of its footprint."""

_LEVEL_SPACING = 0.025
_HIGHEST_LEVEL = 0.5
_OWN_SURFACE = 0.015
_FARTHEST_GUESS = 0.115
_LEAST_GUESS = 0.04
_LEAST_DEPTH_IF_TALL = 0.1
_WAY_SAMPLES = 8
_DEEPEST = 0.15
# A low thing's neighbour hides little more than its own inside. What stands this far in front hides more.
_WELL_IN_FRONT = 0.08

# Of things that are wholly hidden.
_ARMS_RANGE = 0.9
_HIDING_SPACING = 0.012
_NARROWEST_HIDDEN = np.ones((3, 3), bool)
_LEAST_HIDDEN_HEIGHT = 0.18
_TALLEST_HIDDEN = 0.42


def unseen_footprint(seen: Floats, bottom: float, top: float, view: DepthView, behind_itself: bool) -> Floats:
    """N x 3 points at the height `top`, over each place beside the `seen` points where more of it may stand.

    That is where the camera sees through no height of it. Behind itself, it is taken to be about as deep as
    it is wide. Behind another thing, or outside the image, it may go on for as much again as it is long.
    """
    outline = voxel_downsample(seen * [1, 1, 0], SPACING)[:, :2]
    is_tall = top - bottom > TALL
    length = float(np.linalg.norm(np.ptp(outline, axis=0)))
    reach = _FARTHEST_GUESS if is_tall else float(np.clip(length, _LEAST_GUESS, _FARTHEST_GUESS))
    low = outline.min(axis=0) - reach
    high = outline.max(axis=0) + reach
    grid = np.dstack(np.meshgrid(*map(np.arange, low, high, [SPACING] * 2), indexing="ij"))
    tree = KDTree(outline)
    distances = np.asarray(tree.query(grid, distance_upper_bound=reach)[0])

    may_be = np.isfinite(distances)
    # Its top may be assumed, and the camera may well see over a hidden part that is as tall as the rest.
    levels = _levels(bottom, min(top, float(seen[:, 2].max())))
    for height in levels:
        may_be[may_be] = ~(view.room_behind(_at(grid[may_be], height)) > SEEN_THROUGH)

    is_unseen = may_be.copy()

    places = _at(grid[may_be], float(np.median(levels[: 1 + len(levels) // 2])))
    room = view.room_behind(places)
    is_behind_itself = _is_hidden_by(tree, places, view)
    is_behind_other = ~is_behind_itself & (is_tall | ~(room > -_WELL_IN_FRONT))
    is_shallow = _is_shallow(places[:, :2], outline, view.camera_pose[:2, 3], is_tall)
    may_be[may_be] = is_behind_other | (is_behind_itself & is_shallow & behind_itself)

    is_own = distances < _OWN_SURFACE
    if length < _FARTHEST_GUESS:
        possible = KDTree(grid[is_unseen | (distances < SPACING / 2)])
        may_be[may_be] = _keeps_it_compact(grid[may_be], outline, possible, length + reach / 2)

    # It is all of one piece.
    pieces, _ = ndimage.label(may_be | is_own, np.ones((3, 3)))
    return _at(grid[may_be & np.isin(pieces, pieces[is_own])], top)


def hiding_places(view: DepthView, table_height: float) -> Floats:
    """Points that fill the places where a tall thing could stand wholly hidden behind what is seen."""
    steps = np.arange(-_ARMS_RANGE, _ARMS_RANGE, _HIDING_SPACING)
    grid = np.dstack(np.meshgrid(steps, steps, indexing="ij"))
    heights = np.arange(_LEVEL_SPACING, _TALLEST_HIDDEN, _HIDING_SPACING)
    foot = _at(grid.reshape(-1, 2), table_height + heights[0])
    is_hidden = (view.room_behind(foot) < -SEEN_THROUGH).reshape(grid.shape[:2])
    layers = []
    for height in heights:
        is_hidden[is_hidden] = ~(
            view.room_behind(_at(grid[is_hidden], table_height + height)) > -SEEN_THROUGH
        )
        is_hidden = ndimage.binary_opening(is_hidden, _NARROWEST_HIDDEN)
        if not is_hidden.any():
            break
        layers.append((height, is_hidden.copy()))
    is_tall = next((layer for height, layer in layers if height > _LEAST_HIDDEN_HEIGHT), False)
    filled = (_at(grid[layer & is_tall], table_height + height) for height, layer in layers)
    return np.concatenate([np.empty((0, 3)), *filled])


def ends_of(outline: Floats) -> tuple[Floats, Floats]:
    """Two of the points that lie about as far apart as any."""
    first = outline[np.linalg.norm(outline - outline.mean(axis=0), axis=1).argmax()]
    return first, outline[np.linalg.norm(outline - first, axis=1).argmax()]


def _keeps_it_compact(places: Floats, outline: Floats, possible: KDTree, longest: float) -> Mask:
    """Whether each place is near both ends of the outline, with no empty space on the way to them."""
    is_kept = np.ones(len(places), bool)
    for end in ends_of(outline):
        is_kept &= np.linalg.norm(places - end, axis=1) < max(longest, _FARTHEST_GUESS)
        on_the_way = np.linspace(places, end, _WAY_SAMPLES)
        is_kept &= np.isfinite(possible.query(on_the_way, distance_upper_bound=SPACING)[0]).all(axis=0)
    return is_kept


def _levels(bottom: float, top: float) -> Floats:
    """Heights at which to ask. Right at its top or its foot, the camera sees past a thing that is there."""
    highest = min(top, bottom + _HIGHEST_LEVEL) - SEEN_THROUGH / 2
    return np.arange(highest, min(bottom + SEEN_THROUGH, highest - 1e-6), -_LEVEL_SPACING)[::-1]


def _at(places: Floats, height: float) -> Floats:
    return np.column_stack([places, np.full(len(places), height)])


def _is_hidden_by(outline: KDTree, places: Floats, view: DepthView) -> Mask:
    """Whether the surface that the camera sees in front of each place stands on that outline."""
    surface = view.surface_before(places)[:, :2]
    distances, _ = outline.query(np.nan_to_num(surface), distance_upper_bound=_OWN_SURFACE)
    return np.asarray(np.isfinite(distances) & np.isfinite(surface[:, 0]))


def _is_shallow(places: Floats, outline: Floats, camera: Floats, is_tall: bool) -> Mask:
    away = outline.mean(axis=0) - camera
    away /= max(float(np.linalg.norm(away)), 1e-9)
    width = np.ptp(outline @ [-away[1], away[0]])
    depth = np.clip(width, _LEAST_DEPTH_IF_TALL if is_tall else 0, _DEEPEST)
    return np.asarray(places @ away < (outline @ away).min() + depth)
