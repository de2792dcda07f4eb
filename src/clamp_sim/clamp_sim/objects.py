"""The things that can lie on the simulated table. Each stands on z = 0 in its own frame."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from clamp_core.arrays import Floats
from clamp_sim.surfaces import Rgb, lathe, mottled, numbers, rounded_cube, smooth, tube
from clamp_sim.thing import Geom, Skin, Thing, disc_geom, round_hollow, stave_geoms

PAINTS: dict[str, Rgb] = {
    "red": (0.8, 0.1, 0.1),
    "green": (0.12, 0.6, 0.2),
    "blue": (0.13, 0.3, 0.8),
    "yellow": (0.95, 0.8, 0.1),
    "purple": (0.5, 0.22, 0.68),
    "white": (0.95, 0.95, 0.95),
    "orange": (1.0, 0.5, 0.05),
    "pink": (0.97, 0.52, 0.68),
    "brown": (0.42, 0.27, 0.16),
    "gray": (0.5, 0.5, 0.5),
    "black": (0.08, 0.08, 0.08),
}
_STALK: Rgb = (0.27, 0.17, 0.08)
_LEAF: Rgb = (0.18, 0.45, 0.12)
_VESSEL_WALL = 0.004
# The colour of the peel, and of its blush.
_APPLE_PEELS: dict[str, tuple[Rgb, Rgb]] = {
    "red": ((0.7, 0.05, 0.07), (0.9, 0.55, 0.2)),
    "green": ((0.45, 0.7, 0.12), (0.8, 0.85, 0.3)),
}


def apple(color: str = "red") -> Thing:
    outline = [(0, 7), (12, 0), (24, 10), (32, 30), (33, 44), (27, 57), (15, 63), (5, 58), (0, 53)]
    ripe, blush = _APPLE_PEELS.get(color, (PAINTS[color], PAINTS[color]))
    peel = mottled([ripe, ripe, ripe, ripe, blush], blush, grain=(10, 7), amount=0.22)
    stalk = tube(_in_metres(smooth([(0, 0, 52), (1, 0, 66), (5, 0, 76)], 6)), 0.0017, (0, 1, 0))
    leaf = {"type": "ellipsoid", "size": "0.013 0.0065 0.001", "pos": "-0.011 0 0.069", "euler": "0 0.35 0"}
    skins = [Skin(lathe(outline_of(outline)), peel, 0.7), Skin(stalk, _STALK), Skin(leaf, _LEAF)]
    return Thing("apple", skins, [_ball(0.032)], 0.13, 0.034)


def orange() -> Thing:
    angles = np.linspace(0, np.pi, 13)
    ball = lathe(list(zip(0.032 * np.sin(angles), 0.031 * (1 - np.cos(angles)), strict=True)))
    peel = mottled([(1, 0.52, 0.04)] * 2, (0.82, 0.33, 0), grain=(0.9, 0.6), amount=0.7, size=256)
    button = {"type": "ellipsoid", "size": "0.0035 0.003 0.0012", "pos": "0 0 0.062"}
    return Thing("orange", [Skin(ball, peel, 0.35), Skin(button, _LEAF)], [_ball(0.031)], 0.13, 0.033)


def lemon() -> Thing:
    outline = [(-42, 0.3), (-38, 5), (-32, 12), (-20, 22), (0, 26), (20, 22), (32, 12), (38, 5), (42, 0.3)]
    length, girth = smooth(outline).T
    path = _in_metres(np.stack([length, np.zeros_like(length), np.full_like(length, 26)], axis=-1))
    peel = mottled([(0.75, 0.75, 0.1), *[(1, 0.88, 0.08)] * 4], (0.85, 0.7, 0), (0.7, 0.7), 0.6, 256)
    solid = {"type": "ellipsoid", "size": "0.037 0.026 0.026", "pos": "0 0 0.026"}
    return Thing("lemon", [Skin(tube(path, girth / 1000, (0, 0, 1)), peel)], [solid], 0.09, 0.043)


def banana() -> Thing:
    angles = np.linspace(-0.85, 0.95, 48)
    heights = np.full_like(angles, 0.016)
    path = np.stack([0.09 * np.sin(angles), 0.09 * np.cos(angles) - 0.078, heights], axis=-1)
    girth = np.interp(
        np.linspace(0, 1, 48),
        [0, 0.02, 0.12, 0.3, 0.6, 0.78, 0.88, 0.99, 1],
        [0.2, 4, 12, 16, 16, 12, 5, 5, 0.2],
    )
    ripe: Rgb = (0.98, 0.83, 0.2)
    peel = mottled(
        [_STALK, *[ripe] * 14, (0.65, 0.7, 0.15), (0.55, 0.6, 0.15), _STALK], (0.6, 0.42, 0.1), (5, 0.7), 0.2
    )
    solids = [
        {"type": "capsule", "fromto": numbers([*start, *end]), "size": "0.0155"}
        for start, end in pairwise(path[[6, 16, 27, 37]])
    ]
    return Thing("banana", [Skin(tube(path, girth / 1000, (0, 0, 1), 0.05), peel, 0.15)], solids, 0.11, 0.08)


def donut() -> Thing:
    angles = np.linspace(-np.pi / 2, 1.5 * np.pi, 17)
    ring = lathe(list(zip(0.022 + 0.0125 * np.cos(angles), 0.0135 * (1 + np.sin(angles)), strict=True)))
    dough: Rgb = (0.85, 0.6, 0.28)
    icing: Rgb = (0.97, 0.52, 0.68)
    shades = [dough] * 4 + [icing] * 6 + [dough] * 3
    skins = [Skin(ring, mottled(shades, dough, grain=(2, 2), amount=0.1))]
    rng = np.random.default_rng(0)
    for index, around in enumerate(np.linspace(0, 2 * np.pi, 26, endpoint=False)):
        over = rng.uniform(0.9, 2.1)
        radius = 0.022 + 0.0125 * np.cos(over)
        height = 0.0135 * (1 + np.sin(over))
        place = numbers([radius * np.cos(around), radius * np.sin(around), height])
        sprinkle = {"type": "box", "size": "0.0025 0.0008 0.0008", "pos": place, "euler": f"0 0 {3 * index}"}
        skins.append(Skin(sprinkle, PAINTS[("white", "yellow", "blue")[index % 3]]))
    solid = {"type": "cylinder", "size": "0.033 0.013", "pos": "0 0 0.013"}
    return Thing("donut", skins, [solid], 0.05, 0.036)


def block(color: str) -> Thing:
    cube = {"type": "box", "size": "0.0225 0.0225 0.0225", "pos": "0 0 0.0225"}
    grain = mottled([PAINTS[color]] * 2, (0.12, 0.08, 0.04), grain=(0.8, 10), amount=0.16)
    return Thing("block", [Skin(rounded_cube(0.045, 0.003), grain, 0.5)], [cube], 0.06, 0.032)


def bowl(color: str) -> Thing:
    outside = [(0, 0), (45, 0), (50, 3), (70, 18), (85, 40), (92, 60)]
    inside = [(90, 62), (87, 60), (80, 41), (66, 22), (46, 8), (25, 6), (0, 6)]
    solids = vessel([(47, 5), (68, 20), (82, 40), (89.5, 61)], floor=6)
    skins = [Skin(lathe(outline_of(outside + inside)), PAINTS[color], 0.6)]
    return Thing("bowl", skins, solids, 0.22, 0.093, [round_hollow(0.087, floor=0.006, rim=0.062)])


def large_bowl(color: str) -> Thing:
    outside = [(0, 0), (50, 0), (105, 0), (116, 6), (126, 30), (132, 54)]
    inside = [(130, 56), (127, 54), (121, 30), (112, 11), (102, 6), (50, 6), (0, 6)]
    skins = [Skin(lathe(outline_of(outside + inside)), PAINTS[color], 0.6)]
    solids = vessel([(112, 5), (129.5, 55)], floor=6, staves=24)
    return Thing("bowl", skins, solids, 0.6, 0.133, [round_hollow(0.127, floor=0.006, rim=0.056)])


def mug(color: str) -> Thing:
    outside = [(0, 0), (39, 0), (43, 4), (44, 40), (44, 83)]
    inside = [(42, 85), (40, 83), (40, 40), (39, 9), (35, 6), (0, 6)]
    grip = _in_metres(
        smooth([(42, 0, 68), (58, 0, 70), (69, 0, 56), (68, 0, 36), (56, 0, 22), (42, 0, 19)], 21)
    )
    skins = [
        Skin(mesh, PAINTS[color], 0.6)
        for mesh in (lathe(outline_of(outside + inside)), tube(grip, 0.0055, (0, 1, 0)))
    ]
    handle = [
        {"type": "capsule", "fromto": numbers([*a, *b]), "size": "0.005"} for a, b in pairwise(grip[2::4])
    ]
    solids = vessel([(42, 3), (42, 85)], floor=6) + handle
    return Thing("mug", skins, solids, 0.25, 0.075, [round_hollow(0.04, floor=0.006, rim=0.085)])


def plate(color: str = "white") -> Thing:
    outline = [(0, 0), (62, 0), (76, 8), (96, 16), (96, 18), (86, 16), (74, 13), (66, 8), (35, 7), (0, 7)]
    glaze = [PAINTS[color]] * 19
    glaze[10] = PAINTS["blue" if color == "white" else "white"]
    skins = [Skin(lathe(outline_of(outline)), mottled(glaze, PAINTS[color], (1, 1), 0), 0.4)]
    return Thing("plate", skins, vessel([(64, 5), (76, 11), (96, 16)], floor=7), 0.3, 0.097)


def _in_metres(millimetres: Floats) -> Floats:
    return millimetres / 1000


def outline_of(millimetres: Sequence[tuple[float, float]]) -> list[tuple[float, float]]:
    """The same (radius, height) points in metres."""
    return [(radius / 1000, height / 1000) for radius, height in millimetres]


def _ball(radius: float) -> Geom:
    return {"type": "sphere", "size": str(radius), "pos": f"0 0 {radius}"}


def vessel(wall: Sequence[tuple[float, float]], floor: float, staves: int = 16) -> list[Geom]:
    """A disc and rings of staves. `wall` is (radius, height) points, and all is in millimetres."""
    outline = outline_of(wall)
    solids = [disc_geom(outline[0][0], 0, floor / 1000)]
    for lower, upper in pairwise(outline):
        solids += stave_geoms(lower, upper, staves, _VESSEL_WALL)
    return solids
