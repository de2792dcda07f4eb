"""What is really where, for scoring a run. Perception and the executor never see this."""

import math
from typing import Literal

import numpy as np

from clamp_core.arrays import Vector3, vector3
from clamp_core.scene import TABLE, Relation
from clamp_sim.mjcf import Fitting
from clamp_sim.world import World

_FLOOR = "floor"
_SHUT_WITHIN = 0.012


def true_center(world: World, name: str) -> Vector3:
    return vector3(world.data.body(name).xipos)


def true_relations(world: World) -> set[Relation]:
    """From poses and contacts. A thing that leans on several others is on each of them."""
    relations = {Relation(_state(world, fitting), name) for name, fitting in world.fittings.items()}
    for name in world.things:
        touched = _touched(world, name)
        if {"left_finger", "right_finger"} <= touched.keys():
            relations.add(Relation("held", name))
        elif containers := [
            *(other for other in world.things if other != name and _inside(world, name, other)),
            *(other for other, fitting in world.fittings.items() if _in_fitting(world, name, fitting)),
        ]:
            relations |= {Relation("in", name, container) for container in containers}
        else:
            relations |= {Relation("on", name, other) for other, supports in touched.items() if supports}
    return _with_heaps(world, relations)


def _with_heaps(world: World, relations: set[Relation]) -> set[Relation]:
    """What lies on a bowl's contents, within its rim, is in it too."""
    heaped = {
        Relation("in", upper.subject, lower.target)
        for upper in relations
        for lower in relations
        if (upper.kind, lower.kind, upper.target) == ("on", "in", lower.subject)
        and lower.target in world.things
        and (rim := world.things[lower.target].rim)
        and math.dist(true_center(world, upper.subject)[:2], world.data.body(lower.target).xpos[:2]) < rim[0]
    }
    return heaped | {r for r in relations if r.subject not in {h.subject for h in heaped}}


def _state(world: World, fitting: Fitting) -> Literal["open", "closed", "ajar"]:
    part, fixture = world.data.body(fitting.part), fitting.fixture
    handle = part.xpos + part.xmat.reshape(3, 3) @ fitting.furniture.fixture.shut
    if math.dist(handle, fixture.shut) < _SHUT_WITHIN:
        return "closed"
    lid_is_off = fixture.kind == "lid" and fixture.body.depth_of(handle) < -_SHUT_WITHIN
    return "open" if lid_is_off or math.dist(handle, fixture.open) < 2 * _SHUT_WITHIN else "ajar"


def _in_fitting(world: World, name: str, fitting: Fitting) -> bool:
    own, rides = fitting.furniture.fixture, fitting.furniture.joint is not None
    carrier = world.data.body(fitting.part if rides else fitting.name)
    center = carrier.xmat.reshape(3, 3).T @ (np.array(true_center(world, name)) - carrier.xpos)
    center = own.moved(center, own.handle_at(1)) if rides else center
    return bool(own.inside.depth_of(center) > 0 and own.inside.bottom < center[2] < own.inside.top)


def _inside(world: World, name: str, container: str) -> bool:
    rim = world.things[container].rim
    if rim is None or world.things[name].radius > 2 * rim[0]:
        return False
    body = world.data.body(container)
    axes = body.xmat.reshape(3, 3)
    x, y, z = axes.T @ (np.array(true_center(world, name)) - body.xpos)
    base = (axes.T @ (world.data.body(name).xpos - body.xpos))[2]
    # A thing's origin is its underside only until it rolls.
    underside = z - world.model.body(name).ipos[2]
    off_the_table = min(z, base) > 0.002
    return bool(
        axes[2, 2] > 0.8 and math.hypot(x, y) < rim[0] and off_the_table and underside < rim[1] - 0.005
    )


def _touched(world: World, name: str) -> dict[str, bool]:
    """Each body in contact, and whether it pushes up from below."""
    model, own = world.model, world.model.body(name).id
    touched: dict[str, bool] = {}
    for contact in world.data.contact:
        for mine, other, sign in ((*contact.geom, -1), (*contact.geom[::-1], 1)):
            if model.geom_bodyid[mine] == own:
                fixed = model.geom(other).name
                body = fixed if fixed in (TABLE, _FLOOR) else model.body(model.geom_bodyid[other]).name
                touched[body] = touched.get(body, False) or sign * contact.frame[2] > 0.5
    return touched
