"""From a depth image's values to metres."""

import math
import re

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import CameraError

MILLIMETRE = 0.001
HOW_TO_STATE = (
    "Give the unit, such as 1mm or 0.1mm, with --depth-unit, as depth_unit in a frame's camera file, "
    "or as the node's depth_unit."
)

_METRES_IN = {"": 1.0, "m": 1.0, "cm": 0.01, "mm": MILLIMETRE, "um": 1e-6}
_NEAREST = 0.05
_FARTHEST = 3.0
_FARTHEST_IF_STATED = 5.0
# Walls and floors far behind the table may fill most of the image.
_NEAR_PERCENTILE = 25


def parse_depth_unit(text: str) -> float:
    """Returns the metres in one unit, from `0.0001`, `0.1mm` or `mm`. Raises `ValueError` otherwise."""
    number, suffix = re.split(r"(?=[a-z]*$)", text.strip().lower(), maxsplit=1)
    try:
        unit = float(number or "1") * _METRES_IN[suffix]
    except (ValueError, KeyError):
        unit = math.nan
    if not (text.strip() and 0 < unit <= 1):
        raise ValueError(f"'{text}' is no depth unit; give the length of one, such as 1mm, 0.1mm or 0.00025")
    return unit


def to_metres(values: Floats, name: str, stated: float | None, usual: float = MILLIMETRE) -> Floats:
    """Returns depth in metres, with NaN where there is none. Raises `CameraError` if it shows no tabletop.

    The unit, in metres, is `usual` unless one is `stated`. `name` is the file or topic, for errors.
    """
    unit = stated or usual
    # Dividing keeps whole millimetres as exact as they can be.
    metres = values.astype(np.float32) / np.float32(1 / unit)
    measured = np.isfinite(metres) & (metres > 0)
    if not measured.any():
        raise CameraError(f"{name} holds no depth at all. Check that the camera is not covered.")
    near, typical = np.percentile(metres[measured], [_NEAR_PERCENTILE, 50])
    farthest = _FARTHEST_IF_STATED if stated else _FARTHEST
    if typical < _NEAREST or near > farthest:
        read_as = "in millimetres" if unit == MILLIMETRE else f"in units of {unit:g} m"
        raise CameraError(
            f"Read {read_as}, {name} puts the scene {typical:.3g} m away, which is no tabletop. "
            f"{HOW_TO_STATE}"
        )
    return np.where(measured, metres, np.nan)
