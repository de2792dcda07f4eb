from dataclasses import replace

import numpy as np
import pytest

from clamp_core.scene import TABLE, Relation, Scene
from clamp_executor.belief import Belief
from tests.support import entity

FROM_ABOVE = np.eye(4)
FROM_ABOVE[2, 3] = 1


def slab(name, top, half):
    xs = np.arange(-half, half, 0.003)
    points = np.array([(x, y, top) for x in xs for y in xs])
    return replace(
        entity(name), position=(0, 0, top - 0.015), extent=(2 * half, 2 * half, 0.03), points=points
    )


def table_with(*entities):
    return Scene(entities, tuple(Relation("on", e.name, TABLE) for e in entities), camera_pose=FROM_ABOVE)


@pytest.mark.parametrize(("top", "known"), [(0.07, True), (0.04, False)])
def test_what_drops_into_a_things_place_does_not_hide_it(top, known):
    belief = Belief()
    belief.update(table_with(slab("pink_donut", 0.03, 0.02), slab("red_block", 0.07, 0.03)), gripping=False)
    scene = belief.update(table_with(slab("red_block", top, 0.03)), gripping=False)
    assert (scene.entity("pink_donut") is not None) == known
