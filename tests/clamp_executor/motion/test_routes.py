"""Routes over what is seen, and the typed reasons for which one is refused."""

import math
from dataclasses import replace

import numpy as np
import pytest

from clamp_core.cell.settings import Limits
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import UNSEEN_TOP, Relation
from clamp_executor.failures import Blocked, FailureError, OutOfReach
from clamp_executor.motion.clearance import Surroundings
from clamp_executor.motion.guard import GuardedArm, Waypoint
from clamp_executor.motion.routes import LoadExtent, route_over, surroundings
from clamp_executor.motion.self_filter import SelfFilter
from tests.clamp_executor.toy_cell import ToyCell
from tests.support import entity, scene_of

ARM = GuardedArm(ToyCell(), Limits())
START = ToolPose((0.4, -0.3, 0.03))
TARGET = ToolPose((0.4, 0.3, 0.03))


def post(x, y, height):
    return np.array([[x, y, height]])


def travel_height(around):
    return route_over(START, TARGET, around, ARM)[-1].pose.position[2]


def test_a_route_goes_straight_up_and_then_across_to_above_the_target():
    up, across = (waypoint.pose.position for waypoint in route_over(START, TARGET, Surroundings(0), ARM))
    assert (up[:2], across[:2]) == (START.position[:2], TARGET.position[:2])
    assert up[2] == across[2] > 0.1


def test_it_clears_what_stands_near_the_way_and_ignores_the_rest():
    assert travel_height(Surroundings(0, post(0.42, 0, 0.25))) > 0.28
    assert travel_height(Surroundings(0, post(0.65, 0, 0.25))) == travel_height(Surroundings(0))


def test_a_load_raises_it_by_as_much_as_it_hangs():
    empty = Surroundings(0, post(0.42, 0, 0.2))
    assert travel_height(empty._replace(load_hang=0.05)) == pytest.approx(travel_height(empty) + 0.05)


def test_before_a_clear_look_it_goes_high():
    assert travel_height(Surroundings()) >= 0.35


def test_it_keeps_away_from_the_base():
    path = route_over(ToolPose((0.05, -0.4, 0.2)), ToolPose((0.05, 0.4, 0.2)), Surroundings(0), ARM)
    moves = ARM.checked(path, Surroundings(0), ToolPose((0.05, -0.4, 0.2)))
    assert min(math.hypot(*pose.position[:2]) for pose, _ in moves) > 0.25


def test_at_the_edge_of_reach_it_slopes_in_and_stays_within_reach():
    around = Surroundings(0, post(0.5, 0, 0.27))
    far = ToolPose((0.64, 0.05, 0.03))
    assert all(
        ARM.envelope.within_reach(point.pose.position) for point in route_over(START, far, around, ARM)
    )


def test_a_carried_bowl_and_its_contents_are_no_obstacles():
    things = (entity("blue_bowl", kind="container"), entity("red_block"), entity("green_block", 0.6))
    scene = scene_of(*things, relations=[Relation("in", "red_block", "blue_bowl")])
    around = surroundings(scene, ["blue_bowl"], LoadExtent())
    assert around.points[:, 0].tolist() == [0.6]


def refusal_of(path, around):
    with pytest.raises(FailureError) as raised:
        ARM.checked(path, around, START)
    return raised.value.failure


def test_a_thing_of_unknown_height_blocks_the_links_though_the_gripper_passes_it():
    around = Surroundings(0, post(0.25, 0, UNSEEN_TOP))
    assert refusal_of(route_over(START, TARGET, around, ARM), around) == Blocked(None, (0.25, 0), True)


def test_a_place_out_of_reach_is_named():
    assert refusal_of([Waypoint(ToolPose((0.7, 0.3, 0.2)), 1)], Surroundings(0)) == OutOfReach(
        (0.7, 0.3, 0.2)
    )


def test_the_tool_stays_above_a_table_that_is_seen_higher_than_stated():
    arm = GuardedArm(ToyCell(), Limits(table_height=-0.02))
    with pytest.raises(FailureError, match="too close to the table"):
        arm.checked([Waypoint(ToolPose((0.4, 0, 0.0)), 1)], Surroundings(0.0), START)


@pytest.mark.parametrize(("height", "kept"), [(0.1, 0), (0.04, 2)])
def test_the_low_side_of_a_carried_bowl_is_no_obstacle_but_what_stands_under_it_is(height, kept):
    scene = replace(scene_of(), obstacles=np.array([[0.08, -0.44, height], [0.08, -0.44, UNSEEN_TOP]]))
    self_filter = SelfFilter(ARM.viewing_pose, LoadExtent(0.18, 0.04), ARM.envelope)
    assert len(self_filter.without_robot(scene).obstacles) == kept
