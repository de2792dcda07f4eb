"""Run-length, variable-length (RVL) depth, one of the two forms of the compressedDepth transport."""

import struct

import numpy as np
from numpy.typing import NDArray

_SIZE = struct.Struct("<II")
# No true number has more nibbles, and a damaged one must not overflow.
_HIGHEST_PLACE = 11


def decode_rvl(data: bytes, max_pixels: int) -> NDArray[np.uint16]:
    """Returns the 16-bit image. Damaged data raises `ValueError`, `IndexError` or `struct.error`.

    The stream repeats: a count of zeros, a count of values, and each value's difference from the last.
    """
    columns, rows = _SIZE.unpack_from(data)
    if not 0 < columns * rows <= max_pixels:
        raise ValueError(f"it claims to be {columns}x{rows}")
    numbers = _numbers(data[_SIZE.size :])
    is_difference = np.zeros(len(numbers), bool)
    is_measured = np.zeros(columns * rows, bool)
    at = pixel = 0
    while pixel < columns * rows:
        zeros = int(numbers[at])
        count = int(numbers[at + 1])
        at += 2
        pixel += zeros
        is_difference[at : at + count] = True
        is_measured[pixel : pixel + count] = True
        at += count
        pixel += count
    zigzag = numbers[is_difference]
    differences = (zigzag >> 1) ^ -(zigzag & 1)
    depth = np.zeros(columns * rows, np.uint16)
    depth[is_measured] = np.cumsum(differences).astype(np.uint16)
    return depth.reshape(rows, columns)


def _numbers(data: bytes) -> NDArray[np.int64]:
    """Each nibble holds three bits of a number, lowest first, and a flag that more follow."""
    words = np.frombuffer(data, "<u4", len(data) // 4)
    shifts = np.arange(28, -1, -4, dtype=np.uint32)
    nibbles = ((words[:, None] >> shifts) & 0b1111).astype(np.int64).ravel()
    is_last = nibbles < 0b1000
    starts = np.flatnonzero(np.concatenate([[True], is_last[:-1]]))
    lengths = np.diff(starts, append=len(nibbles))
    place_in_number = np.arange(len(nibbles)) - np.repeat(starts, lengths)
    digits = (nibbles & 0b0111) << (3 * np.minimum(place_in_number, _HIGHEST_PLACE))
    return np.asarray(np.add.reduceat(digits, starts))
