"""From the entries of a scene file to things."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from clamp_sim import objects
from clamp_sim.objects import PAINTS
from clamp_sim.scenes import shapes
from clamp_sim.scenes.errors import SceneValueError
from clamp_sim.scenes.schema import ThingEntry
from clamp_sim.thing import Skin, Thing

if TYPE_CHECKING:
    from clamp_sim.scenes.mesh_geometry import MeshGeometry

MAX_MESH_FILES = 10

_PAINTED_KINDS: dict[str, Callable[[str], Thing]] = {
    "apple": objects.apple,
    "block": objects.block,
    "bowl": objects.bowl,
    "mug": objects.mug,
    "plate": objects.plate,
}
_NATURAL_KINDS: dict[str, Callable[[], Thing]] = {
    "orange": objects.orange,
    "lemon": objects.lemon,
    "banana": objects.banana,
    "donut": objects.donut,
}
_USUAL_COLORS = {
    "apple": "red",
    "block": "red",
    "bowl": "blue",
    "mug": "white",
    "plate": "white",
    "orange": "orange",
    "lemon": "yellow",
    "banana": "yellow",
    "donut": "pink",
}
_PLAIN_SHAPES = {
    "box": shapes.box,
    "cylinder": shapes.cylinder,
    "sphere": shapes.sphere,
    "bin": shapes.open_bin,
    "tube": shapes.open_tube,
}
# That of a light wood, in kilograms a cubic metre.
_DENSITY = 600
_LEAST_MASS = 0.005
# The light comes from above, so without this an upright white side would look gray.
_WHITE_GLOW = 0.35
_SPELLINGS = {"grey": "gray"}


class ThingMaker:
    """Reads each mesh file once. Paths are taken from `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._meshes: dict[tuple[Path, float], MeshGeometry] = {}

    def make(self, name: str, entry: ThingEntry, towards_robot: tuple[float, float]) -> Thing:
        """`towards_robot` is in the thing's own frame. Raises `SceneValueError` with the entry's key."""
        label, color = _label_and_color(name, entry)
        if entry.kind:
            thing = _thing_of_kind(entry.kind, color)
        elif entry.mesh:
            thing = _thing_of_mesh(self._geometry(entry.mesh, entry.scale or 1.0), color)
        else:
            thing = _thing_of_shape(_shape_geometry(entry, towards_robot), color)
        if color == "white":
            thing = replace(thing, skins=[replace(skin, glow=_WHITE_GLOW) for skin in thing.skins])
        return replace(thing, label=label, color=color, mass=entry.mass or thing.mass)

    def _geometry(self, file: Path, scale: float) -> "MeshGeometry":
        # Most scenes have no mesh, and these take a while to import.
        from clamp_sim.scenes.mesh_files import read_mesh
        from clamp_sim.scenes.mesh_geometry import mesh_geometry

        # Path.expanduser raises for an unknown user, where a shell leaves the name as it is.
        path = self._folder / os.path.expanduser(file)  # noqa: PTH111
        if (path, scale) not in self._meshes:
            if len(self._meshes) == MAX_MESH_FILES:
                raise SceneValueError(f"a scene may have at most {MAX_MESH_FILES} different meshes.", "mesh")
            self._meshes[path, scale] = mesh_geometry(read_mesh(path, scale))
        return self._meshes[path, scale]


def _label_and_color(name: str, entry: ThingEntry) -> tuple[str, str]:
    """`soup_can_2` is a `soup can`, and `blue_block` is a `block` that is blue unless its entry says not."""
    first, *rest = re.findall(r"[a-z0-9]+", re.sub(r"\d+$", "", name))
    named = _SPELLINGS.get(first, first)
    given = _SPELLINGS.get(entry.color or "", entry.color)
    if rest and named in PAINTS and given in (None, named):
        return " ".join(rest), named
    return " ".join([first, *rest]), given or _USUAL_COLORS.get(entry.kind or "", "gray")


def _thing_of_kind(kind: str, color: str) -> Thing:
    if kind in _PAINTED_KINDS:
        return _PAINTED_KINDS[kind](color)
    thing = _NATURAL_KINDS[kind]()
    if color == _USUAL_COLORS[kind]:
        return thing
    peel, *trimmings = thing.skins
    return replace(thing, skins=[replace(peel, look=PAINTS[color]), *trimmings])


def _shape_geometry(entry: ThingEntry, towards_robot: tuple[float, float]) -> shapes.ShapeGeometry:
    assert entry.shape and entry.size, "the schema requires them of what has no kind and no mesh"
    if entry.holes and entry.hole_width:
        return shapes.rack(entry.size, entry.holes, entry.hole_width)
    if entry.shape == "shelf":
        return shapes.shelf(entry.size, towards_robot)
    return _PLAIN_SHAPES[entry.shape](entry.size)


def _thing_of_shape(geometry: shapes.ShapeGeometry, color: str) -> Thing:
    skins = [Skin(geom, PAINTS[color]) for geom in geometry.geoms]
    return Thing("", skins, geometry.geoms, _mass_of(geometry.volume), geometry.radius, geometry.hollows)


def _thing_of_mesh(geometry: "MeshGeometry", color: str) -> Thing:
    skins = [Skin(geometry.skin, PAINTS[color])]
    mass = _mass_of(sum(geometry.volumes))
    return Thing("", skins, geometry.pieces, mass, geometry.radius, geometry.hollows, geometry.volumes)


def _mass_of(volume: float) -> float:
    return max(_LEAST_MASS, _DENSITY * volume)
