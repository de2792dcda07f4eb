from functools import partial

import numpy as np
import pytest

from clamp_core.depth_view import DepthView
from clamp_core.protocols import KnownLabel
from perception_bridge.sight import Sight
from perception_bridge.tracking import Tracker
from perception_bridge.tracks import Sighting
from tests.perception_bridge.clouds import Box, solid, view

RED, BLUE, ORANGE = (0.8, 0.1, 0.1), (0.1, 0.1, 0.8), (0.9, 0.5, 0.1)


def seen(y=0.0, label="block", color=RED, in_container=False, fixture=None, **shape):
    return Sighting(solid(y=y, **shape), np.array(color), in_container, partial(KnownLabel, label), fixture)


def names(tracker, *sightings, shut=()):
    return [track.name for track in tracker.update(sightings, shut)]


def test_a_name_is_a_colour_and_a_label_and_twins_are_numbered():
    sightings = seen(-0.2), seen(0.0, "coffee mug", BLUE), seen(0.2), seen(0.4, "orange", ORANGE)
    assert names(Tracker(), *sightings) == ["red_block_1", "blue_coffee_mug", "red_block_2", "orange"]


def test_a_later_twin_and_a_fixtures_namesake_get_numbers_of_their_own():
    tracker = Tracker(reserved_names=["blue_box"])
    names(tracker, seen(0.0))
    assert names(tracker, seen(0.0), seen(0.2), seen(-0.2, "box", BLUE)) == [
        "red_block",
        "red_block_2",
        "blue_box_2",
    ]


def test_what_stays_put_keeps_its_name_and_is_not_described_again():
    tracker = Tracker()
    names(tracker, seen(0.0), seen(0.1))
    nudged = [Sighting(solid(y=y), np.array(RED), False, pytest.fail) for y in (0.118, -0.018)]
    assert names(tracker, *nudged) == ["red_block_2", "red_block_1"]


def test_the_twin_that_moved_does_not_take_the_name_of_the_one_that_stayed():
    tracker = Tracker()
    names(tracker, seen(0.0), seen(0.1))
    assert names(tracker, seen(0.1), seen(0.17)) == ["red_block_2", "red_block_1"]


def test_a_returning_twin_is_the_one_that_went_missing_last():
    tracker = Tracker()
    names(tracker, seen(-0.1), seen(0.1))
    names(tracker, seen(-0.1))
    names(tracker)
    assert names(tracker, seen(0.1)) == ["red_block_1"]


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ({}, "red_block"),
        ({"color": BLUE}, "blue_block"),
        ({"label": "apple"}, "red_apple"),
        ({"side": 0.1}, "red_block_2"),
    ],
)
def test_only_a_look_alike_takes_a_missing_things_name(other, name):
    tracker = Tracker()
    names(tracker, seen(0.0))
    assert names(tracker, seen(0.3, **other)) == [name]


def test_a_thing_of_another_colour_in_the_very_same_place_is_new():
    tracker = Tracker()
    names(tracker, seen())
    assert names(tracker, seen(color=BLUE)) == ["blue_block"]


@pytest.mark.parametrize(("in_container", "name"), [(True, "red_apple"), (False, "red_ball")])
def test_a_glimpse_in_a_container_need_not_look_like_the_thing(in_container, name):
    tracker = Tracker()
    names(tracker, seen(0.0, "apple"))
    assert names(tracker, seen(0.3, "ball", in_container=in_container, side=0.03)) == [name]


@pytest.mark.parametrize(("shut", "name"), [(["drawer"], "red_block_2"), ([], "red_block")])
def test_what_a_drawer_shows_as_it_opens_did_not_come_from_the_table(shut, name):
    tracker = Tracker()
    names(tracker, seen(0.0), shut=shut)
    assert names(tracker, seen(0.3, in_container=True, fixture="drawer")) == [name]


def test_what_was_shut_in_a_drawer_keeps_its_name():
    tracker = Tracker()
    in_drawer = seen(0.3, in_container=True, fixture="drawer")
    names(tracker, in_drawer)
    names(tracker, shut=["drawer"])
    assert names(tracker, in_drawer) == ["red_block"]


def test_it_does_so_too_if_the_gripper_made_the_open_drawer_seem_ajar():
    tracker = Tracker()
    in_drawer = seen(0.3, in_container=True, fixture="drawer")
    names(tracker, in_drawer)
    names(tracker, seen(0.3), shut=["drawer"])
    names(tracker, shut=["drawer"])
    assert names(tracker, in_drawer) == ["red_block"]


def test_a_covered_plate_is_still_a_surface():
    tracker = Tracker()
    [plate] = tracker.update([seen(side=0.16, height=0.01, kind="surface")])
    opening = plate.shape.opening
    [covered] = tracker.update([seen(side=0.16, height=0.01)])
    assert (covered.shape.kind, covered.shape.opening) == ("surface", opening)


def test_a_thing_that_is_set_down_in_the_arms_shadow_keeps_its_name():
    frame, _, _ = view()
    arm = Box(0.5, 0.1, (0.05, 0.05, 0.05), bottom=0.3)
    sight = Sight(DepthView(frame.depth, frame.intrinsics, frame.camera_pose), [arm.solid()])
    tracker = Tracker()
    [lit] = tracker.update([seen(-0.1, color=(0.78, 0.09, 0.09))])
    assert tracker.update([seen(0.1, color=(0.48, 0.09, 0.09))], sight=sight) == [lit]


@pytest.mark.parametrize(("was_reached", "name"), [(True, "red_block"), (False, "blue_cap")])
def test_what_the_robot_drops_into_a_basket_may_show_only_another_colour(was_reached, name):
    tracker = Tracker()
    free = Sight(view()[1].view)
    [track] = tracker.update([seen(0.0)], sight=free)
    track.reached = was_reached
    [after] = tracker.update([seen(0.2, "cap", BLUE, in_container=True, side=0.02)], sight=free)
    assert after.name == name
