"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Vector3 = tuple[float, float, float]


def vector3(values: Floats) -> Vector3:
    return float(values[0]), float(values[1]), float(values[2])
