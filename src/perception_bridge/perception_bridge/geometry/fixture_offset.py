"""How far from its taught place the camera sees a fixture.

The arm taught the place, and a fixture does not move, so this is the calibration's error there.
"""

from itertools import product

import numpy as np

from clamp_core.arrays import Floats, Mask, voxel_downsample
from clamp_core.cell.fixtures import Fixture, Volume

_MAX_OFFSET = 0.015
_STEP = 0.001
_SPACING = 0.006
_AROUND = 0.08
_ON_SURFACE = 0.003
_CLEAR_OF_LID_AND_TABLE = 0.014
_FEWEST_POINTS = 30
_LEAST_FIT = 0.4
# Of the best fit. Where the points allow several offsets, the smallest is taken.
_AS_GOOD = 0.995


def seen_offset(fixture: Fixture, points: Floats, above_table: Mask) -> Floats:
    """Returns the offset's x, y and z in metres, from the parts of the fixture that never move.

    `points` are the frame's, height x width x 3 in the base frame. What they do not show is taken as zero.
    """
    if fixture.carcass:
        return seen_offset(
            fixture.model_copy(update={"body": fixture.carcass, "carcass": None}), points, above_table
        )
    body = fixture.body
    coarse = points[::2, ::2]
    raised = above_table[::2, ::2]
    near = body.depth_of(coarse) > -_AROUND
    rise = _rise(coarse[near & ~raised, 2], body)
    sample = voxel_downsample(coarse[near & raised], _SPACING) - np.array([0, 0, rise])
    sample = sample[body.depth_of(sample) > -2 * _MAX_OFFSET]
    x, y = _best_shift(fixture, _fixed_parts(fixture, sample))
    return np.array([x, y, rise])


def _fixed_parts(fixture: Fixture, points: Floats) -> Floats:
    """Under a lid the walls stay put. The front of a drawer or cupboard does not, but its top does."""
    body = fixture.body
    heights = points[:, 2]
    if fixture.opens_on_top:
        is_fixed = np.abs(heights - body.center[2]) < body.size[2] / 2 - _CLEAR_OF_LID_AND_TABLE
    else:
        is_fixed = np.abs(heights - body.top) < _ON_SURFACE
    return np.asarray(points[is_fixed])


def _best_shift(fixture: Fixture, fixed: Floats) -> tuple[float, float]:
    """Returns the x and y by which the taught body must be moved to fit the points."""
    if len(fixed) < _FEWEST_POINTS:
        return 0.0, 0.0
    steps = np.arange(-_MAX_OFFSET, _MAX_OFFSET + _STEP / 2, _STEP)
    offsets = np.array(list(product(steps, steps, [0])))
    depths = fixture.body.depth_of(fixed - offsets[:, None])
    # A point of a wall belongs on the outline, and a point of the top anywhere inside it.
    misses = depths if fixture.opens_on_top else np.minimum(depths, 0)
    fits = np.exp(-((misses / _ON_SURFACE) ** 2)).sum(axis=1)
    # A body that is not much like the taught box or cylinder says nothing of the camera.
    if fits.max() < _LEAST_FIT * len(fixed):
        return 0.0, 0.0
    best = offsets[fits >= _AS_GOOD * fits.max()]
    x, y, _ = best[np.linalg.norm(best, axis=1).argmin()]
    return x, y


def _rise(table_heights: Floats, body: Volume) -> float:
    """Returns how far above the body's bottom the table is seen. Zero if it does not stand on the table."""
    rises = table_heights - body.bottom
    rises = rises[np.abs(rises) < _MAX_OFFSET]
    return float(np.median(rises)) if len(rises) >= _FEWEST_POINTS else 0.0
