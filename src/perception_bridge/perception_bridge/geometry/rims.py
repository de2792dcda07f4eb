"""The round rim of a bowl, which may be tilted and partly hidden. Points are N x 3, in metres."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from clamp_core.arrays import Floats, inverted, transformed
from perception_bridge.geometry.openings import circle_through

_FEWEST_POINTS = 40
_LIP = 0.005
_LEAST_RADIUS = 0.025
_STEEPEST = np.radians(25)


class Rim(NamedTuple):
    to_own: Floats
    """4x4. It takes points to a frame at the middle of the mouth, in which the rim is level."""
    radius: float

    @property
    def tilt(self) -> float:
        return float(np.arccos(min(1, self.to_own[2, 2])))

    def all_round(self, points: Floats, count: int) -> Floats:
        """Turns points of the wall about its axis, to as many places spread evenly around it."""
        x, y, z = transformed(points[:count], self.to_own).T
        angles = np.linspace(0, 2 * np.pi, len(z), endpoint=False)
        radii = np.minimum(np.hypot(x, y), self.radius)
        return transformed(
            np.column_stack([radii * np.cos(angles), radii * np.sin(angles), z]), inverted(self.to_own)
        )


def round_rim(points: Floats) -> Rim | None:
    turn = _levelling(points) if len(points) >= _FEWEST_POINTS else None
    if turn is None:
        return None
    points = points @ turn.T
    top = float(np.percentile(points[:, 2], 99))
    circle = circle_through(points[points[:, 2] > top - _LIP])
    if circle is None or circle.radius < _LEAST_RADIUS:
        return None
    to_own = np.eye(4)
    to_own[:3] = np.column_stack([turn, [-circle.x, -circle.y, -top]])
    return Rim(to_own, circle.radius)


def _levelling(points: Floats) -> Floats | None:
    """Returns the rotation that makes a vessel's rim level. A sheet of paper would lie on the rim."""
    hull = ConvexHull(points, qhull_options="QJ")
    first, second, third = points[hull.simplices].transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    normals = hull.equations[:, :3]
    is_up = normals[:, 2] > np.cos(_STEEPEST)
    if not areas[is_up].sum() > _LIP**2:
        return None
    up = areas[is_up] @ normals[is_up]
    # The quaternion of the shortest turn from there to the vertical.
    x, y, z = up / np.linalg.norm(up)
    return np.asarray(Rotation.from_quat([y, -x, 0, 1 + z]).as_matrix())
