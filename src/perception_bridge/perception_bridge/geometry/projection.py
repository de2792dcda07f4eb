"""From points in the scene to pixels."""

from clamp_core.arrays import Floats
from clamp_core.frame import Intrinsics


def project(points: Floats, camera_pose: Floats, intrinsics: Intrinsics) -> tuple[Floats, Floats, Floats]:
    """Returns the column, the row and the depth in metres at which the camera sees each of N x 3 points."""
    optical = (points - camera_pose[:3, 3]) @ camera_pose[:3, :3]
    columns, rows = intrinsics.pixels(optical).T
    return columns, rows, optical[:, 2]
