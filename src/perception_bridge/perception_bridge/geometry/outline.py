"""A thing's footprint on the table."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

from clamp_core.arrays import Floats

_GRID_POINTS = 61
_AS_DEEP = 0.003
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

    def depth_of(self, points: Floats) -> Floats:
        """Returns how far inside the outline each point is. It is negative outside."""
        beyond_each_edge = points[..., :2] @ self._normals.T + self._offsets
        return np.asarray(-beyond_each_edge.max(axis=-1))

    def largest_circle(self) -> tuple[tuple[float, float], float]:
        """Returns the centre and the radius of the largest circle that fits inside."""
        # The unknowns are x, y and the radius, and each edge keeps the circle on its inner side.
        limits = np.column_stack([self._normals, np.ones(len(self._normals))])
        solution = linprog([0, 0, -1], limits, -self._offsets, bounds=(None, None), method="highs")
        radius = -(solution.fun or 0)
        # In an oblong many circles are as large; take the one in the middle.
        xs, ys = np.linspace(self.corners.min(axis=0), self.corners.max(axis=0), _GRID_POINTS).T
        grid = np.stack(np.meshgrid(xs, ys), axis=-1)
        depths = self.depth_of(grid)
        x, y = grid[depths > depths.max() - _AS_DEEP].mean(axis=0)
        return (float(x), float(y)), float(radius)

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
