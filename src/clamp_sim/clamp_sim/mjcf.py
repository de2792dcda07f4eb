"""Adds things to the robot cell's model."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from clamp_core.cell.fixtures import Fixture
from clamp_sim.engine import load_mujoco
from clamp_sim.furniture import Furniture
from clamp_sim.objects import Geom, Skin, Thing
from clamp_sim.surfaces import Mesh, mottled, numbers, png

# Rolling friction stands for the dents and flats that keep real fruit from rolling away.
_SOLID = {"group": "3", "condim": "6", "friction": "0.8 0.01 0.002", "solref": "0.008 1"}
_LOOSE = {"type": "free"}
_SKIN = {"contype": "0", "conaffinity": "0", "mass": "0"}


@dataclass(frozen=True)
class Placement:
    name: str
    thing: Thing
    x: float
    y: float
    yaw: float = 0.0
    z: float = 0.0


@dataclass(frozen=True)
class Fitting:
    name: str
    furniture: Furniture
    x: float
    y: float
    yaw: float = 0.0

    @property
    def fixture(self) -> Fixture:
        return self.furniture.fixture_at(self.x, self.y, self.yaw)

    @property
    def part(self) -> str:
        """The name of the body that moves, and of its joint."""
        return f"{self.name} part"


def compile_model(placements: Sequence[Placement], fittings: Sequence[Fitting] = ()) -> Any:
    root = fromstring((files("clamp_sim") / "cell.xml").read_text(encoding="utf-8"))
    assets, world = SubElement(root, "asset"), SubElement(root, "worldbody")
    images = {"table.png": png(mottled([(0.74, 0.64, 0.52)] * 2, (0.6, 0.48, 0.36), (40, 1.2), 0.6, 512))}

    def add_body(placed: Placement, joint: Geom | None) -> None:
        position = numbers([placed.x, placed.y, placed.z])
        body = SubElement(world, "body", name=placed.name, pos=position, euler=f"0 0 {placed.yaw}")
        if joint:
            SubElement(body, "joint", joint, name=placed.name)
        # A vessel's first piece is its base, which carries most of the weight of a real one too.
        count = len(placed.thing.solids)
        for index, solid in enumerate(placed.thing.solids):
            share = 0.7 / count + (0.3 if index == 0 else 0)
            SubElement(body, "geom", _SOLID | solid, mass=str(share * placed.thing.mass))
        for index, skin in enumerate(placed.thing.skins):
            _add_skin(body, assets, images, f"{placed.name}_{index}", skin)

    for placed in placements:
        add_body(placed, _LOOSE)
    for fitting in fittings:
        furniture, place = fitting.furniture, (fitting.x, fitting.y, fitting.yaw)
        add_body(Placement(fitting.name, furniture.frame, *place), None)
        add_body(Placement(fitting.part, furniture.part, *place), furniture.joint or _LOOSE)
        if furniture.joint:
            SubElement(SubElement(root, "contact"), "exclude", body1=fitting.name, body2=fitting.part)
    return load_mujoco().MjModel.from_xml_string(tostring(root, encoding="unicode"), images)


def _add_skin(body: Element, assets: Element, images: dict[str, bytes], name: str, skin: Skin) -> None:
    material = SubElement(assets, "material", name=name, specular=str(skin.shine), shininess="0.6")
    if isinstance(skin.look, tuple):
        material.set("rgba", numbers([*skin.look, 1]))
    else:
        images[f"{name}.png"] = png(skin.look)
        SubElement(assets, "texture", name=name, type="2d", file=f"{name}.png")
        material.set("texture", name)
    if isinstance(skin.shape, Mesh):
        SubElement(assets, "mesh", skin.shape.attributes(), name=name)
        SubElement(body, "geom", _SKIN, type="mesh", mesh=name, material=name)
    else:
        SubElement(body, "geom", _SKIN | skin.shape, material=name)
