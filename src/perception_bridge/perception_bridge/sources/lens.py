"""A camera's lens, as its calibration describes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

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


@dataclass(frozen=True)
class Lens:
    name: str = field(compare=False)
    """The file or topic that describes it, for errors."""
    width: int
    height: int
    intrinsics: Intrinsics
    distortion: tuple[float, ...] = ()
    """In OpenCV's order. Empty for a pinhole."""
    fisheye: bool = False


def checked_lens(
    name: str, size: tuple[int, int], intrinsics: Intrinsics, model: str, distortion: Sequence[float]
) -> Lens:
    """Returns the lens for images of that width and height. Raises `CameraError` if it cannot be used.

    `name` is the file or topic that gave these values. With no `model`, OpenCV's usual one is meant.
    """
    width, height = size
    has_focus = 1 < intrinsics.fx < np.inf and 1 < intrinsics.fy < np.inf
    has_center = 0 < intrinsics.cx < width and 0 < intrinsics.cy < height
    if not (has_focus and has_center):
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
        return Lens(name, width, height, intrinsics, values[:_FISHEYE_COUNT], fisheye=True)
    if model == "none" or not any(values):
        return Lens(name, width, height, intrinsics)
    if model and model not in _POLYNOMIAL_MODELS:
        raise CameraError(
            f"{name} has the distortion model '{model}', which cannot be corrected. "
            "Calibrate the camera as plumb_bob, rational_polynomial or equidistant."
        )
    if len(values) not in _POLYNOMIAL_COUNTS:
        raise _wrong_count(name, model or "plumb_bob", "4, 5, 8, 12 or 14", len(values))
    return Lens(name, width, height, intrinsics, values)


def _wrong_count(name: str, model: str, wanted: str, given: int) -> CameraError:
    return CameraError(
        f"{name} has {given} distortion coefficients, and the model {model} takes {wanted}. Correct them."
    )
