"""Removes a lens's distortion, so that the rest of perception can take the camera for a pinhole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from clamp_core.arrays import Floats, Pixels
from clamp_core.errors import CameraError
from clamp_core.frame import Intrinsics

# The RealSense SDK projects with its three Brown-Conrady models as OpenCV does, "inverse" included.
_POLYNOMIAL_MODELS = (
    "plumb_bob",
    "rational_polynomial",
    "brown_conrady",
    "modified_brown_conrady",
    "inverse_brown_conrady",
)
_FISHEYE_MODELS = ("equidistant", "fisheye", "kannala_brandt4")
_POLYNOMIAL_COUNTS = (4, 5, 8, 12, 14)
_FISHEYE_COUNT = 4
# From the widest view to the narrowest, as factors of the focal length.
_ZOOMS = np.geomspace(0.5, 2, 281)
_PROBES = 33


@dataclass(frozen=True)
class Lens:
    width: int
    height: int
    intrinsics: Intrinsics
    distortion: tuple[float, ...] = ()
    """In OpenCV's order. Empty for a pinhole."""
    fisheye: bool = False


def checked_lens(
    name: str, size: tuple[int, int], intrinsics: Intrinsics, model: str, distortion: Sequence[float]
) -> Lens:
    """`name` is the file or topic that gave these. With no `model`, OpenCV's usual one is meant."""
    width, height = size
    k = intrinsics
    if not (1 < k.fx < np.inf and 1 < k.fy < np.inf and 0 < k.cx < width and 0 < k.cy < height):
        raise CameraError(
            f"{name} holds no usable calibration: its matrix must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], "
            "in pixels. Calibrate the camera."
        )
    # The SDK prints a model as "distortion.brown_conrady" or as "Brown Conrady".
    model = model.rpartition(".")[2].strip().lower().replace(" ", "_")
    values = tuple(map(float, distortion))
    if model in _FISHEYE_MODELS:
        # Such a lens bends lines even if all four are zero. The SDK adds a fifth that it does not use.
        if len(values) < _FISHEYE_COUNT or any(values[_FISHEYE_COUNT:]):
            raise _wrong_count(name, model, "4", len(values))
        lens = Lens(width, height, k, values[:_FISHEYE_COUNT], fisheye=True)
    elif model == "none" or not any(values):
        return Lens(width, height, k)
    elif model and model not in _POLYNOMIAL_MODELS:
        raise CameraError(
            f"{name} has the distortion model '{model}', which cannot be corrected. "
            "Calibrate the camera as plumb_bob, rational_polynomial or equidistant."
        )
    elif len(values) not in _POLYNOMIAL_COUNTS:
        raise _wrong_count(name, model or "plumb_bob", "4, 5, 8, 12 or 14", len(values))
    else:
        lens = Lens(width, height, k, values)
    if _widest_view(lens) is None:
        raise CameraError(
            f"The distortion coefficients of {name} fold the image over, or leave little of it. "
            "Check their order, or calibrate the camera again."
        )
    return lens


def pinhole_of(lens: Lens) -> Intrinsics:
    """The camera that corrected images are from. Its view has no blank border."""
    if not lens.distortion:
        return lens.intrinsics
    view = _widest_view(lens)
    assert view, "checked_lens refuses a lens that has none"
    return view


def undistort_color(pixels: Pixels, lens: Lens, pinhole: Intrinsics) -> Pixels:
    if not lens.distortion and pinhole == lens.intrinsics:
        return pixels
    import cv2

    columns, rows = _pixel_map(lens, pinhole)
    return np.asarray(cv2.remap(pixels, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def undistort_depth(depth: Floats, lens: Lens, pinhole: Intrinsics) -> Floats:
    """Takes the nearest pixel: a blend across an edge would be a surface where there is none."""
    if not lens.distortion and pinhole == lens.intrinsics:
        return depth
    import cv2

    columns, rows = _pixel_map(lens, pinhole)
    return np.asarray(cv2.remap(depth, columns, rows, cv2.INTER_NEAREST, borderValue=np.nan))


def _wrong_count(name: str, model: str, wanted: str, given: int) -> CameraError:
    return CameraError(
        f"{name} has {given} distortion coefficients, and the model {model} takes {wanted}. Correct them."
    )


@lru_cache(maxsize=8)
def _widest_view(lens: Lens) -> Intrinsics | None:
    """Searched for, since a calibration's polynomial often turns back just outside the image."""
    for zoom in _ZOOMS.tolist():
        view = replace(lens.intrinsics, fx=zoom * lens.intrinsics.fx, fy=zoom * lens.intrinsics.fy)
        columns, rows = _probe(lens, view)
        inside = (columns > -0.5) & (columns < lens.width - 0.5) & (rows > -0.5) & (rows < lens.height - 0.5)
        in_order = (np.diff(columns, axis=1) > 0).all() and (np.diff(rows, axis=0) > 0).all()
        if inside.all() and in_order:
            return view
    return None


def _probe(lens: Lens, view: Intrinsics) -> tuple[Floats, Floats]:
    """The pixel map on a coarse grid that reaches the view's corners."""
    across, down = (_PROBES - 1) / max(lens.width - 1, 1), (_PROBES - 1) / max(lens.height - 1, 1)
    coarse = Intrinsics(view.fx * across, view.fy * down, view.cx * across, view.cy * down)
    return _source_pixels(lens, coarse, (_PROBES, _PROBES))


@lru_cache(maxsize=4)
def _pixel_map(lens: Lens, view: Intrinsics) -> tuple[Floats, Floats]:
    return _source_pixels(lens, view, (lens.width, lens.height))


def _source_pixels(lens: Lens, view: Intrinsics, size: tuple[int, int]) -> tuple[Floats, Floats]:
    """For each pixel of the view, the column and the row at which the lens shows it."""
    import cv2

    make_map = cv2.fisheye.initUndistortRectifyMap if lens.fisheye else cv2.initUndistortRectifyMap
    distortion = np.array(lens.distortion or (0.0,) * 4)
    columns, rows = make_map(
        _matrix(lens.intrinsics), distortion, np.eye(3), _matrix(view), size, cv2.CV_32FC1
    )
    return columns, rows


def _matrix(k: Intrinsics) -> Floats:
    return np.array([[k.fx, 0, k.cx], [0, k.fy, k.cy], [0, 0, 1]], float)
