"""Small depth images and point clouds of boxes and bowls, made with no simulator. Lengths are in metres."""

from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np

from clamp_core.arrays import rotate_z
from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.convex import Convex
from clamp_core.depth_view import SCENE_WIDTH, DepthView
from clamp_core.frame import Frame, Intrinsics
from clamp_core.scene import Opening
from perception_bridge.geometry.flying_pixels import veil_in
from perception_bridge.geometry.lift import Shape
from perception_bridge.geometry.outline import Outline
from perception_bridge.geometry.robot_pixels import find_robot
from perception_bridge.geometry.table import Tabletop
from tests.perception_bridge.blocks import CX, CY, FOCAL, SHAPE, looking_from, pinhole_rays

CAMERA = looking_from((0.8, 0.0, 0.45))

DRAWER = Fixture(
    kind="slide",
    shut=(0.52, 0.0, 0.06),
    open=(0.64, 0.0, 0.06),
    body=Volume(center=(0.4, 0.0, 0.05), size=(0.18, 0.2, 0.1)),
    inside=Volume(center=(0.55, 0.0, 0.05), size=(0.1, 0.16, 0.06)),
)
CANISTER = Fixture(
    kind="lid",
    shut=(0.45, -0.1, 0.115),
    open=(0.45, 0.1, 0.02),
    body=Volume(center=(0.45, -0.1, 0.05), size=(0.12, 0.12, 0.1)),
    inside=Volume(center=(0.45, -0.1, 0.05), size=(0.11, 0.11, 0.09)),
)


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    size: tuple
    bottom: float = 0.0
    yaw: float = 0.0

    def depths(self, origin, directions):
        """Along each ray, or infinity where it misses."""
        half = np.array(self.size) / 2
        origin = rotate_z(origin - (self.x, self.y, self.bottom + half[2]), -self.yaw)
        directions = rotate_z(directions, -self.yaw)
        low, high = (-half - origin) / directions, (half - origin) / directions
        enters = reduce(np.maximum, np.minimum(low, high).T).T
        leaves = reduce(np.minimum, np.maximum(low, high).T).T
        return np.where(enters < leaves, enters, np.inf)

    def solid(self, margin=0.015):
        """As the executor describes a part of the robot."""
        corners = np.array(list(product((-0.5, 0.5), repeat=3))) * self.size
        center = (self.x, self.y, self.bottom + self.size[2] / 2)
        return Convex.around(rotate_z(corners, self.yaw) + center).grown(margin)


def open_box(x, y, side, height, wall=0.008):
    """A floor and four walls."""
    out = (side - wall) / 2
    return [
        Box(x, y, (side, side, wall)),
        *(Box(x + offset, y, (wall, side, height)) for offset in (-out, out)),
        *(Box(x, y + offset, (side, wall, height)) for offset in (-out, out)),
    ]


def view(*things, camera=CAMERA):
    """The frame, its true tabletop, and a mask for each thing, which is a box or a list of boxes."""
    origin = camera[:3, 3]
    directions = np.dstack([pinhole_rays(), np.ones(SHAPE)]) @ camera[:3, :3].T
    layers = [-origin[2] / directions[..., 2]]
    for thing in things:
        boxes = thing if isinstance(thing, list) else [thing]
        layers.append(np.min([box.depths(origin, directions) for box in boxes], axis=0))
    depth, nearest = np.min(layers, axis=0), np.argmin(layers, axis=0)
    frame = Frame(np.full((*SHAPE, 3), 128, np.uint8), depth, Intrinsics(FOCAL, FOCAL, CX, CY), camera)
    points = origin + directions * depth[..., None]
    raised = points[..., 2] > 0.005
    masks = [nearest == number for number in range(1, len(layers))]
    view = DepthView.coarse(frame.depth, frame.intrinsics, camera, SCENE_WIDTH)
    veil = veil_in(frame.depth, frame.intrinsics.fx)
    robot = find_robot(frame, ())
    return frame, Tabletop(camera, 0.0, points, points[..., 2], raised, ~raised, robot, view, veil), masks


def patch(x, y, z, length, width=None, spacing=0.004):
    """Points that cover a level rectangle."""
    width = width or length
    xs, ys = (np.linspace(-side / 2, side / 2, round(side / spacing) + 1) for side in (length, width))
    return np.array([(x + dx, y + dy, z) for dx in xs for dy in ys])


def solid(x=0.5, y=0.0, side=0.05, lowest=0.0, height=0.05, kind="object"):
    """The shape of a square thing. A container's floor is 5 mm thick."""
    top = lowest + height
    points = patch(x, y, top, side, spacing=side / 12)
    floors = {"container": lowest + 0.005, "surface": top}
    opening = Opening((x, y), 0.45 * side, floors[kind]) if kind in floors else None
    return Shape(points, Outline(points), lowest, top, np.array([x, y]), side, side, 0.0, kind, opening)


@dataclass(frozen=True)
class Bowl:
    """Half of a thin ball. It may be tilted towards +x."""

    x: float
    y: float
    radius: float
    bottom: float = 0.0
    tilt: float = 0.0

    def depths(self, origin, directions):
        start = origin - (self.x, self.y, self.bottom + self.radius)
        a, b = (directions**2).sum(axis=-1), directions @ start
        reach = b**2 - a * (start @ start - self.radius**2)
        up = np.array([np.sin(self.tilt), 0, np.cos(self.tilt)])
        hits = []
        for sign in (-1, 1):
            depth = (-b + sign * np.sqrt(np.maximum(reach, 0))) / a
            is_under_rim = (start + directions * depth[..., None]) @ up < 0
            hits.append(np.where((reach > 0) & is_under_rim, depth, np.inf))
        return np.minimum(*hits)
