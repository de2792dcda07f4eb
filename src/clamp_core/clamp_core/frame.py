"""One RGB-D picture with its calibration."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clamp_core.arrays import Floats, Pixels

BASE_FRAME = "link_base"
TABLE_FRAME = "table"
"""What positions are in if the camera's pose is unknown. Its origin is on the table, under the camera."""

_NEAREST = 1e-6


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def rays(self, shape: tuple[int, ...]) -> Floats:
        """Height x width x 3: the point that each pixel of an image of that shape shows at a depth of 1."""
        return self.points(np.ones(shape, np.float32))

    def points(self, depth: Floats) -> Floats:
        """Height x width x 3: the point that each pixel of a depth image shows, in the optical frame."""
        height, width = depth.shape
        right = (np.arange(width, dtype=np.float32) - self.cx) / self.fx
        down = (np.arange(height, dtype=np.float32)[:, None] - self.cy) / self.fy
        return np.stack([right * depth, down * depth, depth], axis=-1)

    def pixels(self, points: Floats) -> Floats:
        """N x 2: the column and the row of each of N x 3 points. One behind the camera lands far outside."""
        ahead = np.maximum(points[:, 2:], _NEAREST)
        return np.asarray(points[:, :2] / ahead * (self.fx, self.fy) + (self.cx, self.cy))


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

    def depth_in_millimetres(self) -> NDArray[np.uint16]:
        """The depth as cameras store it: 16 bits, little-endian, and zero where nothing was measured."""
        millimetres = np.nan_to_num(self.depth * 1000).round()
        return np.asarray(millimetres.clip(0, np.iinfo(np.uint16).max), dtype="<u2")

    def points(self) -> Floats:
        """Height x width x 3 points in the optical frame, in metres; NaN where there is no depth."""
        return self.intrinsics.points(self.depth)
