"""Run-length, variable-length (RVL) depth, one of the two forms of the compressedDepth transport."""

import struct

import numpy as np
from numpy.typing import NDArray

_SIZE = struct.Struct("<II")


def decode_rvl(data: bytes, max_pixels: int) -> NDArray[np.uint16]:
    """The stream repeats: a count of zeros, a count of values, and each value's difference from the last."""
    columns, rows = _SIZE.unpack_from(data)
    if not 0 < columns * rows <= max_pixels:
        raise ValueError(f"it claims to be {columns}x{rows}")
    numbers = _numbers(data[_SIZE.size :])
    is_difference, is_measured = np.zeros(len(numbers), bool), np.zeros(columns * rows, bool)
    at = pixel = 0
    while pixel < columns * rows:
        zeros, count = int(numbers[at]), int(numbers[at + 1])
        is_difference[at + 2 : at + 2 + count] = True
        is_measured[pixel + zeros : pixel + zeros + count] = True
        at, pixel = at + 2 + count, pixel + zeros + count
    zigzag = numbers[is_difference]
    depth = np.zeros(columns * rows, np.uint16)
    depth[is_measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)).astype(np.uint16)
    return depth.reshape(rows, columns)


def _numbers(data: bytes) -> NDArray[np.int64]:
    """Each nibble holds three bits of a number, lowest first, and a flag that more follow."""
    words = np.frombuffer(data, "<u4", len(data) // 4)
    nibbles = ((words[:, None] >> np.arange(28, -1, -4, dtype=np.uint32)) & 15).astype(np.int64).ravel()
    starts = np.flatnonzero(np.concatenate([[True], nibbles[:-1] < 8]))
    place = np.arange(len(nibbles)) - np.repeat(starts, np.diff(starts, append=len(nibbles)))
    return np.asarray(np.add.reduceat((nibbles & 7) << (3 * np.minimum(place, 11)), starts))
