"""A grasp is chosen together with the place that it must reach."""

from dataclasses import replace

import numpy as np
import pytest

from clamp_core.cell.fixtures import Fixture, Volume
from clamp_core.cell.workspace import Workspace
from clamp_core.scene import Relation
from clamp_executor.failures import FailureError, NoGrasp, NoRoom
from clamp_executor.manipulation.destination import Destination
from clamp_executor.manipulation.grasps.geometric import GeometricGrasps
from clamp_executor.manipulation.transfer import plan_pick
from clamp_planner.build import build_planner
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_relations
from perception_bridge.build import build_perceiver
from tests.clamp_executor.motion.rig import box, least_distance, mover_among
from tests.support import NO_MODELS, simulated_executor

CAN = box("red_can", 0.45, -0.1, (0.04, 0.04, 0.09))


def tilt_of(pose):
    return np.degrees(np.arccos(min(1, -pose[2, 2])))


def plan(mover, thing, destination=None, misses=0):
    return plan_pick(mover, thing, GeometricGrasps(), misses, destination)


def cupboard():
    """It is open towards the middle of the table, and its door is left out."""
    body = Volume(center=(0.4, 0.32, 0.12), size=(0.3, 0.16, 0.24))
    inside = Volume(center=(0.4, 0.32, 0.12), size=(0.28, 0.15, 0.22))
    fixture = Fixture(kind="slide", shut=(0.4, 0.2, 0.1), open=(0.4, 0.1, 0.1), body=body, inside=inside)
    whole = box("brown_cupboard", 0.4, 0.32, body.size)
    walls = whole.points[whole.points[:, 1] > 0.241]
    return fixture, replace(whole, points=walls, kind="fixture")


def test_a_thing_is_taken_from_above_unless_its_place_has_a_roof():
    fixture, shell = cupboard()
    mover, _, _ = mover_among(CAN, replace(shell, fixture=fixture))
    assert tilt_of(plan(mover, CAN, Destination()).load.pose) < 1
    pick = plan(mover, CAN, Destination(shell, True))
    assert tilt_of(pick.load.pose) > 15
    assert least_distance(pick.placing.move, shell.points[::7]) > 0
    assert fixture.inside.depth_of(np.array(pick.placing.release.entity.position)) > 0.02


def test_a_thing_is_not_picked_if_its_place_has_no_room():
    mover, _, _ = mover_among(CAN, box("blue_block", 0.5, 0.2, (0.05,) * 3))
    with pytest.raises(FailureError) as raised:
        plan(mover, CAN, Destination(xy=np.array([0.5, 0.2])))
    assert raised.value.failure == NoRoom("red_can", "on the table", "it measures 4.0 by 4.0 by 9.0 cm")


def test_the_true_gripper_misses_a_neighbour_that_a_slim_one_would_pass():
    block = box("red_block", 0.45, 0, (0.04, 0.07, 0.04))
    post = box("white_post", 0.525, 0, (0.03, 0.03, 0.12))
    assert least_distance(plan(mover_among(block, post)[0], block).move, post.points) > 0.001


def test_a_thing_that_is_hemmed_in_has_no_grasp():
    block = box("red_block", 0.45, 0, (0.04, 0.04, 0.04))
    offsets = [(0.05, 0), (-0.05, 0), (0, 0.05), (0, -0.05)]
    posts = [box(f"white_post_{n}", 0.45 + x, y, (0.045, 0.045, 0.1)) for n, (x, y) in enumerate(offsets)]
    with pytest.raises(FailureError) as raised:
        plan(mover_among(block, *posts)[0], block)
    assert raised.value.failure == NoGrasp("red_block", "white_post_0", pytest.approx(0.0075))


def test_a_retry_takes_another_grasp():
    mover, _, _ = mover_among(CAN)
    first, second = (plan(mover, CAN, misses=misses) for misses in (0, 1))
    assert not np.allclose(first.load.pose, second.load.pose, atol=0.01)


def test_a_bowl_is_carried_level_by_its_sloping_rim(make_cell):
    cell = make_cell(
        [Placement("bowl", objects.bowl("blue"), 0.45, -0.2), Placement("plate", objects.plate(), 0.45, 0.2)]
    )
    tips = []
    cell.world.on_tick.append(lambda: tips.append(np.arccos(min(1, cell.world.data.body("bowl").xmat[8]))))
    perceiver = build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector)
    simulated_executor(perceiver, build_planner(NO_MODELS), cell.arm, Workspace()).run(
        "put the bowl on the plate"
    )
    assert Relation("on", "bowl", "plate") in true_relations(cell.world)
    assert np.degrees(max(tips)) < 8


def test_a_thing_that_lies_broadside_in_a_cupboard_is_taken_by_its_ends():
    fixture, shell = cupboard()
    bar = box("yellow_bar", 0.4, 0.3, (0.07, 0.035, 0.07), bottom=0.03)
    mover, _, _ = mover_among(bar, replace(shell, fixture=fixture))
    assert abs(plan(mover, bar).load.pose[0, 1]) > 0.9
