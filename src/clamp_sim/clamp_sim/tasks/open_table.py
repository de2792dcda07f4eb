"""Tasks with nothing to open."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.tasks.layout import scatter
from clamp_sim.tasks.props import blocks, fruit, paints, put
from clamp_sim.tasks.task import SimTask
from clamp_sim.thing import Thing


def apple_in_bowl(seed: int) -> SimTask:
    """An apple, a bowl, a plate, two blocks and two other things."""
    rng = np.random.default_rng(seed)
    first, second, bowl, mug = paints(rng)[:4]
    things: dict[str, Thing] = {
        "apple": objects.apple(str(rng.choice(["red", "green"]))),
        "bowl": objects.bowl(bowl),
        "plate": objects.plate(),
        f"{first}_block": objects.block(first),
        f"{second}_block": objects.block(second),
    }
    extras = [objects.banana(), objects.orange(), objects.lemon(), objects.mug(mug)]
    things |= {extras[index].label: extras[index] for index in rng.permutation(len(extras))[:2]}
    return SimTask("put the apple in the bowl", [Relation("in", "apple", "bowl")], scatter(things, rng))


def sort(seed: int) -> SimTask:
    """Fruit into one bowl and blocks into another."""
    rng = np.random.default_rng(seed)
    first, second, *others = paints(rng)
    fruits = fruit(rng, 2)
    cubes = blocks(others)
    bowls = {f"{color}_bowl": objects.bowl(color) for color in (first, second)}
    goal = [Relation("in", name, f"{first}_bowl") for name in fruits]
    goal += [Relation("in", name, f"{second}_bowl") for name in cubes]
    instruction = f"put all the fruit in the {first} bowl and all the blocks in the {second} bowl"
    return SimTask(instruction, goal, scatter(fruits | cubes | bowls, rng))


def tower(seed: int) -> SimTask:
    """Four blocks into a tower, the second of which starts under the fourth."""
    rng = np.random.default_rng(seed)
    cubes = blocks(paints(rng)[:4])
    names = list(cubes)
    placed = scatter({name: cubes[name] for name in names[:3]} | fruit(rng, 1), rng)
    under = next(placement for placement in placed if placement.name == names[1])
    yaw = under.yaw + rng.uniform(-0.4, 0.4)
    top = replace(under, name=names[3], thing=cubes[names[3]], yaw=yaw, z=0.046)
    goal = [Relation("on", upper, lower) for lower, upper in pairwise(names)]
    return SimTask(put(goal), goal, [*placed, top])


def set_table(seed: int) -> SimTask:
    """A bowl of fruit, a mug and a donut, each on a plate."""
    rng = np.random.default_rng(seed)
    bowl, mug, first, second, _ = paints(rng)
    plates = {f"{color}_plate": objects.plate(color) for color in ("white", first, second)}
    served = fruit(rng, 1)
    crockery = {"bowl": objects.bowl(bowl), "mug": objects.mug(mug)}
    goal = [Relation("on", name, plate) for name, plate in zip(("bowl", "mug", "donut"), plates, strict=True)]
    goal.append(Relation("in", next(iter(served)), "bowl"))
    return SimTask(put(goal), goal, scatter(plates | crockery | served | {"donut": objects.donut()}, rng))


def clear_table(seed: int) -> SimTask:
    """Eight things into a large bowl, around a mug that must not be touched."""
    rng = np.random.default_rng(seed)
    bowl, *others = paints(rng)
    things = blocks(others) | fruit(rng, 3) | {"donut": objects.donut()}
    placed = scatter(things | {"bowl": objects.large_bowl(bowl), "mug": objects.mug("white")}, rng)
    goal = [Relation("in", name, "bowl") for name in things]
    return SimTask("put everything in the bowl, but don't touch the mug", goal, placed, forbidden=["mug"])
