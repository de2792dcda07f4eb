"""How long a straight move takes, and how far along it the tool is at each tick."""

import math

import numpy as np

from clamp_core.arrays import Floats
from clamp_sim.world import TICK

MILLIMETRES_A_RADIAN = 1000 / math.pi
"""A move that only turns takes its rate from the speed: 1000 mm/s stands for 180 degrees a second."""

_FASTEST_TURN = math.pi
# The servos leave the tool a little off its last target, so no turn is exactly pure.
_NO_TRAVEL = 1.0


def progress(length: float, angle: float, speed: float, acceleration: float) -> Floats:
    """From 0 to 1, with a trapezoid of speed. The units are millimetres, radians and seconds."""
    if length < _NO_TRAVEL:
        length = max(length, angle * MILLIMETRES_A_RADIAN)
    elif angle > 0:
        speed = min(speed, length * _FASTEST_TURN / angle)
    if length == 0:
        return np.ones(1)
    peak = min(speed, math.sqrt(length * acceleration))
    seconds = length / peak + peak / acceleration
    ticks = max(1, math.ceil(seconds / TICK))
    times = (np.arange(ticks) + 0.5) * seconds / ticks
    speeds = np.minimum(peak, acceleration * np.minimum(times, seconds - times))
    return np.asarray(np.cumsum(speeds) / speeds.sum())
