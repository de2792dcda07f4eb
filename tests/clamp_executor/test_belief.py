from dataclasses import replace

import numpy as np
import pytest

from clamp_core.robot.poses import ToolPose
from clamp_core.scene import TABLE, Relation, Scene
from clamp_executor.belief import Belief, Load
from clamp_executor.displacement import moved
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import open_box, patch, view
from tests.support import entity, scene_of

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
    belief.update(table_with(slab("pink_donut", 0.03, 0.02), slab("red_block", 0.07, 0.03)))
    scene = belief.update(table_with(slab("red_block", top, 0.03)))
    assert (scene.entity("pink_donut") is not None) == known


def bowl_with_a_stack():
    bowl, lower, upper = (
        entity("blue_bowl", 0.4, kind="container"),
        entity("red_block", 0.43),
        entity("green_block", 0.43),
    )
    stacked = [Relation("in", "red_block", "blue_bowl"), Relation("on", "green_block", "red_block")]
    belief = Belief()
    belief.update(scene_of(bowl, lower, upper, relations=stacked))
    return belief


def test_a_stack_in_a_carried_bowl_goes_along_and_turns_with_it():
    belief = bowl_with_a_stack()
    belief.expect(Relation("held", "blue_bowl"))
    belief.load = Load(belief.scene.entity("blue_bowl"), ToolPose((0.4, 0, 0.03)).matrix, 0.04)
    carried = belief.update(scene_of())
    assert {e.name for e in carried.entities} == {"blue_bowl", "red_block", "green_block"}
    put_down = moved(carried.entity("blue_bowl"), np.array([0.5, 0.2, 0]), np.pi / 2)
    belief.expect(Relation("on", "blue_bowl", TABLE), put_down)
    assert belief.scene.entity("green_block").position[:2] == pytest.approx((0.5, 0.23))


def test_a_stack_in_a_closed_drawer_stays_known():
    belief = bowl_with_a_stack()
    shut = replace(scene_of(entity("blue_bowl", kind="fixture")), states=(Relation("closed", "blue_bowl"),))
    assert belief.update(shut).entity("green_block")


@pytest.mark.parametrize(
    ("wall", "hangs", "known"), [(0.15, False, True), (0.02, False, False), (0.15, True, False)]
)
def test_what_was_put_in_a_deep_basket_may_lie_behind_its_wall_unless_it_hangs_above(wall, hangs, known):
    frame, tabletop, _ = view(open_box(0.5, 0, 0.16, wall), camera=looking_from((1.0, 0, 0.4)))
    basket = replace(
        entity("brown_basket", 0.5, kind="container"), position=(0.5, 0, wall / 2), extent=(0.16, 0.16, wall)
    )
    butter = replace(entity("red_butter"), position=(0.5, 0, wall), extent=(0.04, 0.04, 0.02))
    butter = replace(butter, points=patch(0.5, 0, wall + 0.01, 0.04))
    belief = Belief()
    belief.update(scene_of(basket, butter, relations=[Relation("in", "red_butter", "brown_basket")]))
    seen = replace(scene_of(basket), camera_pose=frame.camera_pose, view=tabletop.view)
    scene = belief.update(replace(seen, obstacles=patch(0.45, 0, 0.25, 0.04)) if hangs else seen)
    assert (scene.entity("red_butter") is not None) == known


def test_a_drawer_that_is_hidden_stays_closed():
    lower = replace(slab("bottom_drawer", 0.03, 0.02), kind="fixture")
    belief = Belief()
    belief.update(replace(table_with(lower), states=(Relation("closed", "bottom_drawer"),)))
    scene = belief.update(table_with(slab("top_drawer", 0.1, 0.05)))
    assert scene.states == (Relation("closed", "bottom_drawer"),)
