"""Masks as SAM gets them wrong, and what depth makes of them."""

import numpy as np
import pytest

from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.depth_gaps import parted_at_gaps
from perception_bridge.detect.slabs import with_whole_slabs
from perception_bridge.detect.vessels import with_whole_vessels
from perception_bridge.geometry.lift import lift
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import Bowl, Box, open_box, view

NEAR = looking_from((0.7, 0.0, 0.3))


def mended(mend, things, wrong, camera=NEAR):
    """The true masks, and those that come of the `wrong` ones."""
    frame, tabletop, masks = view(*things, camera=camera)
    canvas = Canvas(frame, tabletop)
    found = [canvas.full_size(mask) for mask in mend(wrong(*masks), canvas)]
    return masks, [mask for mask in found if mask.sum() > 20]


def assert_same(true, found):
    assert len(found) == len(true)
    for mask in true:
        assert max((mask & other).sum() / (mask | other).sum() for other in found) > 0.85


def test_a_bowl_is_parted_from_its_plate():
    things = Box(0.45, 0, (0.16, 0.16, 0.01)), Bowl(0.45, 0, 0.055, bottom=0.01)
    assert_same(*mended(with_whole_vessels, things, lambda plate, bowl: [plate | bowl]))


def test_a_bowl_is_parted_from_a_box_that_is_narrower_than_its_mouth():
    things = Box(0.45, 0, (0.07, 0.06, 0.02)), Bowl(0.45, 0, 0.055, bottom=0.02)
    (box, bowl), (found_bowl, found_box) = mended(with_whole_vessels, things, lambda box, bowl: [box | bowl])
    assert_same([bowl], [found_bowl])
    assert (found_box & box).sum() > 0.7 * (found_box | box).sum()


def test_a_bowl_by_itself_stays_whole():
    assert_same(*mended(with_whole_vessels, [Bowl(0.45, 0, 0.055)], lambda bowl: [bowl]))


def test_a_burner_joins_its_hot_plate_and_the_knob_does_not():
    things = (
        Box(0.45, 0, (0.19, 0.19, 0.025)),
        Box(0.45, 0, (0.12, 0.12, 0.029)),
        Box(0.31, 0, (0.06, 0.02, 0.06)),
    )
    (plate, burner, knob), found = mended(with_whole_slabs, things, lambda p, b, k: [p | k, b])
    assert_same([plate | burner, knob], found)


def test_a_flush_rim_beyond_a_groove_stays_with_its_plate():
    things = (
        Box(0.45, 0, (0.19, 0.19, 0.02)),
        Box(0.45, 0.1, (0.19, 0.01, 0.012)),
        Box(0.45, 0.12, (0.19, 0.03, 0.02)),
    )
    (top, groove, rim), found = mended(with_whole_slabs, things, lambda t, g, r: [t | g | r])
    assert_same([top | groove | rim], found)


def test_a_small_flat_thing_on_a_box_is_no_part_of_it():
    things = Box(0.45, 0, (0.19, 0.19, 0.04)), Box(0.45, 0, (0.05, 0.05, 0.005), bottom=0.04)
    assert_same(*mended(with_whole_slabs, things, lambda box, card: [box, card]))


def test_a_can_that_peeps_out_behind_a_carton_is_a_thing_of_its_own():
    things = Box(0.55, 0, (0.05, 0.05, 0.14)), Box(0.38, 0, (0.06, 0.05, 0.09))
    assert_same(*mended(parted_at_gaps, things, lambda a, b: [a | b], looking_from((0.9, 0, 0.33))))


def test_the_far_wall_of_a_bin_is_not():
    things = [open_box(0.45, 0, 0.2, 0.12)]
    assert_same(*mended(parted_at_gaps, things, lambda walls: [walls], looking_from((0.9, 0, 0.33))))


@pytest.mark.parametrize("degrees", [12, 20])
def test_a_tilted_bowl_is_as_wide_as_its_rim(degrees):
    _, tabletop, [mask] = view(Bowl(0.45, 0, 0.055, bottom=0.02, tilt=np.radians(degrees)), camera=NEAR)
    shape = lift(mask, tabletop)
    assert shape.width == pytest.approx(0.11, abs=0.012)
    assert shape.center == pytest.approx([0.45, 0], abs=0.008)
