"""What is really where, for scoring a run. Perception and the executor never see this."""

import math

import numpy as np

from clamp_core.arrays import Vector3, vector3
from clamp_core.scene import TABLE, Relation
from clamp_sim.world import World

_FLOOR = "floor"


def true_center(world: World, name: str) -> Vector3:
    return vector3(world.data.body(name).xipos)


def true_relations(world: World) -> set[Relation]:
    """From poses and contacts. A thing that leans on several others is on each of them."""
    relations = set()
    for name in world.things:
        touched = _touched(world, name)
        if {"left_finger", "right_finger"} <= touched.keys():
            relations.add(Relation("held", name))
        elif containers := [other for other in world.things if other != name and _inside(world, name, other)]:
            relations |= {Relation("in", name, container) for container in containers}
        else:
            relations |= {Relation("on", name, other) for other, supports in touched.items() if supports}
    return relations


def _inside(world: World, name: str, container: str) -> bool:
    rim = world.things[container].rim
    if rim is None or world.things[name].radius > 2 * rim[0]:
        return False
    body = world.data.body(container)
    axes = body.xmat.reshape(3, 3)
    x, y, z = axes.T @ (np.array(true_center(world, name)) - body.xpos)
    base = (axes.T @ (world.data.body(name).xpos - body.xpos))[2]
    return bool(
        axes[2, 2] > 0.8 and math.hypot(x, y) < rim[0] and z > 0 and 0.002 < min(z, base) < rim[1] - 0.005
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
