"""A frame at the size at which things are outlined, with what depth and colour say about each pixel."""

import copy
from functools import cached_property

import cv2
import numpy as np

from clamp_core.arrays import Floats, Mask
from clamp_core.frame import Frame, Intrinsics
from perception_bridge.geometry.normals import dot, normals_of, smoothed
from perception_bridge.geometry.table import Tabletop
from perception_bridge.masks import Window, filled, opened, widened, window_around, without_specks

_WIDTH = 640
# Metres.
_NORMAL_PATCH = 0.007
_SEAM_REACH = 0.004
_JUMP = 0.008
_SURROUNDINGS = 0.12
_FAINT_RELIEF = 0.0025
_SMALLEST_MARK = 0.012
_EDGE_ERROR = 0.008
# CIELAB units.
_MARK_CONTRAST = 22
_FAINT_CONTRAST = 14
_CREASE = np.radians(30)


class Canvas:
    def __init__(self, frame: Frame, tabletop: Tabletop) -> None:
        self.stride = max(1, round(frame.depth.shape[1] / _WIDTH))
        self._full_shape = frame.depth.shape
        cells = np.s_[:: self.stride, :: self.stride]
        lens = frame.intrinsics
        self.lens = Intrinsics(*(value / self.stride for value in (lens.fx, lens.fy, lens.cx, lens.cy)))
        self.known_pose = frame.camera_pose
        self.up = tabletop.camera_pose[2, :3]
        """In the optical frame."""
        self.camera = tabletop.camera_pose[:3, 3]
        self.color = frame.color[cells]
        self.depth = frame.depth[cells]
        self.shape = self.depth.shape
        self.points = tabletop.points[cells]
        self.relief = tabletop.relief[cells]
        self.raised = tabletop.raised[cells]
        self.bare = tabletop.bare[cells]
        self.beyond = tabletop.beyond[cells]
        self.robot = tabletop.robot.mask[cells]
        nearest_things = self.raised if self.raised.any() else np.isfinite(self.depth)
        self.pixels_per_metre = self.lens.fx / float(np.median(self.depth[nearest_things]))

    def pixels(self, metres: float) -> int:
        """Returns about how many pixels that length covers among the things. It is at least 1."""
        return max(1, round(metres * self.pixels_per_metre))

    def narrowed_to(self, region: Mask, known: Mask) -> "Canvas":
        """Returns the canvas with only that region as foreground, and the `known` things ruled out."""
        plausible = self.plausible & ~known
        canvas = copy.copy(self)
        canvas.foreground = region
        canvas.plausible = plausible
        return canvas

    def window_around(self, mask: Mask, metres: float) -> Window:
        rows, columns = window_around(mask, self.pixels(metres))
        height, width = self.shape
        return slice(rows.start, min(rows.stop, height)), slice(columns.start, min(columns.stop, width))

    def full_size(self, mask: Mask) -> Mask:
        if self.stride == 1:
            return mask
        fine = cv2.resize(mask.astype(np.uint8) * 255, None, fx=self.stride, fy=self.stride)
        return np.asarray(fine[: self._full_shape[0], : self._full_shape[1]] > 127)

    @cached_property
    def lab(self) -> Floats:
        return np.asarray(cv2.cvtColor(self.color.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))

    @cached_property
    def soft_lab(self) -> Floats:
        """Without fine print."""
        return smoothed(self.lab, self.pixels(_NORMAL_PATCH) | 1)

    @cached_property
    def surface(self) -> Floats:
        """An image of points in the optical frame, with less noise and no small holes."""
        return self.lens.points(smoothed(self.depth, self.pixels(_NORMAL_PATCH) | 1))

    @cached_property
    def normals(self) -> Floats:
        return normals_of(self.surface)

    @cached_property
    def seams(self) -> Mask:
        """Pixels where one thing may end and another begin: at a jump in depth, or in a concave crease."""
        return self._seams_within(max(2, self.pixels(_SEAM_REACH)))

    @cached_property
    def folds(self) -> Mask:
        """As `seams`, but wider, and with the creases that a camera has rounded off."""
        return self._seams_within(max(3, self.pixels(2 * _SEAM_REACH)))

    @cached_property
    def contrast(self) -> Floats:
        """How far each pixel's colour is from that of the bare table around it, in CIELAB units."""
        table = smoothed(np.where(self.bare[..., None], self.lab, np.nan), self.pixels(_SURROUNDINGS), 0.02)
        return np.asarray(np.linalg.norm(self.lab - table, axis=-1))

    @cached_property
    def foreground(self) -> Mask:
        """Pixels that probably show a thing: the raised ones, and the marks of thin or dark things."""
        return without_specks(self.raised | self._marks(), self.pixels(_SMALLEST_MARK) ** 2)

    @cached_property
    def open_table(self) -> Mask:
        """The bare table, away from all that stands on it."""
        return np.asarray(self.bare & ~widened(self.foreground, self.pixels(_EDGE_ERROR / 2)))

    @cached_property
    def plausible(self) -> Mask:
        """Pixels that may show a thing. Depth misses what is thin or shiny, and is a little off at edges."""
        stands_out = self.bare & (self.contrast > _FAINT_CONTRAST)
        near = filled(widened(self.foreground, self.pixels(_EDGE_ERROR)))
        return np.asarray((near | stands_out | np.isnan(self.depth)) & ~self.robot)

    def _seams_within(self, reach: int) -> Mask:
        seams = np.zeros(self.shape, bool)
        for axis in (0, 1):
            step = np.roll(self.surface, -reach, axis) - np.roll(self.surface, reach, axis)
            turn = np.roll(self.normals, reach, axis) - np.roll(self.normals, -reach, axis)
            seams |= dot(turn, step) > _CREASE * np.sqrt(dot(step, step))
            seams |= np.abs(step[..., 2]) > _JUMP + 2 * np.hypot(step[..., 0], step[..., 1])
        return seams

    def _marks(self) -> Mask:
        """A stain or a shadow has a colour of its own too, but it neither rises nor swallows the light."""
        is_hole = np.isnan(self.depth) & ~self.robot
        table = smoothed(np.where(self.bare, self.relief, np.nan), self.pixels(_SURROUNDINGS), 0.02)
        rises = self.bare & (self.relief - table > _FAINT_RELIEF)
        marks = opened((rises | is_hole) & (self.contrast > _MARK_CONTRAST), 2)
        # A hole at the table's edge shows the room.
        return np.asarray(marks & filled(self.bare | self.raised))
