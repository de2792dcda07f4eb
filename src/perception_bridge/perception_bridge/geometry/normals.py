"""Smooths a depth image, and finds which way its surface faces."""

import cv2
import numpy as np

from clamp_core.arrays import Floats


def smoothed(image: Floats, side: int, least_share: float = 0.25) -> Floats:
    """Returns the mean of what is measured in a square of `side` pixels. That also fills small holes.

    It is NaN where less than that share of the square is measured.
    """
    measured = np.isfinite(image)
    totals = cv2.blur(np.where(measured, image, 0).astype(np.float32), (side, side))
    shares = cv2.blur(measured.astype(np.float32), (side, side))
    return np.asarray(totals / np.where(shares > least_share, shares, np.nan))


def normals_of(points: Floats) -> Floats:
    """Takes an image of 3-D points. Returns unit normals on the camera's side, and NaN beside a hole."""
    normals = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    lengths = np.linalg.norm(normals, axis=-1, keepdims=True)
    return np.asarray(normals / np.where(lengths > 0, lengths, np.nan))


def dot(first: Floats, second: Floats) -> Floats:
    """Returns the dot products of two arrays of vectors."""
    return np.asarray(np.einsum("...i,...i", first, second))
