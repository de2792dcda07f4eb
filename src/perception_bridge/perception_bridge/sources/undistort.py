"""Removes a lens's distortion, so that the rest of perception can take the camera for a pinhole."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from clamp_core.arrays import Floats, Pixels
from clamp_core.errors import CameraError
from clamp_core.frame import Intrinsics
from perception_bridge.sources.lens import Lens

# From the widest view to the narrowest, as factors of the focal length.
_ZOOMS = np.geomspace(0.5, 2, 281)
_PROBES = 33
_LENSES_KEPT = 4


class Undistorter:
    """Corrects one source's images. It keeps what it works out for a lens, which the next frame shares.

    Each method raises `CameraError` for a lens whose coefficients cannot be right.
    """

    def __init__(self) -> None:
        self._widest_view = lru_cache(_LENSES_KEPT)(_widest_view)
        self._pixel_map = lru_cache(_LENSES_KEPT)(_source_pixels)

    def pinhole_of(self, lens: Lens) -> Intrinsics:
        """Returns the pinhole camera with the widest view that leaves no blank border."""
        if not lens.distortion:
            return lens.intrinsics
        view = self._widest_view(lens)
        if view is None:
            raise CameraError(
                f"The distortion coefficients of {lens.name} fold the image over, or leave little of it. "
                "Check their order, or calibrate the camera again."
            )
        return view

    def color(self, pixels: Pixels, lens: Lens) -> Pixels:
        """Returns the image as `pinhole_of(lens)` would have taken it."""
        if not lens.distortion:
            return pixels
        import cv2

        columns, rows = self._pixel_map(lens, self.pinhole_of(lens), (lens.width, lens.height))
        return np.asarray(cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))

    def depth(self, depth: Floats, lens: Lens, pinhole: Intrinsics | None = None) -> Floats:
        """Returns the depth image as `pinhole`, or else `pinhole_of(lens)`, would have taken it.

        It takes the nearest pixel, since a blend across an edge would be a surface where there is none.
        """
        own_pinhole = self.pinhole_of(lens)
        pinhole = pinhole or own_pinhole
        if not lens.distortion and pinhole == own_pinhole:
            return depth
        import cv2

        columns, rows = self._pixel_map(lens, pinhole, (lens.width, lens.height))
        return np.asarray(cv2.remap(depth, columns, rows, cv2.INTER_NEAREST, borderValue=np.nan))


def _widest_view(lens: Lens) -> Intrinsics | None:
    """It is searched for, since a calibration's polynomial often turns back just outside the image."""
    for zoom in _ZOOMS.tolist():
        view = replace(lens.intrinsics, fx=zoom * lens.intrinsics.fx, fy=zoom * lens.intrinsics.fy)
        columns, rows = _probe(lens, view)
        inside = (columns > -0.5) & (columns < lens.width - 0.5) & (rows > -0.5) & (rows < lens.height - 0.5)
        in_order = (np.diff(columns, axis=1) > 0).all() and (np.diff(rows, axis=0) > 0).all()
        if inside.all() and in_order:
            return view
    return None


def _probe(lens: Lens, view: Intrinsics) -> tuple[Floats, Floats]:
    """Returns the pixel map on a coarse grid that reaches the view's corners."""
    across = (_PROBES - 1) / max(lens.width - 1, 1)
    down = (_PROBES - 1) / max(lens.height - 1, 1)
    coarse = Intrinsics(view.fx * across, view.fy * down, view.cx * across, view.cy * down)
    return _source_pixels(lens, coarse, (_PROBES, _PROBES))


def _source_pixels(lens: Lens, view: Intrinsics, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """Returns, for each pixel of the view, the column and the row at which the lens shows it."""
    import cv2

    make_map = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
    distortion = np.array(lens.distortion or (0.0,) * 4)
    columns, rows = make_map(
        _matrix(lens.intrinsics), distortion, np.eye(3), _matrix(view), size, cv2.CV_32FC1
    )
    return columns, rows


def _matrix(k: Intrinsics) -> Floats:
    return np.array([[k.fx, 0, k.cx], [0, k.fy, k.cy], [0, 0, 1]], float)
