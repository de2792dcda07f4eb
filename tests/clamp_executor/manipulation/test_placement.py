import math
from dataclasses import replace
from itertools import product

import numpy as np

from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Opening, Relation
from clamp_executor.belief import Load
from clamp_executor.manipulation.placement import place_on_entity
from tests.support import entity, scene_of


def block(name, x, y):
    top = np.array(list(product(*[np.linspace(-0.022, 0.022, 12)] * 2, [0.045])))
    return replace(entity(name, x, y, size=0.045), points=top + np.array([x, y, 0]))


def test_in_a_full_bowl_the_load_goes_between_things_and_not_squarely_on_one():
    bowl = replace(
        entity("blue_bowl", 0.4, 0, "container", 0.06),
        extent=(0.2, 0.2, 0.06),
        opening=Opening((0.4, 0), 0.1, 0.005),
    )
    blocks = [
        block(f"red_block_{turn}", 0.4 + 0.048 * math.cos(angle), 0.048 * math.sin(angle))
        for turn, angle in enumerate(np.radians([0, 90, 180, 270]))
    ]
    scene = scene_of(bowl, *blocks, relations=[Relation("in", b.name, bowl.name) for b in blocks])
    load = Load(block("green_block", 0.4, 0.3), ToolPose((0.4, 0.3, 0.025)), 0.06)
    tried = []
    for _ in range(3):
        tried.append(place_on_entity(load, bowl, scene, True, tried).entity.position[:2])
    assert min(math.dist(spot, b.position[:2]) for spot in tried for b in blocks) > 0.015
