"""Finds drawers that are one above another, or already open. Lengths are in metres."""

from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.cell.fixtures import Fixture
from perception_bridge.geometry.boxes import Front, lumps_of
from perception_bridge.geometry.fronts import (
    BESIDE_TRAY,
    FLOOR,
    LEAST_OPEN,
    LONGEST_TRAVEL,
    WALL,
    Grip,
    grips_before,
    tray,
)

_LOWEST_DRAWER = 0.04
_BEYOND_HANDLES = 0.05
_FEWEST_POINTS = 50
_TRAVEL = 0.8
"""Of the depth. It is more than for a single drawer, since the handles above jut out over the tray."""
_BESIDE_HANDLE = 0.33
"""Of the chest's width, from its middle."""


class _Drawer(NamedTuple):
    grip: Grip
    """When it is shut."""
    out: float = 0.0
    """How far it is open now."""
    heights: tuple[float, float] | None = None
    """Of its lower and upper edge, which show if it is open."""


def find_drawers(front: Front, own: Floats) -> list[Fixture]:
    """Returns those that show among the points in line with this side. A single shut one is no chest."""
    opened = _open_drawer(front, own)
    drawers = [opened] if opened else []
    if opened and opened.heights:
        low, high = opened.heights
        own = own[(own[:, 2] < low - WALL / 2) | (own[:, 2] > high + WALL / 2)]
    drawers += [_Drawer(grip) for grip in grips_before(front.face, own) if grip.is_in_middle_of(front)]
    if len(drawers) < 2 and not opened:
        return []

    # An open drawer may hide the handle of the next, so the spacing is the least of all signs.
    spacings = np.diff(sorted(drawer.grip.z for drawer in drawers)).tolist()
    spacing = min(spacings + [drawer.heights[1] - drawer.heights[0] for drawer in drawers if drawer.heights])
    return [_fixture_of(drawer, front, spacing) for drawer in drawers] if spacing > _LOWEST_DRAWER else []


def _open_drawer(front: Front, own: Floats) -> _Drawer | None:
    """It reaches back to the face, is nearly as wide as the chest, and has a handle at its far end."""
    for lump in lumps_of(own[own[:, 0] > front.face + _BEYOND_HANDLES]):
        across = lump[:, 1] / front.width
        sides = lump[across < -_BESIDE_HANDLE], lump[across > _BESIDE_HANDLE]
        if min(map(len, sides)) < _FEWEST_POINTS:
            continue
        # Something may stand against one of them.
        side = min(sides, key=lambda side: side[:, 0].max())
        (near, _, low), (face, _, high) = np.percentile(side, [1, 99], axis=0).tolist()
        out = face - front.face
        is_attached = near < front.face + _BEYOND_HANDLES + WALL
        grips = [
            grip
            for grip in grips_before(face, own[(own[:, 2] > low) & (own[:, 2] < high)])
            if grip.is_in_middle_of(front)
        ]
        if is_attached and LEAST_OPEN < out < front.depth and len(grips) == 1:
            return _Drawer(grips[0]._replace(x=grips[0].x - out), out, (low, high))
    return None


def _fixture_of(drawer: _Drawer, front: Front, spacing: float) -> Fixture:
    x, y, z, _ = drawer.grip
    low, high = drawer.heights or (max(0, z - spacing / 2), min(front.height, z + spacing / 2))
    travel = drawer.out or min(_TRAVEL * front.depth, LONGEST_TRAVEL)
    floor = low + FLOOR / 2
    return Fixture(
        kind="slide",
        open=front.placed(x + travel, y, z),
        body=front.volume((-front.face, front.face), front.width, (low, high)),
        inside=tray(
            front, travel, front.width - 2 * BESIDE_TRAY, (floor, min(high, front.height - WALL / 2))
        ),
        carcass=front.body,
        **drawer.grip.keys_on(front),
    )
