"""Refuses a frame whose table shows that the camera's pose, its aim or the unit of its depth is wrong."""

import math

import numpy as np
from scipy import ndimage

from clamp_core.arrays import Floats, Mask
from clamp_core.cell.workspace import Workspace
from clamp_core.errors import RefusalError
from clamp_core.frame import Frame
from perception_bridge.geometry.planes import Plane
from perception_bridge.sources.depth_units import HOW_TO_STATE

# A workspace may well begin above the table.
_BELOW_WORKSPACE = 0.15
_BESIDE_WORKSPACE = 0.1
# Depth in another unit scales the distance and the things alike, so it is doubted only if both are odd.
_FAR = 1.3
_LARGE = 0.18
_NEAR = 0.15
_SMALL = 0.015
_SMALLEST_SHARE = 1 / 5000
# Of the pixels that have depth.
_LEAST_EXPLAINED = 0.2
_MOST_UNEXPLAINED = 0.01
"""Square metres."""


def no_table(frame: Frame) -> RefusalError:
    """Returns the error for a frame that shows no large plane."""
    distance = float(np.nanmedian(frame.depth)) if np.isfinite(frame.depth).any() else 0.0
    message = "No table was found in the depth image. Point the camera at it."
    if frame.depth_unit_assumed and distance > _FAR:
        message += f" Read in millimetres, the scene is {distance:.2f} m away. {HOW_TO_STATE}"
    return RefusalError(message)


def not_level(frame: Frame, table: Plane, up: Floats) -> RefusalError:
    """Returns the error for a tilted table. `up` is the base frame's z axis in the optical frame."""
    tilt = math.degrees(math.acos(np.clip(table.normal @ up, -1, 1)))
    return RefusalError(
        f"A table is seen, but it is not level under the camera's pose from {frame.pose_origin}: "
        f"it is tilted by {tilt:.0f} degrees in '{frame.base_frame}'. Check that the quaternion is in the "
        "order x, y, z, w, and is for the frame that it names. If the camera has moved, calibrate it again."
    )


def check_place(frame: Frame, table_points: Floats, workspace: Workspace) -> None:
    """Raises `RefusalError` if the table is outside the workspace, where it would seem to be empty.

    `table_points` are N x 3, in the base frame.
    """
    low = np.subtract(workspace.low, (_BESIDE_WORKSPACE, _BESIDE_WORKSPACE, _BELOW_WORKSPACE))
    high = np.add(workspace.high, (_BESIDE_WORKSPACE, _BESIDE_WORKSPACE, 0))
    within = (table_points >= low) & (table_points <= high)
    if within.all(axis=1).any():
        return
    x, y, z = np.median(table_points, axis=0)
    message = (
        f"A table is seen, but the camera's pose from {frame.pose_origin} puts it at ({x:.2f}, {y:.2f}, "
        f"{z:.2f}) in '{frame.base_frame}', outside the workspace. Correct the pose, or set the workspace."
    )
    if frame.depth_unit_assumed:
        message += f" Or the depth is not in millimetres. {HOW_TO_STATE}"
    raise RefusalError(message)


def check_scale(table: Plane, points: Floats, raised: Mask) -> None:
    """Raises `RefusalError` if both the table's distance and the size of the things on it are implausible.

    It is for depth that was only assumed to be in millimetres, with no pose to confirm it.
    """
    distance = float(np.median(table.inliers[:, 2]))
    if _NEAR <= distance <= _FAR:
        return
    sizes = _sizes(points, raised)
    if sizes:
        size = float(np.median(sizes))
        plausible = size < _LARGE if distance > _FAR else size > _SMALL
        if plausible:
            return
        things = f"the things on it about {size:.2g} m across"
    else:
        things = "nothing on it of a size to pick up"
    raise RefusalError(
        f"The depth's unit is in doubt. Read in millimetres, it shows the table {distance:.2f} m away, and "
        f"{things}. A RealSense D405 counts in 0.1 mm, and an L515 in 0.25 mm. {HOW_TO_STATE}"
    )


def check_sense(frame: Frame, raised: Mask, bare: Mask) -> None:
    """Raises `RefusalError` if the plane that was taken for the table explains little of the view."""
    share = np.count_nonzero(raised | bare) / np.count_nonzero(np.isfinite(frame.depth))
    if share < _LEAST_EXPLAINED:
        raise RefusalError(
            f"I cannot tell what things stand on in this view: the likeliest surface and what is on it fill "
            f"only {share:.0%} of it. Aim the camera at the table, or give its pose with --calibration."
        )


def check_something_found(frame: Frame, raised: Mask) -> None:
    """For a view in which no thing was found. Raises `RefusalError` if it is plainly not empty."""
    square_metres = float((frame.depth[raised] ** 2).sum()) / frame.intrinsics.fx**2
    if square_metres > _MOST_UNEXPLAINED:
        raise RefusalError(
            f"Something covers about {1e4 * square_metres:.0f} cm² of the table, but I cannot make out any "
            "thing in it. Spread the things out, or improve the light."
        )


def _sizes(points: Floats, raised: Mask) -> list[float]:
    """Returns the longest side of each thing on the table, in metres."""
    labels, _ = ndimage.label(raised)
    sizes = []
    for number, region in enumerate(ndimage.find_objects(labels), start=1):
        own = points[region][labels[region] == number]
        if len(own) > _SMALLEST_SHARE * raised.size:
            low, high = np.percentile(own, [5, 95], axis=0)
            sizes.append(float((high - low).max()))
    return sizes
