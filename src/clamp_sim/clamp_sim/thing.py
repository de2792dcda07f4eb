"""What a simulated thing is made of. Each stands on z = 0 in its own frame, and lengths are in metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Pixels
from clamp_sim.surfaces import Rgb, RingMesh, TriangleMesh, numbers

Geom = dict[str, str]
"""The attributes of an MJCF `geom` element."""

Span = tuple[float, float]
"""The low end and the high end, along one axis."""

TRAY_FLOOR = 0.006


@dataclass(frozen=True, eq=False)
class Skin:
    """What the camera sees of a part; it does not collide."""

    shape: RingMesh | TriangleMesh | Geom
    look: Rgb | Pixels
    shine: float = 0.3
    glow: float = 0.0
    """The share of its colour that it shows even in the dark."""


@dataclass(frozen=True)
class Hollow:
    """A space that other things can be in: an upright box, or the cylinder within it."""

    half_size: tuple[float, float]
    floor: float
    rim: float
    """The height of its mouth, or of its roof."""
    center: tuple[float, float] = (0.0, 0.0)
    is_round: bool = False
    has_roof: bool = False

    def covers(self, x: float, y: float) -> bool:
        """Whether the point is within it, seen from above."""
        along = x - self.center[0]
        across = y - self.center[1]
        if self.is_round:
            return math.hypot(along, across) < min(self.half_size)
        return abs(along) < self.half_size[0] and abs(across) < self.half_size[1]


@dataclass(frozen=True, eq=False)
class Thing:
    label: str
    skins: Sequence[Skin]
    solids: Sequence[Geom | TriangleMesh]
    """Convex pieces that collide and carry the mass."""
    mass: float
    """In kilograms."""
    radius: float
    """Of the circle that it covers on the table."""
    hollows: Sequence[Hollow] = ()
    volumes: Sequence[float] = ()
    """Of each solid, to spread the mass evenly. Otherwise the first solid, a vessel's base, has more."""
    color: str = ""
    """The name that a scene file gave its colour."""


def round_hollow(radius: float, floor: float, rim: float) -> Hollow:
    return Hollow((radius, radius), floor, rim, is_round=True)


def box_geom(x: Span, y: Span, z: Span) -> Geom:
    spans = np.array([x, y, z])
    return {"type": "box", "size": numbers(np.ptp(spans, axis=1) / 2), "pos": numbers(spans.mean(axis=1))}


def disc_geom(radius: float, bottom: float, top: float) -> Geom:
    return {"type": "cylinder", "size": str(radius), "fromto": f"0 0 {bottom} 0 0 {top}"}


def tray_geoms(x: Span, y: Span, z: Span, wall: float, floor: float = TRAY_FLOOR) -> list[Geom]:
    """The floor and the four walls of a box that is open above. The spans are its outer ones."""
    return [
        box_geom(x, y, (z[0], z[0] + floor)),
        box_geom((x[0], x[0] + wall), y, z),
        box_geom((x[1] - wall, x[1]), y, z),
        box_geom(x, (y[0], y[0] + wall), z),
        box_geom(x, (y[1] - wall, y[1]), z),
    ]


def stave_geoms(
    lower: tuple[float, float], upper: tuple[float, float], count: int, wall: float
) -> list[Geom]:
    """A round wall of thin boxes, as MuJoCo collides only convex shapes. Its edges are (radius, height)."""
    r0, z0 = lower
    r1, z1 = upper
    half_size = [r1 * np.tan(np.pi / count), np.hypot(r1 - r0, z1 - z0) / 2, wall / 2]
    staves = []
    for angle in np.linspace(0, 2 * np.pi, count, endpoint=False):
        cos, sin = np.cos(angle), np.sin(angle)
        center = [cos * (r0 + r1) / 2, sin * (r0 + r1) / 2, (z0 + z1) / 2]
        axes = [-sin, cos, 0, cos * (r1 - r0), sin * (r1 - r0), z1 - z0]
        staves.append(
            {"type": "box", "size": numbers(half_size), "pos": numbers(center), "xyaxes": numbers(axes)}
        )
    return staves
