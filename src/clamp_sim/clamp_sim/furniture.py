"""Containers that are fixed to the table and open. Nothing drives them: they move by contact.

Each stands on z = 0 in its own frame, shut, with its front towards +x.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import rotate_z, vector3
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_sim.objects import PAINTS, outline_of, vessel
from clamp_sim.surfaces import Rgb, lathe, numbers
from clamp_sim.thing import Geom, Skin, Thing, box_geom, disc_geom, tray_geoms

WOOD: Rgb = (0.42, 0.27, 0.16)
PALE: Rgb = (0.88, 0.84, 0.74)
STEEL: Rgb = (0.66, 0.68, 0.71)
DARK: Rgb = (0.15, 0.15, 0.16)
# How far a bar handle stands from its door.
_STAND_OFF = 0.045
_BOARD = 0.006
# The heights of a lid's parts: the plug below it, the lid itself, the knob, and where the knob is held.
PLUG = 0.005
LID = 0.005
_KNOB = 0.028
_GRIP = 0.016
SLIDE_RESISTANCE = {"frictionloss": "2", "damping": "5"}
HINGE_RESISTANCE = {"frictionloss": "0.25", "damping": "0.2"}


@dataclass(frozen=True, eq=False)
class Furniture:
    frame: Thing
    """What never moves."""
    part: Thing
    """The lid, the drawer or the door."""
    joint: Geom | None
    """None for a loose lid."""
    fixture: Fixture
    """What teaching it would give, in its own frame."""
    carries_contents: bool = True
    """Whether what is inside moves with the part."""

    def fixture_at(self, x: float, y: float, yaw: float) -> Fixture:
        """The fixture in the base frame, when the furniture stands there."""
        return moved_fixture(self.fixture, x, y, yaw)


def moved_fixture(fixture: Fixture, x: float, y: float, yaw: float) -> Fixture:
    """The fixture turned by `yaw` about the origin, and then shifted by `x` and `y`."""

    def moved(point: Sequence[float]) -> tuple[float, float, float]:
        return vector3(rotate_z(np.array(point), yaw) + np.array([x, y, 0]))

    def moved_volume(volume: Volume) -> Volume:
        return volume.model_copy(update={"center": moved(volume.center), "yaw": turned(volume.yaw)})

    def turned(angle: float) -> float:
        return math.fmod(angle + yaw, math.tau)

    changes = {
        "yaw": turned(fixture.yaw),
        "shut": moved(fixture.shut),
        "open": moved(fixture.open),
        "hinge": moved([*fixture.hinge, 0][:3])[: len(fixture.hinge)] if fixture.hinge else None,
        "body": moved_volume(fixture.body),
        "inside": moved_volume(fixture.inside),
    }
    return fixture.model_copy(update=changes)


def canister() -> Furniture:
    radius = 0.072
    height = 0.066
    outside = [(0, 0), (40, 0), (70, 0), (72, 3), (72, 35), (72, 65)]
    inside = [(70, 66), (68, 65), (68, 35), (68, 9), (64, 6), (30, 6), (0, 6)]
    skin = Skin(lathe(outline_of(outside + inside)), STEEL, 0.7)
    frame = Thing("", [skin], vessel([(70, 3), (70, 66)], floor=6, staves=24), 1, radius)
    lid = [disc_geom(radius, height, height + LID), disc_geom(radius - 0.01, height - PLUG, height)]
    return _lidded(frame, lid, STEEL, (2 * radius, 2 * radius, height), parked=0.2, is_round=True)


def lunchbox(color: str) -> Furniture:
    x = 0.085
    y = 0.12
    height = 0.074
    frame = painted_pieces(
        [(geom, PAINTS[color]) for geom in tray_geoms((-x, x), (-y, y), (0, height), 0.004)], 1
    )
    lid = [
        box_geom((-x, x), (-y, y), (height, height + LID)),
        box_geom((0.01 - x, x - 0.01), (0.01 - y, y - 0.01), (height - PLUG, height)),
    ]
    return _lidded(frame, lid, PALE, (2 * x, 2 * y, height), parked=0.21, is_round=False)


def drawer() -> Furniture:
    depth = 0.18
    half = 0.1
    height = 0.1
    travel = 0.155
    tray = tray_geoms((-0.165, 0), (-0.085, 0.085), (0.012, 0.07), 0.004)
    front = box_geom((-0.005, 0), (-0.09, 0.09), (0.008, 0.088))
    part = [*((geom, PALE) for geom in (*tray, front)), *_bar(0, 0.06)]
    fixture = Fixture(
        kind="slide",
        shut=(_STAND_OFF, 0, 0.06),
        open=(_STAND_OFF + travel, 0, 0.06),
        body=Volume(center=(-depth / 2, 0, height / 2), size=(depth, 2 * half, height)),
        inside=Volume(center=(0.076, 0, 0.053), size=(0.14, 0.156, 0.07)),
    )
    joint = {"type": "slide", "axis": "1 0 0", "range": f"0 {travel + 0.006}"} | SLIDE_RESISTANCE
    frame = painted_pieces(_carcass(depth, half, height), 1)
    return Furniture(frame, painted_pieces(part, 0.4), joint, fixture)


def cabinet(side: int) -> Furniture:
    """A shelf behind a door. Seen from in front, that is hinged on the right for 1 and the left for -1."""
    depth = 0.16
    half = 0.13
    height = 0.26
    shelf = 0.05
    swing = math.radians(110)
    door = box_geom((-0.008, 0), (0.002 - half, half - 0.002), (0.008, height - 0.008))
    # The gripper comes from above, and is too wide to pass down the door to a lower handle.
    handle = (_STAND_OFF, -side * (half - 0.045), height - 0.025)
    hinge = np.array([-0.004, side * half, 0])
    fixture = Fixture(
        kind="hinge",
        shut=handle,
        open=vector3(hinge + rotate_z(handle - hinge, side * swing)),
        hinge=(hinge[0], hinge[1]),
        body=Volume(center=(-depth / 2, 0, height / 2), size=(depth, 2 * half, height)),
        inside=Volume(center=(-0.082, 0, shelf + 0.1), size=(0.136, 0.24, 0.2)),
    )
    joint = {"type": "hinge", "axis": f"0 0 {side}", "pos": numbers(hinge), "range": f"0 {swing + 0.04}"}
    plinth = box_geom((_BOARD - depth, -0.01), (_BOARD - half, half - _BOARD), (0, shelf))
    frame = painted_pieces([*_carcass(depth, half, height), (plinth, PALE)], 1)
    part = painted_pieces([(door, PALE), *_bar(*handle[1:])], 0.4)
    return Furniture(frame, part, joint | HINGE_RESISTANCE, fixture, carries_contents=False)


def _lidded(
    frame: Thing, lid: list[Geom], color: Rgb, size: tuple[float, float, float], parked: float, is_round: bool
) -> Furniture:
    length, width, rim = size
    top = rim + LID
    part = painted_pieces(
        [*((geom, color) for geom in lid), (disc_geom(0.011, top, top + _KNOB), DARK)], 0.12
    )
    fixture = Fixture(
        kind="lid",
        shut=(0, 0, top + _GRIP),
        open=(parked, 0, PLUG + LID + _GRIP),
        body=Volume(center=(0, 0, top / 2), size=(length, width, top), round=is_round),
        inside=Volume(
            center=(0, 0, rim / 2 + 0.001), size=(length - 0.014, width - 0.014, rim - 0.01), round=is_round
        ),
        gap=0.055,
    )
    return Furniture(frame, part, None, fixture, carries_contents=False)


def _carcass(depth: float, half: float, height: float) -> list[tuple[Geom, Rgb]]:
    """A top, a back and two sides. The open front is at x = 0, and `half` is half the width."""
    x, y, z = (-depth, 0), (-half, half), (0, height)
    boards = [
        box_geom(x, y, (height - _BOARD, height)),
        box_geom((-depth, _BOARD - depth), y, z),
        box_geom(x, (-half, _BOARD - half), z),
        box_geom(x, (half - _BOARD, half), z),
    ]
    return [(geom, WOOD) for geom in boards]


def _bar(y: float, z: float) -> list[tuple[Geom, Rgb]]:
    height = (z - 0.006, z + 0.006)
    posts = [
        box_geom((0, _STAND_OFF), (y + offset - 0.003, y + offset + 0.003), height)
        for offset in (-0.029, 0.029)
    ]
    bar = box_geom((_STAND_OFF - 0.005, _STAND_OFF + 0.005), (y - 0.032, y + 0.032), height)
    return [(geom, DARK) for geom in (bar, *posts)]


def painted_pieces(pieces: Sequence[tuple[Geom, Rgb]], mass: float) -> Thing:
    """A nameless thing whose pieces look just as they collide."""
    skins = [Skin(geom, color) for geom, color in pieces]
    solids = [geom for geom, _ in pieces]
    return Thing("", skins, solids, mass, radius=0)
