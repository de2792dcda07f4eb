"""A coarse depth image with its pose: what is seen, and which space is seen to be empty."""

from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats, Mask, inverted, transformed
from clamp_core.frame import Intrinsics

SCENE_WIDTH = 320
"""About how many pixels across a scene's view is."""
PEEK_WIDTH = 160
PEEK_MAX_AGE = 0.5
"""Seconds after which a frame is too old to be given as a peek."""


@dataclass(frozen=True, eq=False)
class DepthView:
    depth: Floats
    """Metres along the optical axis; NaN where nothing was measured. The robot is in it."""
    intrinsics: Intrinsics
    camera_pose: Floats
    """4x4, from the optical frame to the scene's."""

    @staticmethod
    def coarse(depth: Floats, lens: Intrinsics, camera_pose: Floats, width: int) -> "DepthView":
        """Of every nth pixel of a camera's image, so that it is about `width` across."""
        stride = max(1, round(depth.shape[1] / width))
        intrinsics = Intrinsics(lens.fx / stride, lens.fy / stride, lens.cx / stride, lens.cy / stride)
        return DepthView(depth[::stride, ::stride].astype(np.float32), intrinsics, camera_pose)

    def points(self) -> Floats:
        """Height x width x 3, in the scene's frame; NaN where there is no depth."""
        return transformed(self.intrinsics.points(self.depth), self.camera_pose)

    def covers(self, points: Floats) -> Mask:
        """Which of N x 3 points lie within the image."""
        return self._pixels_of(points)[-1]

    def room_behind(self, points: Floats) -> Floats:
        """How far beyond each of N x 3 points the camera sees: negative if it is hidden, NaN if unknown."""
        rows, columns, ahead, covered = self._pixels_of(points)
        room = np.full(len(points), np.nan)
        room[covered] = self.depth[rows[covered].astype(int), columns[covered].astype(int)] - ahead[covered]
        return room

    def surface_before(self, points: Floats) -> Floats:
        """What the camera sees on its way to each of N x 3 points, or beyond it; NaN if that is unknown."""
        rays = points - self.camera_pose[:3, 3]
        ahead = rays @ self.camera_pose[:3, 2]
        return np.asarray(points + rays * (self.room_behind(points) / ahead)[:, None])

    def _pixels_of(self, points: Floats) -> tuple[Floats, Floats, Floats, Mask]:
        optical = transformed(points, inverted(self.camera_pose))
        ahead = optical[:, 2]
        columns, rows = np.round(self.intrinsics.pixels(optical)).T
        height, width = self.depth.shape
        covered = (ahead > 0) & (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        return rows, columns, ahead, covered
