"""Decides which planes things stand on, and which are walls. All is in the optical frame, in metres."""

from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.frame import Frame, Intrinsics
from perception_bridge.geometry.enclosure import find_enclosure
from perception_bridge.geometry.normals import normals_of, smoothed
from perception_bridge.geometry.planes import LIKELY_UP, Plane, large_planes
from perception_bridge.geometry.table_checks import no_table, not_level

_MAX_TILT = np.radians(12)
# A pose that is wrong by this much puts things 7 cm off at arm's length.
_MAX_POSE_TILT = np.radians(5)
# Of all points. A smaller plane may be a wall of a bin, or the floor between two such walls.
_LEAST_TABLE = 0.04
_WIDER_THAN_A_LOAD = 0.45
_WIDEST_GAP = 0.04
_LEAST_BETWEEN_BOARDS = 0.1
# A shorter wall counts if it runs along this share of the table's edge.
_ALONG_EDGE = 0.8
_AT_EDGE = 0.05
_BEHIND = 0.02
_MOST_SEEN_THROUGH = 0.25
"""For each point on a wall."""


class Ground(NamedTuple):
    table: Plane
    """What the camera is aimed at: a table, a board, the floor of a bin or that of the room."""
    boards: list[Plane]
    """Other wide and level planes, above it or below."""
    walls: list[Plane]
    hidden_floor: Floats | None = None
    """If the table is the floor of a full bin, and so is only assumed: N x 3 points that span it."""
    is_enclosed: bool = False
    """The table is the floor of a bin or of a compartment."""


def find_ground(optical: Floats, stride: int, frame: Frame) -> Ground:
    """Samples the frame's image of points. Raises `RefusalError` if nothing could stand in this view."""
    points, normals = _sampled(optical, stride, frame)
    planes = large_planes(points, normals)
    large = [plane for plane in planes if len(plane.inliers) >= _LEAST_TABLE * len(points)]
    if not large:
        raise no_table(frame)
    up = None if frame.camera_pose is None else frame.camera_pose[2, :3]
    table = _likeliest_table(large) if up is None else _level_table(large, up)

    enclosure = find_enclosure(planes, points, up)
    if enclosure and not (table and enclosure.has_floor(table)):
        floors = [plane for plane in planes if enclosure.has_floor(plane)]
        table = max(floors, key=_prominence) if floors else enclosure.assumed_floor()
        return Ground(table, [], enclosure.walls, None if floors else table.inliers, is_enclosed=True)
    if table is None:
        assert up is not None
        raise not_level(frame, _likeliest_table(large), up)
    boards = [plane for plane in large if _is_board(plane, table)]
    walls = [plane for plane in planes if _is_wall(plane, table) and _is_solid(plane, table, points)]
    # Two boxes on a table may face each other too, but the table goes on behind them.
    if enclosure and all(_is_at_edge(wall, table) for wall in enclosure.walls[:2]):
        return Ground(table, boards, walls + enclosure.walls, is_enclosed=True)
    return Ground(table, boards, walls)


def _sampled(optical: Floats, stride: int, frame: Frame) -> tuple[Floats, Floats]:
    """Returns N x 3 points, and their normals."""
    coarse = np.s_[::stride, ::stride]
    lens = frame.intrinsics
    coarse_lens = Intrinsics(lens.fx / stride, lens.fy / stride, lens.cx / stride, lens.cy / stride)
    # An odd side keeps the mean centred.
    normals = normals_of(coarse_lens.points(smoothed(optical[..., 2], 2 * stride + 1)[coarse]))
    known = np.isfinite(normals[..., 2] + optical[coarse][..., 2])
    return optical[coarse][known].astype(float), normals[known].astype(float)


def _level_table(planes: list[Plane], up: Floats) -> Plane | None:
    level = [plane for plane in planes if plane.normal @ up > np.cos(_MAX_POSE_TILT)]
    return max(level, key=_prominence, default=None)


def _likeliest_table(planes: list[Plane]) -> Plane:
    """Judges by the image alone, without the camera's pose."""
    most_inliers = max(len(plane.inliers) for plane in planes)
    normals = [plane.normal for plane in planes if len(plane.inliers) > most_inliers / 5]
    up = max(normals, key=lambda normal: float(normal @ LIKELY_UP))
    level = [plane for plane in planes if plane.normal @ up > np.cos(_MAX_TILT)]
    return max(level, key=_prominence)


def _prominence(plane: Plane) -> float:
    """A floor is as level as a table, but the camera is aimed at the table, and is nearer to it."""
    off_axis = plane.inliers[:, :2] / plane.inliers[:, 2:]
    centrality = np.exp(-8 * (off_axis**2).sum(axis=1))
    return float(centrality.sum()) / plane.offset


def _is_board(plane: Plane, table: Plane) -> bool:
    is_level = plane.normal @ table.normal > np.cos(_MAX_POSE_TILT)
    if not is_level or abs(np.median(table.height(plane.inliers))) < _LEAST_BETWEEN_BOARDS:
        return False
    _, directions = np.linalg.eigh(np.cov(plane.inliers.T))
    return _unbroken_length(plane.inliers @ directions[:, -1]) > _WIDER_THAN_A_LOAD


def _is_wall(plane: Plane, table: Plane) -> bool:
    """A wall is upright. It is wider than anything that an arm would move, or it closes off the table."""
    if abs(plane.normal @ table.normal) > np.sin(2 * _MAX_TILT):
        return False
    # The table's own front is upright and wide too, but the table is behind it.
    if np.median(plane.height(table.inliers)) < 0:
        return False
    # The drawers under a desk close nothing off.
    if np.percentile(table.height(plane.inliers), 98) < 0:
        return False
    along = np.cross(plane.normal, table.normal)
    length = _unbroken_length(plane.inliers @ along)
    if length > _WIDER_THAN_A_LOAD:
        return True
    left, right = np.percentile(table.inliers @ along, [2, 98])
    return _is_at_edge(plane, table) and bool(length > _ALONG_EDGE * (right - left))


def _is_solid(wall: Plane, table: Plane, points: Floats) -> bool:
    """The backs of things in a row may lie in one plane too, but the camera sees between them."""
    behind = points[wall.height(points) < -_BEHIND]
    crossings = behind * (-wall.offset / (behind @ wall.normal))[:, None]
    axes = np.array([np.cross(wall.normal, table.normal), table.normal]).T
    low, high = np.percentile(wall.inliers @ axes, [10, 90], axis=0)
    is_through = ((crossings @ axes > low) & (crossings @ axes < high)).all(axis=1)
    return bool(is_through.sum() < _MOST_SEEN_THROUGH * len(wall.inliers))


def _is_at_edge(wall: Plane, table: Plane) -> bool:
    return bool(abs(np.percentile(wall.height(table.inliers), 2)) < _AT_EDGE)


def _unbroken_length(positions: Floats) -> float:
    """A row of boxes also lies in one plane, but with gaps."""
    ordered = np.sort(positions)
    stretches = np.split(ordered, np.flatnonzero(np.diff(ordered) > _WIDEST_GAP) + 1)
    return float(max(np.ptp(stretch) for stretch in stretches))
