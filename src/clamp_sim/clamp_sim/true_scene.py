"""The simulator's truth as a scene, under the simulator's own names, to score goals against."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.scene import FIXTURE_STATES, TABLE, Entity, Kind, Relation, Scene
from clamp_sim.mjcf import Fitting
from clamp_sim.teaching import taught_cell
from clamp_sim.truth import own_bounds, true_center, true_relations
from clamp_sim.world import World

# A surface is at least this wide, and at most this share of its width high.
_SURFACE_WIDTH = 0.1
_SURFACE_ASPECT = 0.22
_NO_BOX = (0, 0, 0, 0)


def true_scene(world: World) -> Scene:
    """What flawless perception would report now, hidden things included."""
    entities = [_thing_entity(world, name) for name in world.things]
    entities += [_fitting_entity(fitting) for fitting in world.fittings.values()]
    relations = [*whole_relations(world), *(Relation("on", name, TABLE) for name in world.fittings)]
    zones = taught_cell((), world.zones).work_box.zones
    return replace(scene_with(entities, relations), camera_pose=_camera_pose(world), zones=zones)


def whole_relations(world: World) -> set[Relation]:
    """The true relations, with what lies on a lid, a drawer or a door as on the whole fitting."""
    fitting_of = {fitting.part: name for name, fitting in world.fittings.items()}
    return {replace(r, target=fitting_of.get(r.target, r.target)) for r in true_relations(world)}


def scene_with(entities: Iterable[Entity], relations: Iterable[Relation]) -> Scene:
    """`relations` may include the states of fixtures."""
    ordered = sorted(relations)
    states = tuple(relation for relation in ordered if relation.kind in FIXTURE_STATES)
    others = tuple(relation for relation in ordered if relation.kind not in FIXTURE_STATES)
    return Scene(tuple(entities), others, states=states)


def _camera_pose(world: World) -> Floats:
    """Only its direction to the right counts."""
    setup = world.camera_setup
    pose = np.eye(4)
    if setup.is_on_wrist:
        pose[:3, 0] = world.data.cam_xmat[0].reshape(3, 3)[:, 0]
    else:
        pose[:3, 0] = np.cross(np.subtract(setup.target, setup.place), [0, 0, 1])
    return pose


def _thing_entity(world: World, name: str) -> Entity:
    thing = world.things[name]
    x, y, height = vector3(np.ptp(own_bounds(world.model, world.data, name), axis=0))
    width, length = sorted([x, y])
    kind: Kind = "object"
    if thing.hollows:
        kind = "container"
    elif width > _SURFACE_WIDTH and height < _SURFACE_ASPECT * width:
        kind = "surface"
    center = true_center(world, name)
    axis = world.data.body(name).xmat.reshape(3, 3)[:, 0 if x >= y else 1]
    yaw = math.atan2(axis[1], axis[0])
    return Entity(name, thing.label, thing.color, kind, _NO_BOX, center, (length, width, height), yaw)


def _fitting_entity(fitting: Fitting) -> Entity:
    body = fitting.fixture.body
    label = fitting.name.replace("_", " ")
    return Entity(fitting.name, label, "", "fixture", _NO_BOX, body.center, body.size)
