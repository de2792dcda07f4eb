"""One RGB-D picture with its calibration."""

from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats, Pixels

BASE_FRAME = "link_base"
TABLE_FRAME = "table"
"""What positions are in if the camera's pose is unknown. Its origin is on the table, under the camera."""


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True, eq=False)
class Frame:
    color: Pixels
    """Height x width x RGB."""
    depth: Floats
    """Metres along the optical axis, aligned to `color`; NaN where the camera measured nothing."""
    intrinsics: Intrinsics
    camera_pose: Floats | None = None
    """4x4 transform from the optical frame (x right, y down, z forward) to the robot's base, if known."""
    stamp: int = 0
    """When it was taken, in nanoseconds on the camera's clock."""
    optical_frame: str = "camera_color_optical_frame"
    base_frame: str = BASE_FRAME
    """The frame that `camera_pose` leads to."""
    pose_origin: str = "its calibration"
    """Where `camera_pose` came from, for errors: a file's name, or TF."""
    depth_unit_assumed: bool = False
    """Nothing said what the depth's whole numbers count, so they were taken for millimetres."""
    warnings: tuple[str, ...] = ()
    """What was odd about the input, and how it was read."""

    @property
    def scene_frame(self) -> str:
        """The name of the frame that a scene's positions are in."""
        return TABLE_FRAME if self.camera_pose is None else self.base_frame

    def points(self) -> Floats:
        """Height x width x 3 points in the optical frame."""
        rows, columns = np.indices(self.depth.shape, dtype=np.float32)
        k = self.intrinsics
        rays = np.stack([(columns - k.cx) / k.fx, (rows - k.cy) / k.fy, np.ones_like(rows)], axis=-1)
        return np.asarray(rays * self.depth[..., None])
