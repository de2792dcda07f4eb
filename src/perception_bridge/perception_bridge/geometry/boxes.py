"""Finds pieces of furniture by their flat, oblong tops. Lengths are in metres."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, rotate_z, vector3
from clamp_core.cell.fixtures import Volume
from perception_bridge.geometry.outline import Outline

SPACING = 0.003
"""Of the points that are searched."""

_CELL = 0.01
_NOISE = 0.004
_NEIGHBOURS = np.ones((3, 3), bool)
_LOWEST_BODY = 0.06
_SIDES = (0.11, 0.8)
# Shares of the rectangle around a top.
_LEAST_SEEN = 0.6
_FULLER_THAN_ROUND = 0.85
_CORNER = 0.015
_DRAWER_WALL = 0.03


class Front(NamedTuple):
    """One side of a box. Its own frame is at the middle of the box's foot, with x out of that side."""

    origin: Floats
    yaw: float
    depth: float
    width: float
    height: float

    def own(self, points: Floats) -> Floats:
        return rotate_z(points - self.origin, -self.yaw)

    def placed(self, x: float, y: float, z: float) -> tuple[float, float, float]:
        return vector3(rotate_z(np.array([x, y, z]), self.yaw) + self.origin)

    def volume(self, x: tuple[float, float], width: float, z: tuple[float, float]) -> Volume:
        center = self.placed(sum(x) / 2, 0, sum(z) / 2)
        return Volume(center=center, size=(x[1] - x[0], width, z[1] - z[0]), yaw=self.yaw)

    @property
    def face(self) -> float:
        """The x of this side."""
        return self.depth / 2

    @property
    def body(self) -> Volume:
        return self.volume((-self.face, self.face), self.width, (0, self.height))

    def in_line(self, points: Floats) -> Floats:
        """Those of the points that are within its width and its height, in its own frame."""
        own = self.own(points)
        return np.asarray(own[(np.abs(own[:, 1]) < self.width / 2) & (own[:, 2] < self.height + _NOISE)])


def find_boxes(points: Floats, table_height: float) -> Iterator[list[Front]]:
    """Yields the four sides of each box among N x 3 points that stand above the table."""
    for top in _flat_tops(points, table_height):
        if fronts := _fronts_of(top, table_height):
            yield fronts


def lumps_of(points: Floats) -> list[Floats]:
    """Groups the points that hang together."""
    if not len(points):
        return []
    cells = tuple(((points - points.min(axis=0)) / _CELL).astype(int).T)
    taken = np.zeros([axis.max() + 1 for axis in cells], bool)
    taken[cells] = True
    labels, count = ndimage.label(taken, np.ones((3, 3, 3)))
    return [points[labels[cells] == number] for number in range(1, count + 1)]


def _flat_tops(points: Floats, table_height: float) -> Iterator[Floats]:
    """Yields the points of each level patch that is large enough."""
    high = points[points[:, 2] > table_height + _LOWEST_BODY]
    fewest = _LEAST_SEEN * (_SIDES[0] / SPACING) ** 2 / 2
    while len(high) > fewest:
        counts, edges = np.histogram(
            high[:, 2], np.arange(high[:, 2].min(), high[:, 2].max() + 2 * _NOISE, _NOISE)
        )
        is_level = np.abs(high[:, 2] - edges[counts.argmax()] - _NOISE / 2) < 1.5 * _NOISE
        level, high = high[is_level], high[~is_level]
        if len(level) < fewest:
            return
        cells = tuple(((level[:, :2] - level[:, :2].min(axis=0)) / _CELL).astype(int).T + 1)
        taken = np.zeros([axis.max() + 2 for axis in cells], bool)
        taken[cells] = True
        # Rims and handles are thinner than this.
        labels, count = ndimage.label(ndimage.binary_opening(taken, _NEIGHBOURS))
        for number in range(1, count + 1):
            if np.count_nonzero(labels == number) * _CELL**2 > _LEAST_SEEN * _SIDES[0] ** 2:
                yield level[ndimage.binary_dilation(labels == number, _NEIGHBOURS)[cells]]


def _fronts_of(top: Floats, table_height: float) -> list[Front]:
    """The four sides of the box with that top. None if the top is no rectangle."""
    outline = Outline(top)
    center, _, _, yaw = outline.smallest_rectangle()
    aligned = rotate_z(top - [*center, 0], -yaw)[:, :2]
    low, high = np.transpose([_ends_of(along, across) for along, across in (aligned.T, aligned.T[::-1])])
    length, width = (high - low).tolist()
    origin = np.array([*center, table_height]) + rotate_z(np.array([*(low + high) / 2, 0]), yaw)
    corners = np.array([[x, y, 0] for x in (-length / 2, length / 2) for y in (-width / 2, width / 2)])
    seen_corners = np.count_nonzero(outline.depth_of(rotate_z(corners, yaw) + origin) > -_CORNER)
    # What stands on it may hide one corner, and the image's border another.
    is_square = seen_corners >= 3 or (
        seen_corners == 2 and outline.area > _FULLER_THAN_ROUND * length * width
    )
    if not (is_square and _SIDES[0] < min(length, width) and max(length, width) < _SIDES[1]):
        return []
    height = float(np.median(top[:, 2])) - table_height
    sizes = [(length, width), (width, length)] * 2
    return [
        Front(origin, math.remainder(yaw + turns * math.pi / 2, math.tau), depth, across, height)
        for turns, (depth, across) in enumerate(sizes)
    ]


def _ends_of(along: Floats, across: Floats) -> Floats:
    """Away from the corners, since the walls of an open drawer go on from those at nearly the same height."""
    is_inner = (across > across.min() + _DRAWER_WALL) & (across < across.max() - _DRAWER_WALL)
    return np.asarray(np.percentile(along[is_inner] if is_inner.any() else along, [0.3, 99.7]))
