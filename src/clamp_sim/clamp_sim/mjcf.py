"""Adds things to the robot cell's model. Metres and radians, in the robot's base frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

import numpy as np

from clamp_core.cell.fixtures import Fixture
from clamp_core.engine import load_mujoco
from clamp_core.robot.model import Robot
from clamp_core.scene import TABLE
from clamp_sim.camera_setup import FIELD_OF_VIEW, CameraSetup
from clamp_sim.furniture import Furniture
from clamp_sim.robot_body import add_robot
from clamp_sim.surfaces import TriangleMesh, mottled, numbers, png
from clamp_sim.thing import Geom, Skin, Span, Thing, box_geom

HAND = "someone's hand"
"""A body that only the `hand` fault moves. It waits out of sight."""
HAND_SIZE = (0.18, 0.09, 0.03)
SOLID_GROUP = 3
"""MuJoCo's group of the shapes by which things collide. Cameras do not see it."""

_HAND_WAITS_AT = "0 -20 0"
_HAND_COLOR = "0.87 0.66 0.54 1"
# Rolling friction stands for the dents and flats that keep real fruit from rolling away.
_SOLID = {"group": str(SOLID_GROUP), "condim": "6", "friction": "0.8 0.01 0.002", "solref": "0.008 1"}
_LOOSE = {"type": "free"}
_SKIN = {"contype": "0", "conaffinity": "0", "mass": "0"}
# A vessel's first solid is its base, which carries much of the weight of a real one too.
_BASE_SHARE = 0.3
_EVEN_SHARE = 0.7
_TAPE = {"rgba": "0.25 0.25 0.25 1"}
_TAPE_WIDTH = 0.004
_TAPE_THICKNESS = 0.0003


@dataclass(frozen=True)
class Placement:
    """Where a thing starts. `z` is the height of its underside."""

    name: str
    thing: Thing
    x: float
    y: float
    yaw: float = 0.0
    z: float = 0.0
    fixed_to: str | None = None
    """The table or the thing that it is fastened to. None if it is loose."""


@dataclass(frozen=True)
class Fitting:
    """Where a piece of furniture is fastened to the table."""

    name: str
    furniture: Furniture
    x: float
    y: float
    yaw: float = 0.0
    is_taught: bool = True

    @property
    def fixture(self) -> Fixture:
        return self.furniture.fixture_at(self.x, self.y, self.yaw)

    @property
    def part(self) -> str:
        """The name of the body that moves, and of its joint."""
        return f"{self.name} part"


@dataclass(frozen=True)
class MarkedZone:
    """A named rectangle of the table, outlined with tape."""

    name: str
    x: Span
    y: Span


def read_bare_cell() -> Element:
    """The MJCF of the table and its light."""
    return fromstring((files("clamp_sim") / "cell.xml").read_text(encoding="utf-8"))


def compile_model(
    robot: Robot,
    placements: Sequence[Placement],
    fittings: Sequence[Fitting] = (),
    camera: CameraSetup | None = None,
    zones: Sequence[MarkedZone] = (),
) -> Any:
    """An `MjModel` with a body for each link and each thing, and two for each fitting, by their own names."""
    builder = _ModelBuilder(robot)
    for placed in placements:
        builder.add_body(placed, None if placed.fixed_to else _LOOSE)
    for fitting in fittings:
        builder.add_fitting(fitting)
    for zone in zones:
        builder.add_zone(zone)
    builder.add_camera(camera or CameraSetup())
    builder.add_hand()
    return builder.compile()


class _ModelBuilder:
    def __init__(self, robot: Robot) -> None:
        self._root = read_bare_cell()
        add_robot(self._root, robot)
        self._tool = next(body for body in self._root.iter("body") if body.get("name") == robot.tool)
        self._assets = SubElement(self._root, "asset")
        self._world = SubElement(self._root, "worldbody")
        wood = mottled([(0.74, 0.64, 0.52)] * 2, (0.6, 0.48, 0.36), grain=(40, 1.2), amount=0.6, size=512)
        self._images = {f"{TABLE}.png": png(wood)}

    def add_body(self, placed: Placement, joint: Geom | None) -> None:
        position = numbers([placed.x, placed.y, placed.z])
        body = SubElement(self._world, "body", name=placed.name, pos=position, euler=f"0 0 {placed.yaw}")
        if joint:
            SubElement(body, "joint", joint, name=placed.name)
        thing = placed.thing
        for index, (solid, share) in enumerate(zip(thing.solids, _mass_shares(thing), strict=True)):
            if isinstance(solid, TriangleMesh):
                name = f"{placed.name} solid {index}"
                SubElement(self._assets, "mesh", solid.attributes(), name=name)
                solid = {"type": "mesh", "mesh": name}
            SubElement(body, "geom", _SOLID | solid, mass=str(share * thing.mass))
        for index, skin in enumerate(thing.skins):
            self._add_skin(body, f"{placed.name}_{index}", skin)

    def add_fitting(self, fitting: Fitting) -> None:
        furniture = fitting.furniture
        place = (fitting.x, fitting.y, fitting.yaw)
        self.add_body(Placement(fitting.name, furniture.frame, *place), None)
        self.add_body(Placement(fitting.part, furniture.part, *place), furniture.joint or _LOOSE)
        if furniture.joint:
            contact = SubElement(self._root, "contact")
            SubElement(contact, "exclude", body1=fitting.name, body2=fitting.part)

    def add_zone(self, zone: MarkedZone) -> None:
        half = _TAPE_WIDTH / 2
        height = (0, _TAPE_THICKNESS)
        strips = [box_geom((x - half, x + half), zone.y, height) for x in zone.x]
        strips += [box_geom(zone.x, (y - half, y + half), height) for y in zone.y]
        for strip in strips:
            SubElement(self._world, "geom", _SKIN | _TAPE | strip)

    def add_camera(self, setup: CameraSetup) -> None:
        mount = self._tool if setup.is_on_wrist else self._world
        camera = SubElement(mount, "camera", name="rgbd", fovy=str(math.degrees(FIELD_OF_VIEW)))
        camera.set("pos", numbers(setup.place))
        camera.set("xyaxes", numbers(np.concatenate(setup.image_axes())))

    def add_hand(self) -> None:
        hand = SubElement(self._world, "body", name=HAND, mocap="true", pos=_HAND_WAITS_AT)
        SubElement(
            hand, "geom", name=HAND, type="box", size=numbers(np.array(HAND_SIZE) / 2), rgba=_HAND_COLOR
        )

    def compile(self) -> Any:
        return load_mujoco().MjModel.from_xml_string(tostring(self._root, encoding="unicode"), self._images)

    def _add_skin(self, body: Element, name: str, skin: Skin) -> None:
        material = SubElement(self._assets, "material", name=name, specular=str(skin.shine), shininess="0.6")
        material.set("emission", str(skin.glow))
        if isinstance(skin.look, tuple):
            material.set("rgba", numbers([*skin.look, 1]))
        else:
            self._images[f"{name}.png"] = png(skin.look)
            SubElement(self._assets, "texture", name=name, type="2d", file=f"{name}.png")
            material.set("texture", name)
        if isinstance(skin.shape, dict):
            SubElement(body, "geom", _SKIN | skin.shape, material=name)
        else:
            SubElement(self._assets, "mesh", skin.shape.attributes(), name=name)
            SubElement(body, "geom", _SKIN, type="mesh", mesh=name, material=name)


def _mass_shares(thing: Thing) -> list[float]:
    if thing.volumes:
        return [volume / sum(thing.volumes) for volume in thing.volumes]
    shares = [_EVEN_SHARE / len(thing.solids)] * len(thing.solids)
    shares[0] += _BASE_SHARE
    return shares
