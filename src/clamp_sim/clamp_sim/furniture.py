"""Containers that are fixed to the table and open. Nothing drives them: they move by contact.

Each stands on z = 0 in its own frame, shut, with its front towards +x.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import rotate_z, vector3
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_sim.objects import PAINTS, Geom, Skin, Thing, outline_of, vessel
from clamp_sim.surfaces import Rgb, lathe, numbers

_WOOD: Rgb = (0.42, 0.27, 0.16)
_PALE: Rgb = (0.88, 0.84, 0.74)
_STEEL: Rgb = (0.66, 0.68, 0.71)
_DARK: Rgb = (0.15, 0.15, 0.16)
_STAND_OFF = 0.04
_PLUG, _LID, _KNOB, _GRIP = 0.005, 0.005, 0.028, 0.016

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Furniture:
    frame: Thing
    part: Thing
    joint: Geom | None
    """None for a loose lid."""
    fixture: Fixture
    """What teaching it would give, in its own frame."""

    def fixture_at(self, x: float, y: float, yaw: float) -> Fixture:
        def placed(point: Sequence[float]) -> tuple[float, float, float]:
            return vector3(rotate_z(np.array(point), yaw) + np.array([x, y, 0]))

        own = self.fixture
        volumes = {
            key: volume.model_copy(update={"center": placed(volume.center), "yaw": volume.yaw + yaw})
            for key, volume in (("body", own.body), ("inside", own.inside))
        }
        hinge = own.hinge and placed([*own.hinge, 0])[:2]
        places = {"shut": placed(own.shut), "open": placed(own.open), "hinge": hinge}
        return own.model_copy(update={"yaw": own.yaw + yaw, **places, **volumes})


def canister() -> Furniture:
    radius, height = 0.072, 0.066
    profile = [
        (0, 0),
        (40, 0),
        (70, 0),
        (72, 3),
        (72, 35),
        (72, 65),
        (70, 66),
        (68, 65),
        (68, 35),
        (68, 9),
        (64, 6),
        (30, 6),
        (0, 6),
    ]
    frame = Thing(
        "", [Skin(lathe(outline_of(profile)), _STEEL, 0.7)], vessel([(70, 3), (70, 66)], 6, 24), 1, radius
    )
    lid = [_disc(radius, height, height + _LID), _disc(radius - 0.01, height - _PLUG, height)]
    return _lidded(frame, lid, _STEEL, (2 * radius, 2 * radius, height), parked=0.2, is_round=True)


def lunchbox(color: str) -> Furniture:
    x, y, height = 0.085, 0.12, 0.074
    frame = _boxes([(geom, PAINTS[color]) for geom in _tray((-x, x), (-y, y), (0, height), 0.004)], 1)
    lid = [
        _box((-x, x), (-y, y), (height, height + _LID)),
        _box((0.01 - x, x - 0.01), (0.01 - y, y - 0.01), (height - _PLUG, height)),
    ]
    return _lidded(frame, lid, _PALE, (2 * x, 2 * y, height), parked=0.21, is_round=False)


def drawer() -> Furniture:
    depth, half, height, travel = 0.18, 0.1, 0.1, 0.155
    tray = _tray((-0.165, 0), (-0.085, 0.085), (0.012, 0.07), 0.004)
    front = _box((-0.005, 0), (-0.09, 0.09), (0.008, 0.088))
    part = [*((geom, _PALE) for geom in (*tray, front)), *_bar(0, 0.06)]
    fixture = Fixture(
        kind="slide",
        shut=(_STAND_OFF, 0, 0.06),
        open=(_STAND_OFF + travel, 0, 0.06),
        body=Volume(center=(-depth / 2, 0, height / 2), size=(depth, 2 * half, height)),
        inside=Volume(center=(0.076, 0, 0.053), size=(0.14, 0.156, 0.07)),
    )
    joint = {
        "type": "slide",
        "axis": "1 0 0",
        "range": f"0 {travel + 0.006}",
        "frictionloss": "2",
        "damping": "5",
    }
    return Furniture(_carcass(depth, half, height), _boxes(part, 0.4), joint, fixture)


def cabinet(side: int) -> Furniture:
    """Its door, hinged on the left for 1 or the right for -1, carries a rack that swings out with it."""
    depth, half, height = 0.15, 0.12, 0.146
    near, far = sorted((side * (half - 0.02), side * (half - 0.17)))
    rack = _tray((-0.133, -0.007), (near, far), (0.058, 0.095), 0.003)
    door = _box((-0.008, 0), (0.002 - half, half - 0.002), (0.008, height - 0.008))
    handle = -side * (half - 0.045)
    part = [*((geom, _STEEL) for geom in rack), (door, _PALE), *_bar(handle, 0.108)]
    hinge = (-0.004, side * half)
    fixture = Fixture(
        kind="hinge",
        shut=(_STAND_OFF, handle, 0.108),
        open=(hinge[0] + abs(hinge[1] - handle), hinge[1] + side * (_STAND_OFF - hinge[0]), 0.108),
        hinge=hinge,
        body=Volume(center=(-depth / 2, 0, height / 2), size=(depth, 2 * half, height)),
        inside=Volume(center=(hinge[0] + 0.095, side * (half - 0.066), 0.1), size=(0.138, 0.114, 0.072)),
    )
    joint = {
        "type": "hinge",
        "axis": f"0 0 {side}",
        "pos": numbers([*hinge, 0]),
        "range": f"0 {math.pi / 2 + 0.04}",
    }
    resistance = {"frictionloss": "0.25", "damping": "0.2"}
    return Furniture(_carcass(depth, half, height), _boxes(part, 0.4), joint | resistance, fixture)


def _lidded(
    frame: Thing, lid: list[Geom], color: Rgb, size: tuple[float, float, float], parked: float, is_round: bool
) -> Furniture:
    length, width, rim = size
    top = rim + _LID
    part = _boxes([*((geom, color) for geom in lid), (_disc(0.011, top, top + _KNOB), _DARK)], 0.12)
    fixture = Fixture(
        kind="lid",
        shut=(0, 0, top + _GRIP),
        open=(parked, 0, _PLUG + _LID + _GRIP),
        body=Volume(center=(0, 0, top / 2), size=(length, width, top), round=is_round),
        inside=Volume(
            center=(0, 0, rim / 2 + 0.001), size=(length - 0.014, width - 0.014, rim - 0.01), round=is_round
        ),
        gap=0.055,
    )
    return Furniture(frame, part, None, fixture)


def _carcass(depth: float, half: float, height: float) -> Thing:
    x, y, z, board = (-depth, 0), (-half, half), (0, height), 0.006
    boards = [
        _box(x, y, (height - board, height)),
        _box((-depth, board - depth), y, z),
        _box(x, (-half, board - half), z),
        _box(x, (half - board, half), z),
    ]
    return _boxes([(geom, _WOOD) for geom in boards], 1)


def _tray(x: Span, y: Span, z: Span, wall: float) -> list[Geom]:
    sides = [_box(span, y, z) for span in ((x[0], x[0] + wall), (x[1] - wall, x[1]))]
    ends = [_box(x, span, z) for span in ((y[0], y[0] + wall), (y[1] - wall, y[1]))]
    return [_box(x, y, (z[0], z[0] + 0.006)), *sides, *ends]


def _bar(y: float, z: float) -> list[tuple[Geom, Rgb]]:
    height = (z - 0.006, z + 0.006)
    posts = [
        _box((0, _STAND_OFF), (y + offset - 0.003, y + offset + 0.003), height) for offset in (-0.029, 0.029)
    ]
    bar = _box((_STAND_OFF - 0.005, _STAND_OFF + 0.005), (y - 0.032, y + 0.032), height)
    return [(geom, _DARK) for geom in (bar, *posts)]


def _boxes(pieces: Sequence[tuple[Geom, Rgb]], mass: float) -> Thing:
    return Thing("", [Skin(geom, color) for geom, color in pieces], [geom for geom, _ in pieces], mass, 0)


def _box(*spans: Span) -> Geom:
    return {"type": "box", "size": numbers(np.ptp(spans, axis=1) / 2), "pos": numbers(np.mean(spans, axis=1))}


def _disc(radius: float, bottom: float, top: float) -> Geom:
    return {"type": "cylinder", "size": str(radius), "fromto": f"0 0 {bottom} 0 0 {top}"}
