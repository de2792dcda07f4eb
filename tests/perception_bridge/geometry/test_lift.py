from dataclasses import replace

import numpy as np
import pytest

from perception_bridge.geometry.lift import lift
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import Box, open_box, view


def shape_of(thing):
    _, tabletop, [mask] = view(thing)
    return lift(mask, tabletop)


@pytest.mark.parametrize("yaw", [0.0, 0.5, -0.9])
def test_a_box_is_measured(yaw):
    shape = shape_of(Box(0.5, 0.04, (0.16, 0.07, 0.06), yaw=yaw))
    assert shape.kind == "object"
    assert shape.center == pytest.approx((0.5, 0.04), abs=0.007)
    assert shape.top == pytest.approx(0.06, abs=0.001)
    # The mask's fringe is left out, which is most of a centimetre at the far side.
    assert (shape.length, shape.width) == pytest.approx((0.154, 0.064), abs=0.007)
    assert shape.yaw == pytest.approx(yaw, abs=0.05)


def test_a_hollow_makes_a_container():
    shape = shape_of(open_box(0.5, 0.0, side=0.16, height=0.05, wall=0.012))
    assert shape.kind == "container"
    assert shape.opening.center == pytest.approx((0.5, 0.0), abs=0.01)
    assert shape.opening.radius == pytest.approx(0.075, abs=0.008)
    assert shape.opening.floor == pytest.approx(0.012, abs=0.002)


def test_a_tray_with_a_low_rim_is_a_surface_at_the_height_of_its_middle():
    shape = shape_of(open_box(0.5, 0.0, side=0.18, height=0.02, wall=0.01))
    assert shape.kind == "surface"
    assert shape.opening.floor == pytest.approx(0.01, abs=0.001)


@pytest.mark.parametrize(
    ("size", "kind"),
    [((0.16, 0.16, 0.015), "surface"), ((0.16, 0.16, 0.1), "object"), ((0.2, 0.07, 0.015), "object")],
)
def test_a_surface_is_both_wide_and_flat(size, kind):
    assert shape_of(Box(0.5, 0.0, size)).kind == kind


def test_a_flat_thing_that_is_wide_only_by_a_spur_is_no_surface():
    shape = shape_of([Box(0.5, 0.0, (0.05, 0.3, 0.015)), Box(0.565, 0.0, (0.08, 0.02, 0.015))])
    assert shape.width > 0.1
    assert shape.kind == "object"


def test_a_stalk_is_not_the_top():
    shape = shape_of([Box(0.5, 0.0, (0.12, 0.12, 0.06)), Box(0.53, 0.0, (0.008, 0.008, 0.08))])
    assert shape.top == pytest.approx(0.06, abs=0.002)


def test_a_mask_that_spills_onto_another_thing_keeps_to_its_own():
    _, tabletop, [large, small] = view(Box(0.5, 0.0, (0.1, 0.1, 0.06)), Box(0.5, 0.15, (0.03, 0.03, 0.03)))
    assert lift(large | small, tabletop).length == pytest.approx(0.095, abs=0.006)


def test_too_little_depth_gives_no_shape():
    _, tabletop, [mask, speck] = view(Box(0.5, 0.0, (0.1, 0.1, 0.06)), Box(0.5, 0.15, (0.008,) * 3))
    assert lift(speck, tabletop) is None
    assert lift(np.zeros_like(mask), tabletop) is None
    assert lift(mask, replace(tabletop, raised=tabletop.raised & ~mask)) is None


@pytest.mark.parametrize(
    ("height", "sides", "may_be_cup"), [(0.22, (5, 8), True), (0.22, (8, 5), False), (0.5, (5, 8), False)]
)
def test_only_a_low_camera_leaves_open_whether_a_flaring_thing_is_hollow(height, sides, may_be_cup):
    halves = [
        Box(0.45, 0, (side / 100, side / 100, 0.04), bottom=0.04 * tier) for tier, side in enumerate(sides)
    ]
    _, tabletop, [mask] = view(halves, camera=looking_from((0.8, 0, height)))
    assert bool(lift(mask, tabletop).dent) == may_be_cup
