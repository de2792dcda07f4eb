"""Moves a depth image to the colour camera's point of view."""

import math

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.frame import Intrinsics

_MAX_FOOTPRINT = 8


def register(
    depth: Floats,
    depth_camera: Intrinsics,
    to_color: Floats,
    color_camera: Intrinsics,
    shape: tuple[int, int],
) -> Floats:
    """Returns the depth in metres at each pixel of a colour image of that shape, or NaN where there is none.

    `to_color` is the 4x4 transform from the depth camera's optical frame to the colour camera's.
    Each depth pixel covers the colour pixels whose centres it spans, and the nearest surface wins.
    """
    points = _back_project(depth, depth_camera) @ to_color[:3, :3].T + to_color[:3, 3]
    x, y, z = points[points[:, 2] > 0].T
    u = color_camera.fx * x / z + color_camera.cx
    v = color_camera.fy * y / z + color_camera.cy

    # A little overlap closes the cracks that a slanted surface would leave.
    magnification = max(color_camera.fx / depth_camera.fx, color_camera.fy / depth_camera.fy, 1)
    reach = min(0.55 * magnification, _MAX_FOOTPRINT / 2)
    footprint = math.ceil(2 * reach)
    first_column = np.ceil(u - reach).astype(int)
    first_row = np.ceil(v - reach).astype(int)

    height, width = shape
    nearest = np.full(height * width, np.inf, np.float32)
    for across, down in np.ndindex(footprint, footprint):
        column = first_column + across
        row = first_row + down
        is_covered = (column <= u + reach) & (row <= v + reach)
        is_in_image = (column >= 0) & (column < width) & (row >= 0) & (row < height)
        hit = is_covered & is_in_image
        np.minimum.at(nearest, row[hit] * width + column[hit], z[hit].astype(np.float32))
    return np.where(np.isfinite(nearest), nearest, np.nan).reshape(shape)


def _back_project(depth: Floats, camera: Intrinsics) -> Floats:
    """Returns N x 3 points for the pixels that have depth."""
    rows, columns = np.nonzero(np.isfinite(depth))
    z = depth[rows, columns]
    return np.column_stack([(columns - camera.cx) / camera.fx * z, (rows - camera.cy) / camera.fy * z, z])
