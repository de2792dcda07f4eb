"""Tasks of a lab's bench, in which things must fit."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.furniture import STEEL
from clamp_sim.objects import PAINTS
from clamp_sim.scenes.schema import ThingEntry
from clamp_sim.scenes.things import ThingMaker
from clamp_sim.tasks.layout import scatter
from clamp_sim.tasks.props import blocks, paints
from clamp_sim.tasks.task import SimTask
from clamp_sim.thing import Skin, Thing, disc_geom

_VIAL_RADIUS = 0.011
_VIAL_HEIGHT = 0.08
_GLASS = (0.8, 0.86, 0.88)


def vials(seed: int) -> SimTask:
    """Three vials, each upright into a hole of a rack."""
    rng = np.random.default_rng(seed)
    color, *_ = paints(rng)
    rack = _shape("rack", shape="rack", size=(0.1, 0.2, 0.035), holes=(2, 4), hole_width=0.03, color=color)
    tubes = {f"vial_{number}": _vial() for number in (1, 2, 3)}
    goal = [Relation("in", name, "rack") for name in tubes]
    return SimTask("put all the vials in the rack", goal, scatter({"rack": rack} | tubes, rng))


def kitting(seed: int) -> SimTask:
    """Two blocks and a banana into a tray that takes the banana only lengthwise."""
    rng = np.random.default_rng(seed)
    color, *others = paints(rng)
    tray = _shape("tray", shape="bin", size=(0.14, 0.26, 0.035), color=color, mass=0.5)
    parts = blocks(others[:2]) | {"banana": objects.banana()}
    goal = [Relation("in", name, "tray") for name in parts]
    return SimTask("put the blocks and the banana in the tray", goal, scatter({"tray": tray} | parts, rng))


def _shape(name: str, **keys: Any) -> Thing:
    entry = ThingEntry.model_validate({"at": (0, 0), **keys})
    return ThingMaker(Path()).make(name, entry, towards_robot=(-1, 0))


def _vial() -> Thing:
    """With a neck and a crimped cap. It collides as a plain cylinder."""
    width = 2 * _VIAL_RADIUS
    plain = _shape("vial", shape="cylinder", size=(width, width, _VIAL_HEIGHT), mass=0.02, color="white")
    skins = [
        Skin(disc_geom(_VIAL_RADIUS, 0, 0.06), _GLASS, 0.8),
        Skin(disc_geom(0.65 * _VIAL_RADIUS, 0.06, 0.068), _GLASS, 0.8),
        Skin(disc_geom(0.9 * _VIAL_RADIUS, 0.068, 0.076), STEEL, 0.8),
        Skin(disc_geom(0.92 * _VIAL_RADIUS, 0.076, _VIAL_HEIGHT), PAINTS["blue"], 0.8),
    ]
    return replace(plain, skins=skins)
