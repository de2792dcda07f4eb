"""The holes and flying pixels of a stereo depth camera, sized after a RealSense D435.

Such a camera finds each patch of its left image again in its right one. The patch's shift in pixels, its
disparity, is focal length * baseline / depth. Where the patch cannot be found, there is no depth. Where it
spans an edge, the depth lies between the near side's and the far side's: a flying pixel.

Intel's D400 datasheet gives the baseline and the invalid band. The other numbers are estimates from
recorded frames.
"""

import math

import numpy as np
from scipy.ndimage import gaussian_filter, uniform_filter
from scipy.special import ndtr

from clamp_core.arrays import Floats, Mask, Pixels
from clamp_core.frame import Intrinsics

BASELINE = 0.05
"""Metres from the left imager to the right one."""

# Sizes in the image are angles, in radians, so that they suit any resolution.
_PATCH_BLUR = 0.004
_RAGGEDNESS = 0.005
_SMEAR_WIDTH = 0.01

# Shares of the pixels: of those at an edge, of all, and of those on the worst surfaces of each kind.
_FLYING_SHARE = 0.6
_SPECKLE_SHARE = 0.001
_GRAZING_SHARE = 0.5
_DARK_SHARE = 0.35

# Each is where dropouts begin, and where they reach their full share.
_GRAZING_COSINES = (math.cos(math.radians(78)), math.cos(math.radians(88)))
_DARK_LEVELS = (40.0, 15.0)


def with_artefacts(
    depth: Floats, intrinsics: Intrinsics, random: np.random.Generator, color: Pixels | None = None
) -> Floats:
    """Returns a true depth image, in metres, as stereo matching would give it: NaN marks a hole.

    `depth` must be positive everywhere. Without `color`, no surface counts as dark. No noise is added.
    """
    focal = intrinsics.fx
    disparity = (focal * BASELINE / depth).astype(np.float32)
    dropout_luck = _random_patches(depth.shape, focal, random)
    edge_luck = _random_patches(depth.shape, focal, random)

    # A plane's disparity is linear in the image, so averaging changes only edges and corners.
    smear_width = _SMEAR_WIDTH * focal
    window = max(3, 2 * int(smear_width / 2) + 1)
    smeared = uniform_filter(disparity, window, mode="nearest")
    # In a small image even the least window is too wide, so fewer of its pixels fly.
    is_flying = edge_luck < _FLYING_SHARE * min(1.0, smear_width / window)

    # The true surface would give a hairline of holes along every outline, which no real camera draws.
    grazing = _ramp(_facing(smeared, intrinsics), *_GRAZING_COSINES)
    dropout_chance = _SPECKLE_SHARE + _GRAZING_SHARE * grazing
    if color is not None:
        brightness = np.maximum(np.maximum(color[..., 0], color[..., 1]), color[..., 2])
        dropout_chance += _DARK_SHARE * _ramp(brightness.astype(np.float32), *_DARK_LEVELS)

    measured = focal * BASELINE / np.where(is_flying, smeared, disparity)
    measured[dropout_luck < dropout_chance] = np.nan
    measured[_hidden_from_right_imager(disparity, slack=_RAGGEDNESS * focal * edge_luck)] = np.nan
    return measured


def _hidden_from_right_imager(disparity: Floats, slack: Floats) -> Mask:
    """Marks the band at the image's left edge, and the shadow to the left of each near thing.

    Both end `slack` pixels early, because a patch that is hidden only in part may still be found.
    """
    column_in_right = np.arange(disparity.shape[1], dtype=np.float32) - disparity
    # A point is covered if one further along its row lands to the left of it in the right image.
    leftmost_to_come = np.minimum.accumulate(column_in_right[:, ::-1], axis=1)[:, ::-1]
    return np.asarray((column_in_right < -slack) | (column_in_right > leftmost_to_come + slack))


def _facing(disparity: Floats, intrinsics: Intrinsics) -> Floats:
    """Returns the cosine of the angle between each pixel's line of sight and its surface's normal."""
    height, width = disparity.shape
    x = (np.arange(width, dtype=np.float32) - intrinsics.cx) / intrinsics.fx
    y = (np.arange(height, dtype=np.float32)[:, None] - intrinsics.cy) / intrinsics.fy
    # On a plane, disparity = normal . (x, y, 1) for a normal of some length, so its slopes give that normal.
    normal_x = np.diff(disparity, axis=1, append=disparity[:, -1:]) * intrinsics.fx
    normal_y = np.diff(disparity, axis=0, append=disparity[-1:]) * intrinsics.fy
    normal_z = disparity - normal_x * x - normal_y * y
    return np.asarray(disparity / np.sqrt((normal_x**2 + normal_y**2 + normal_z**2) * (x**2 + 1 + y**2)))


def _random_patches(shape: tuple[int, ...], focal: float, random: np.random.Generator) -> Floats:
    """Returns an image of numbers spread evenly from 0 to 1, in which neighbours are alike."""
    blur = _PATCH_BLUR * focal
    # Drawing on a coarser grid is several times quicker.
    step = max(1, int(blur))
    height, width = shape
    coarse = random.standard_normal((math.ceil(height / step), math.ceil(width / step)), np.float32)
    smooth = gaussian_filter(coarse, blur / step, mode="wrap")
    even = ndtr(smooth / smooth.std())
    return np.asarray(even.repeat(step, axis=1).repeat(step, axis=0)[:height, :width])


def _ramp(values: Floats, zero_at: float, one_at: float) -> Floats:
    return np.clip((values - zero_at) / (one_at - zero_at), 0, 1)
