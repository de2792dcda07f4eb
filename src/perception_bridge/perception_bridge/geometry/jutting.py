"""Finds the handle of a mug, a pan or a hammer: a narrow part that juts out of the body, seen from above."""

import cv2
import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Handle
from perception_bridge.geometry.lift import Shape
from perception_bridge.masks import area, distance_to, filled, hull_of, narrowed, pieces_of, widened

# Metres.
_CELL = 0.003
_WIDEST_HANDLE = 0.036
_LEAST_REACH = 0.014
_LEAST_REACH_OF_SOLID = 0.05
_FEWEST_POINTS = 12
_PADDING = 8
"""Cells."""


def handle_of(shape: Shape) -> Handle | None:
    places = shape.points[:, :2]
    cells = tuple(((places - places.min(axis=0)) / _CELL).astype(int).T + _PADDING)
    seen = np.zeros([axis.max() + _PADDING + 1 for axis in cells], bool)
    seen[cells] = True
    footprint = filled(narrowed(widened(seen, 2), 2))
    if shape.kind == "container" and shape.opening:
        # The near wall hides the floor.
        x, y = (np.array(shape.opening.center) - places.min(axis=0)) / _CELL + _PADDING
        rows, columns = np.indices(seen.shape)
        footprint |= np.hypot(rows - x, columns - y) < shape.opening.radius / _CELL

    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(_WIDEST_HANDLE / _CELL) | 1,) * 2)
    body = hull_of(cv2.morphologyEx(footprint.astype(np.uint8), cv2.MORPH_OPEN, disc).view(bool))
    if area(body) < area(footprint) / 3 or not body[cells].any():
        return None
    reach = distance_to(body) * _CELL
    for part in pieces_of(footprint & (reach > _LEAST_REACH / 2), 1):
        points = shape.points[part[cells]]
        if len(points) >= _FEWEST_POINTS and _is_handle(shape, points, float(reach[part].max())):
            return _across(points, places[body[cells]])
    return None


def _is_handle(shape: Shape, points: Floats, reach: float) -> bool:
    """A solid thing shows its sides as narrow strips, so its handle must be long and lie level."""
    if shape.kind == "container":
        return reach > _LEAST_REACH
    return bool(reach > _LEAST_REACH_OF_SOLID and np.ptp(points[:, 2]) < _WIDEST_HANDLE)


def _across(handle: Floats, body: Floats) -> Handle | None:
    """The fingers close across the direction in which it juts."""
    middle = np.median(handle, axis=0)
    x, y = middle[:2] - (body.min(axis=0) + body.max(axis=0)) / 2
    yaw = float(np.arctan2(y, x) + np.pi / 2)
    # A strip that runs along the body is none.
    if np.ptp(handle[:, :2] @ [np.cos(yaw), np.sin(yaw)]) > _WIDEST_HANDLE:
        return None
    return Handle(ToolPose(vector3(middle), yaw))
