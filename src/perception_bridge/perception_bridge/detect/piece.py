"""What one mask shows: its size, its colour, and the lie of its surface. Lengths are in metres."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Ints, Mask
from perception_bridge.colors import hues_of
from perception_bridge.detect.canvas import Canvas
from perception_bridge.geometry.normals import dot
from perception_bridge.masks import Window, area, hull_of, inset_of, narrowed

EDGE_ERROR = 0.004
FEWEST_PIXELS = 10
_MOST_SAMPLES = 600
LEAST_STACKED = 0.015
_COMPACT = 0.72
"""The share of its hull that a mask fills."""
_SQUARE = 0.5
_BLOCK_HEIGHT = 0.4
"""Of its `side`."""
_UPRIGHT = 0.5
_LEAST_UPRIGHT = 0.2
# CIELAB units, in which lightness counts by half, since it changes from face to face.
_COLOR_WEIGHTS = (0.5, 1, 1)


class Piece:
    """What a mask shows, away from its edge."""

    def __init__(self, mask: Mask, window: Window, canvas: Canvas) -> None:
        self.mask = mask[window]
        self.side = float(np.sqrt(area(self.mask))) / canvas.pixels_per_metre
        self.girth = 2 * float(inset_of(self.mask).max()) / canvas.pixels_per_metre
        """The width of its widest part."""
        measured = np.isfinite(canvas.normals[window][..., 2] + canvas.relief[window])
        self.core = narrowed(self.mask, max(2, canvas.pixels(EDGE_ERROR))) & measured
        if area(self.core) < FEWEST_PIXELS:
            self.core = self.mask & measured
        rows, columns = np.nonzero(self.core)
        stride = 1 + len(rows) // _MOST_SAMPLES
        sample = rows[::stride], columns[::stride]
        self.surface = canvas.surface[window][sample]
        self.normals = canvas.normals[window][sample]
        self.points = canvas.points[window][sample].astype(float)
        self._reliefs = canvas.relief[window][sample]
        self._up = canvas.up
        self.hues = hues_of(canvas.soft_lab[window][sample])
        self._colors = canvas.soft_lab[window][sample]

    @cached_property
    def color(self) -> Floats:
        return np.asarray(np.median(self._colors, axis=0) * _COLOR_WEIGHTS)

    @cached_property
    def lowest(self) -> float:
        return float(np.percentile(self.points[:, 2], 3))

    @cached_property
    def top(self) -> float:
        return float(np.percentile(self.points[:, 2], 97))

    @cached_property
    def rise(self) -> float:
        """The height of its top above the table."""
        return float(np.percentile(self._reliefs, 97))

    @cached_property
    def stands(self) -> bool:
        """Whether it shows an upright side, and not just a top."""
        has_side = len(self.side_normals) > _LEAST_UPRIGHT * len(self.normals)
        return has_side and self.top - self.lowest > LEAST_STACKED

    @cached_property
    def side_normals(self) -> Floats:
        """Made level."""
        rise = self.normals @ self._up
        level = (self.normals - np.outer(rise, self._up))[np.abs(rise) < _UPRIGHT]
        return np.asarray(level / np.linalg.norm(level, axis=1, keepdims=True))

    @cached_property
    def squareness(self) -> complex:
        """Near 0 for round sides. For square ones it is near 1 long, at four times their yaw."""
        ahead = np.cross(self._up, [1, 0, 0])
        yaws = np.arctan2(self.side_normals @ np.cross(self._up, ahead), self.side_normals @ ahead)
        return complex(np.exp(4j * yaws).mean())

    @property
    def is_square(self) -> bool:
        return abs(self.squareness) > _SQUARE

    @property
    def is_block(self) -> bool:
        """Whether it has square sides, and is too tall for a lid. Ask only if it `stands`."""
        return self.is_square and self.top - self.lowest > _BLOCK_HEIGHT * self.side

    @cached_property
    def is_compact(self) -> bool:
        return area(self.mask) > _COMPACT * area(hull_of(self.mask))

    @cached_property
    def is_hollow(self) -> bool:
        """The normals of a hollow surface lean towards its middle."""
        return bool(dot(self.surface - self.surface.mean(axis=0), self.normals).mean() < 0)

    def nearest_to(self, pixels: Mask) -> tuple[Ints, ...]:
        indices = ndimage.distance_transform_edt(~self.core, return_distances=False, return_indices=True)
        return tuple(axis[pixels] for axis in indices)
