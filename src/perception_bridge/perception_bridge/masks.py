"""Small operations on boolean images."""

from collections.abc import Iterable
from functools import reduce

import cv2
import numpy as np

from clamp_core.arrays import Floats, Mask

Window = tuple[slice, slice]
"""The rows and the columns of a part of an image."""

_NEAR_BORDER = 4


def area(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def union(masks: Iterable[Mask], shape: tuple[int, ...]) -> Mask:
    """Returns the pixels that are in any of the masks. With no masks, it is an empty image of that shape."""
    return reduce(np.logical_or, masks, np.zeros(shape, bool))


def box_of(mask: Mask) -> tuple[int, int, int, int]:
    """Returns x0, y0, x1 and y1 of a mask that is not empty. x1 and y1 are just past its last pixel."""
    columns = np.flatnonzero(mask.any(axis=0))
    rows = np.flatnonzero(mask.any(axis=1))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def window_around(mask: Mask, margin: int = 0) -> Window:
    """Returns the box of a mask that is not empty, widened by `margin` pixels."""
    x0, y0, x1, y1 = box_of(mask)
    return slice(max(0, y0 - margin), y1 + margin), slice(max(0, x0 - margin), x1 + margin)


def touches_border(mask: Mask) -> bool:
    """A mask often stops a few pixels short of the border."""
    x0, y0, x1, y1 = box_of(mask)
    height, width = mask.shape
    return min(x0, y0, width - x1, height - y1) < _NEAR_BORDER


def opened(mask: Mask, side: int) -> Mask:
    """Returns the morphological opening by a square, which removes what is narrower than `side` pixels."""
    square = np.ones((side, side), np.uint8)
    # A square with an even side has no middle, so the two steps take it from opposite corners.
    core = cv2.erode(mask.astype(np.uint8), square, anchor=(side // 2,) * 2)
    return np.asarray(cv2.dilate(core, square, anchor=((side - 1) // 2,) * 2), bool)


def widened(mask: Mask, pixels: int) -> Mask:
    square = np.ones((2 * pixels + 1,) * 2, np.uint8)
    return np.asarray(cv2.dilate(mask.astype(np.uint8), square), bool)


def narrowed(mask: Mask, pixels: int) -> Mask:
    return ~widened(~mask, pixels)


def filled(mask: Mask) -> Mask:
    """Returns the mask together with all that it encloses."""
    outside = np.pad(mask, 1).astype(np.uint8)
    cv2.floodFill(outside, None, (0, 0), (2,))
    return np.asarray(outside[1:-1, 1:-1] != 2)


def hull_of(mask: Mask) -> Mask:
    """Returns the convex hull, filled."""
    hull = np.zeros(mask.shape, np.uint8)
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if contours:
        cv2.fillConvexPoly(hull, cv2.convexHull(np.concatenate(contours)), (1,))
    return hull.view(bool)


def enlarged(cells: Mask, stride: int, shape: tuple[int, ...]) -> Mask:
    """From a mask of every nth pixel to one of all pixels, with a fringe of one cell."""
    pixels = widened(cells, 1).repeat(stride, axis=0).repeat(stride, axis=1)
    return np.asarray(pixels[: shape[0], : shape[1]])


def pieces_of(mask: Mask, fewest: float) -> list[Mask]:
    """Returns the connected pieces that have at least that many pixels, with the largest first."""
    count, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    areas = statistics[:, cv2.CC_STAT_AREA]
    large = [number for number in range(1, count) if areas[number] >= fewest]
    return [labels == number for number in sorted(large, key=lambda number: -areas[number])]


def without_specks(mask: Mask, fewest: float) -> Mask:
    """Returns the mask without the pieces that have fewer than that many pixels."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return np.asarray(mask & (statistics[:, cv2.CC_STAT_AREA] >= fewest)[labels])


def inset_of(mask: Mask) -> Floats:
    """Returns each pixel's distance from the nearest one outside the mask, or outside the image."""
    distances = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, 3)
    return np.asarray(distances[1:-1, 1:-1])


def distance_to(mask: Mask) -> Floats:
    """Returns each pixel's distance from the nearest one of the mask."""
    return np.asarray(cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 3))
