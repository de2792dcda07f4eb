"""Names for the array types in signatures."""

import numpy as np
from numpy.typing import NDArray

# Quoted, since NumPy 1.21, which Humble has, cannot subscript these.
Floats = NDArray["np.floating[Any]"]
Ints = NDArray["np.integer[Any]"]
Mask = NDArray[np.bool_]
Pixels = NDArray[np.uint8]
Vector3 = tuple[float, float, float]


def vector3(values: Floats) -> Vector3:
    return float(values[0]), float(values[1]), float(values[2])
