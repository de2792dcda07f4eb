"""Moves a depth image to the colour camera's point of view."""

import math

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.frame import Intrinsics

_MAX_FOOTPRINT = 8


def register(
    depth: Floats, own: Intrinsics, to_color: Floats, color: Intrinsics, shape: tuple[int, ...]
) -> Floats:
    """Each depth pixel covers the colour pixels whose centres it spans; the nearest surface wins."""
    rows, columns = np.nonzero(np.isfinite(depth))
    z = depth[rows, columns]
    points = np.column_stack([(columns - own.cx) / own.fx * z, (rows - own.cy) / own.fy * z, z])
    x, y, moved_z = (points @ to_color[:3, :3].T + to_color[:3, 3]).T
    x, y, moved_z = x[moved_z > 0], y[moved_z > 0], moved_z[moved_z > 0]
    u, v = color.fx * x / moved_z + color.cx, color.fy * y / moved_z + color.cy
    # A little overlap closes the cracks that a slanted surface would leave.
    half = min(0.55 * max(color.fx / own.fx, color.fy / own.fy, 1), _MAX_FOOTPRINT / 2)
    nearest = np.full(shape[0] * shape[1], np.inf, np.float32)
    for du, dv in np.ndindex(math.ceil(2 * half), math.ceil(2 * half)):
        column, row = np.ceil(u - half).astype(int) + du, np.ceil(v - half).astype(int) + dv
        hit = (
            (column <= u + half)
            & (row <= v + half)
            & (column >= 0)
            & (column < shape[1])
            & (row >= 0)
            & (row < shape[0])
        )
        np.minimum.at(nearest, row[hit] * shape[1] + column[hit], moved_z[hit].astype(np.float32))
    return np.where(np.isfinite(nearest), nearest, np.nan).reshape(shape[:2])
