"""Sets of small numbers as the bits of integers, whose operations are far faster than those of `set`."""

from collections.abc import Iterable

from clamp_core.interrupt import checkpoint

# The distances and masks of the three delta swaps that transpose 8 x 8 bits.
_SWAPS = ((7, 0x00AA00AA00AA00AA), (14, 0x0000CCCC0000CCCC), (28, 0x00000000F0F0F0F0))


def bitset(numbers: Iterable[int]) -> int:
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


def symmetric_closure(rows: list[int]) -> list[int]:
    """Returns the square bit matrix or-ed with its transpose."""
    # Most plans are found without it, in less time than its import takes.
    import numpy as np

    width = (len(rows) + 7) // 8
    packed = b"".join(row.to_bytes(width, "little") for row in rows).ljust(8 * width * width, b"\0")
    matrix = np.frombuffer(packed, np.uint8).reshape(width, 8, width)
    # Each word holds a tile of 8 x 8 bits, which three exchanges transpose in place.
    tiles = np.ascontiguousarray(matrix.transpose(0, 2, 1)).view("<u8")[..., 0].copy()
    for distance, mask in _SWAPS:
        checkpoint()
        shift = np.uint64(distance)
        moved = (tiles ^ (tiles >> shift)) & np.uint64(mask)
        tiles ^= moved ^ (moved << shift)
    mirrored = np.ascontiguousarray(tiles.T).view(np.uint8).reshape(width, width, 8).transpose(0, 2, 1)
    checkpoint()
    merged = (matrix | mirrored).reshape(8 * width, width)
    return [int.from_bytes(row.tobytes(), "little") for row in merged[: len(rows)]]
