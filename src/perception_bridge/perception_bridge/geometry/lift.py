"""From a mask to a shape in space."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

from clamp_core.arrays import Floats, Mask
from clamp_core.scene import Kind, Opening
from perception_bridge.geometry.table import Tabletop

_MIN_POINTS = 40
_MAX_POINTS = 3000
_VOXEL = 0.012
_RIM_BAND = 0.012
_MIN_MOUTH_RADIUS = 0.02
_MIN_HOLLOW_DEPTH = 0.018
_MIN_SURFACE_WIDTH = 0.1
_MAX_SURFACE_ASPECT = 0.22


class Outline:
    """The convex hull of points seen from above."""

    def __init__(self, points: Floats) -> None:
        hull = ConvexHull(points[:, :2], qhull_options="QJ")
        self._edges = hull.equations
        self.corners = points[hull.vertices, :2]

    def depth_of(self, points: Floats) -> Floats:
        """How far inside each point is; negative outside."""
        return np.asarray(-(points[..., :2] @ self._edges[:, :2].T + self._edges[:, 2]).max(axis=-1))

    def largest_circle(self) -> tuple[tuple[float, float], float]:
        limits = np.column_stack([self._edges[:, :2], np.ones(len(self._edges))])
        radius = -(
            linprog([0, 0, -1], limits, -self._edges[:, 2], bounds=(None, None), method="highs").fun or 0
        )
        # In an oblong many circles are as large; take the one in the middle.
        grid = np.stack(np.meshgrid(*np.linspace(self.corners.min(0), self.corners.max(0), 61).T), axis=-1)
        depths = self.depth_of(grid)
        x, y = grid[depths > depths.max() - 0.003].mean(axis=0)
        return (float(x), float(y)), float(radius)

    def smallest_rectangle(self) -> tuple[Floats, float, float, float]:
        """Centre, length, width, and the direction of the length."""
        angles = np.radians(np.arange(0, 90, 2))
        axes = np.array([[np.cos(angles), np.sin(angles)], [-np.sin(angles), np.cos(angles)]]).transpose(
            2, 0, 1
        )
        along = axes @ self.corners.T
        low, high = along.min(axis=-1), along.max(axis=-1)
        best = int((high - low).prod(axis=-1).argmin())
        sides = high[best] - low[best]
        yaw = angles[best] - (np.pi / 2 if sides[1] > sides[0] else 0)
        return (low[best] + high[best]) / 2 @ axes[best], float(sides.max()), float(sides.min()), float(yaw)


@dataclass(frozen=True, eq=False)
class Shape:
    points: Floats
    outline: Outline
    lowest: float
    """Of what is seen; the underside may be lower."""
    top: float
    center: Floats
    """x and y."""
    length: float
    width: float
    yaw: float
    kind: Kind
    opening: Opening | None


def lift(mask: Mask, tabletop: Tabletop) -> Shape | None:
    """None if the mask has too little depth to place it."""
    points = _own_points(mask, tabletop)
    if len(points) < _MIN_POINTS:
        return None
    # A stalk or a speck of noise is not the top.
    lowest, top = map(float, np.percentile(points[:, 2], [1, 97]))
    outline = Outline(points)
    center, length, width, yaw = outline.smallest_rectangle()
    kind: Kind = "object"
    opening = _seen_from_above(points, top, tabletop.camera_pose[:3, 3])
    if opening and opening.floor < top - _MIN_HOLLOW_DEPTH:
        kind = "container"
    elif (
        width > _MIN_SURFACE_WIDTH
        and top - lowest < _MAX_SURFACE_ASPECT * width
        and _is_filled(points, outline)
    ):
        middle, radius = outline.largest_circle()
        inner = points[outline.depth_of(points) >= min(radius / 3, outline.depth_of(points).max())]
        kind, opening = "surface", Opening(middle, radius, float(np.median(inner[:, 2])))
    return Shape(points, outline, lowest, top, center, length, width, yaw, kind, opening)


def box_of(mask: Mask) -> tuple[int, int, int, int]:
    columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


def _own_points(mask: Mask, tabletop: Tabletop) -> Floats:
    """Without the fringe of the mask, where the depth often belongs to a neighbour."""
    if not mask.any():
        return np.empty((0, 3))
    [window] = ndimage.find_objects(mask.astype(np.uint8))
    inner = ndimage.binary_erosion(mask[window], iterations=2) & tabletop.raised[window]
    points = tabletop.points[window][inner].astype(float)
    if len(points) < _MIN_POINTS:
        return points
    cells = tuple(((points - points.min(axis=0)) / _VOXEL).astype(int).T)
    counts = np.zeros([axis.max() + 1 for axis in cells], int)
    np.add.at(counts, cells, 1)
    clusters = ndimage.label(counts > 2, np.ones((3, 3, 3)))[0][cells]
    sizes = np.bincount(clusters)
    sizes[0] = 0
    points = points[sizes[clusters] > sizes.max() / 8]
    return np.asarray(points[np.random.default_rng(0).permutation(len(points))[:_MAX_POINTS]])


def _seen_from_above(points: Floats, top: float, camera: Floats) -> Opening | None:
    """A hollow shows as points, well below the rim, that the camera sees through the rim's outline."""
    rim_points = points[points[:, 2] > top - _RIM_BAND]
    if len(rim_points) < _MIN_POINTS or top >= camera[2]:
        return None
    rim = Outline(rim_points)
    center, radius = rim.largest_circle()
    crossings = camera + (points - camera) * ((top - camera[2]) / (points[:, 2] - camera[2]))[:, None]
    through = points[rim.depth_of(crossings) > radius / 4]
    if radius < _MIN_MOUTH_RADIUS or len(through) < _MIN_POINTS:
        return None
    if np.mean(through[:, 2] < top - _MIN_HOLLOW_DEPTH) > 0.5:
        return Opening(center, radius, float(np.percentile(through[:, 2], 2)))
    return Opening(center, radius, top)


def _is_filled(points: Floats, outline: Outline) -> bool:
    """A bent or forked thing is wide and flat too, but its points lie to one side or on a thin line."""
    spread = np.sqrt(np.linalg.eigvalsh(np.cov(points[:, :2].T))[0])
    return bool(spread > _MIN_SURFACE_WIDTH / 4.5 and outline.depth_of(points.mean(axis=0)) > 0)
