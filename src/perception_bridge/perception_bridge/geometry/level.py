"""One level on which things stand: how far it reaches, and how high each pixel is above it."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial
from scipy import ndimage

from clamp_core.arrays import Floats, Mask
from perception_bridge.geometry.outline import Outline
from perception_bridge.geometry.planes import TOLERANCE, Plane

_MIN_HEIGHT = 0.005
_MOST_WARP = 0.015
_MOST_GROWTH = 1.5
_DEGREE = 2
_REFITS = 2


class Level(NamedTuple):
    height: float
    """In the scene's frame, in metres."""
    outline: Outline
    relief: Floats
    """For each pixel, metres above the level; NaN where there is no depth."""
    least_rise: Floats
    """For each pixel, the relief that noise does not reach."""


def seen_level(plane: Plane, optical: Floats, points: Floats, stride: int) -> Level:
    """Returns the level of a plane. Both images are of 3-D points: in the optical frame, and the scene's."""
    coarse = np.s_[::stride, ::stride]
    heights = plane.height(optical)
    own = _main_regions(np.abs(heights[coarse]) < TOLERANCE)
    for _ in range(_REFITS):
        relief = heights - _warp(heights, own, stride)
        own = _main_regions(np.abs(relief[coarse]) < TOLERANCE)

    # A stereo camera's noise grows with the square of the distance.
    squares = optical[..., 2] ** 2
    squares = np.minimum(squares, _MOST_GROWTH * np.median(squares[coarse][own]))
    noise = 1.5 * float(np.median(np.abs(relief[coarse][own]) / squares[coarse][own]))
    surface = points[coarse][own].astype(float)
    return Level(
        float(np.median(surface[:, 2])),
        Outline(surface),
        relief,
        np.maximum(_MIN_HEIGHT, 4 * noise * squares),
    )


def assumed_level(floor: Floats, points: Floats) -> Level:
    """Returns the level that N x 3 points span, under an image of points. Both are in the scene's frame."""
    height = float(np.median(floor[:, 2]))
    relief = points[..., 2] - height
    return Level(height, Outline(floor), relief, np.full_like(relief, _MIN_HEIGHT))


def _warp(heights: Floats, own: Mask, stride: int) -> Floats:
    """A depth camera bends a flat table by some millimetres. Returns that error for each pixel."""
    down, across = (np.linspace(-1, 1, size, dtype=np.float32) for size in heights.shape)
    rows, columns = np.nonzero(own)
    terms = polynomial.polyvander2d(down[::stride][rows], across[::stride][columns], [_DEGREE, _DEGREE])
    measured = heights[::stride, ::stride][own]
    weights = np.linalg.lstsq(terms, measured, rcond=None)[0]
    for _ in range(_REFITS):
        # Thin things are no part of the table.
        errors = np.abs(measured - terms @ weights)
        fitting = errors <= 3 * np.median(errors)
        weights = np.linalg.lstsq(terms[fitting], measured[fitting], rcond=None)[0]
    grid = weights.reshape(_DEGREE + 1, _DEGREE + 1)
    warp = polynomial.polyvander(down, _DEGREE) @ grid @ polynomial.polyvander(across, _DEGREE).T
    return np.asarray(warp.clip(-_MOST_WARP, _MOST_WARP), np.float32)


def _main_regions(mask: Mask) -> Mask:
    """Returns the mask without the thin strips where other surfaces cross the plane."""
    opened = ndimage.binary_opening(mask, iterations=2)
    labels, _ = ndimage.label(opened if opened.any() else mask)
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    return np.asarray(sizes[labels] > sizes.max() / 20)
