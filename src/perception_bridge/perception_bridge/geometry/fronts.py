"""What shows on the front of a box: its handles, and where a drawer comes out. Lengths are in metres."""

import math
from typing import Any, NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Volume
from perception_bridge.geometry.boxes import Front, lumps_of

WALL = 0.012
TRAY_WALL = 0.007
BESIDE_TRAY = 0.022
FLOOR = 0.018
LEAST_OPEN = 0.07
LONGEST_TRAVEL = 0.22

# How far a handle stands out, so that a finger fits behind it, and how large it is.
_STAND_OFF = (0.022, 0.07)
_CLEAR_OF_FACE = 0.01
_LOWEST_HANDLE = 0.025
_TALLEST_HANDLE = 0.045
_SHORTEST_BAR = 0.04
_BAR_THICKNESS = 0.01
_GAP_AT_BAR = 0.028
_WIDEST_GAP = 0.07
_KNOB_GRIP = 0.011
_FEWEST_POINTS = 10
_MIDDLE = 0.12
"""Of the front's width."""


class Grip(NamedTuple):
    """Where the fingertips hold a bar or a knob, in the frame of its front."""

    x: float
    y: float
    z: float
    length: float

    def is_in_middle_of(self, front: Front) -> bool:
        return abs(self.y) < _MIDDLE * front.width

    def keys_on(self, front: Front) -> dict[str, Any]:
        """Those of a `Fixture` that tell how its shut handle is held."""
        is_bar = self.length > _SHORTEST_BAR
        return {
            "shut": front.placed(self.x, self.y, self.z),
            "yaw": math.remainder(front.yaw + (0 if is_bar else math.pi / 2), math.tau),
            "gap": _GAP_AT_BAR if is_bar else min(self.length + _GAP_AT_BAR, _WIDEST_GAP),
        }


def grips_before(face: float, own: Floats) -> list[Grip]:
    """One for each lump of the points that comes out of the face at that x, and hangs clear of the table."""
    ahead = own[(own[:, 0] > face + _CLEAR_OF_FACE) & (own[:, 0] < face + 2 * _STAND_OFF[1])]
    grips = []
    for lump in lumps_of(ahead):
        if len(lump) < _FEWEST_POINTS:
            continue
        (near, left, low), (far, right, high) = np.percentile(lump, [2, 98], axis=0).tolist()
        is_attached = near < face + 2 * _CLEAR_OF_FACE and _STAND_OFF[0] < far - face < _STAND_OFF[1]
        if is_attached and low > _LOWEST_HANDLE and high - low < _TALLEST_HANDLE:
            x = far - (_BAR_THICKNESS / 2 if right - left > _SHORTEST_BAR else _KNOB_GRIP)
            z = float(np.percentile(lump[:, 2], 90)) - _BAR_THICKNESS / 2
            grips.append(Grip(x, (left + right) / 2, z, right - left))
    return grips


def tray(front: Front, travel: float, width: float, heights: tuple[float, float]) -> Volume:
    """The part of a drawer that is out of its body when it has come that far."""
    return front.volume((front.face + 2 * TRAY_WALL, front.face + travel - WALL), width, heights)
