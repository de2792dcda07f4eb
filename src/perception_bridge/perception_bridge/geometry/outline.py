"""A thing's footprint on the table."""

from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import ConvexHull

from clamp_core.arrays import Floats

_GRID_POINTS = 61
_AS_DEEP = 0.003
_NEGLIGIBLE = 0.001
_ANGLE_STEP_DEGREES = 2


class Rectangle(NamedTuple):
    center: Floats
    """x and y."""
    length: float
    width: float
    """At most the length."""
    yaw: float
    """The direction of the length, in radians."""


class Outline:
    """The convex hull of points seen from above. Lengths are in metres."""

    def __init__(self, points: Floats) -> None:
        hull = ConvexHull(points[:, :2], qhull_options="QJ")
        self._normals = hull.equations[:, :2]
        self._offsets = hull.equations[:, 2]
        self.corners = points[hull.vertices, :2]
        self.area = float(hull.volume)

    def depth_of(self, points: Floats) -> Floats:
        """Returns how far inside the outline each point is. It is negative outside."""
        # NumPy takes the greatest of a few long rows much faster than that of many short ones.
        places = points[..., :2].reshape(-1, 2).T
        beyond_each_edge = self._normals @ places + self._offsets[:, None]
        return np.asarray(-beyond_each_edge.max(axis=0).reshape(points.shape[:-1]))

    def largest_circle(self) -> tuple[tuple[float, float], float]:
        """Returns the centre and the radius of the largest circle that fits inside."""
        xs, ys = np.linspace(self.corners.min(axis=0), self.corners.max(axis=0), _GRID_POINTS).T
        grid = np.stack(np.meshgrid(xs, ys), axis=-1)
        depths = self.depth_of(grid)
        # In an oblong many circles are as large; take the one in the middle.
        center = grid[depths > depths.max() - _AS_DEEP].mean(axis=0)
        radius = max(depths.max(), self.depth_of(center), 0)
        return (float(center[0]), float(center[1])), float(radius)

    def main_corners(self) -> tuple[tuple[float, float], ...]:
        """Returns the corners, anticlockwise, without those that hardly change the outline."""
        kept = cv2.approxPolyDP(self.corners.astype(np.float32), _NEGLIGIBLE, closed=True)
        return tuple((x, y) for x, y in kept.reshape(-1, 2).tolist())

    def smallest_rectangle(self) -> Rectangle:
        """Returns the rectangle of least area that holds the outline."""
        angles = np.radians(np.arange(0, 90, _ANGLE_STEP_DEGREES))
        cos, sin = np.cos(angles), np.sin(angles)
        # For each angle, the rectangle's two axes as rows.
        axes = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
        along = axes @ self.corners.T
        low = along.min(axis=-1)
        high = along.max(axis=-1)
        best = int((high - low).prod(axis=-1).argmin())
        sides = high[best] - low[best]
        center = (low[best] + high[best]) / 2 @ axes[best]
        yaw = angles[best] - np.pi / 2 if sides[1] > sides[0] else angles[best]
        return Rectangle(center, float(sides.max()), float(sides.min()), float(yaw))
