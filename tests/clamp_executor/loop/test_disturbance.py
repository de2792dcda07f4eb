from dataclasses import replace

import numpy as np
import pytest

from clamp_core.scene import Relation
from clamp_executor.loop.disturbance import disturbances
from tests.support import entity, scene_of


@pytest.mark.parametrize(
    ("height", "in_bowl", "kind"),
    [(0.09, False, "toppled"), (0.09, True, "missing"), (0.045, False, "missing")],
)
def test_only_what_stands_tall_and_free_is_taken_to_have_fallen(height, in_bowl, kind):
    bowl = entity("blue_bowl", kind="container")
    sliver = replace(
        entity("red_block"),
        position=(0.4, 0, height / 2),
        extent=(0.02, 0.02, height),
        points=np.array([[0.4, 0, height]]),
    )
    relations = [Relation("in", "red_block", "blue_bowl")] if in_bowl else []
    [found] = disturbances(scene_of(bowl, sliver, relations=relations), scene_of(bowl))
    assert (found.name, found.kind) == ("red_block", kind)
