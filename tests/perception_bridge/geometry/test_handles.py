import math

import numpy as np
import pytest

from perception_bridge.geometry.handles import possible_handles
from tests.perception_bridge.clouds import CANISTER, DRAWER, patch

DOOR = DRAWER.model_copy(update={"kind": "hinge", "hinge": (0.52, 0.12), "open": (0.64, 0.12, 0.06)})
SHUT, PARKED = CANISTER.shut, CANISTER.open


def bar(x, y=0.0, z=0.06):
    return patch(x, y, z, length=0.008)


def lid(x, y, z, side=0.12):
    """A plate with a knob that the fingers hold at x, y and z."""
    return np.concatenate([patch(x, y, z - 0.015, side), patch(x, y, z + 0.01, 0.016)])


def fractions(fixture, *clouds):
    return [handle.fraction for handle in possible_handles(fixture, np.concatenate(clouds))]


@pytest.mark.parametrize(("x", "fraction"), [(0.526, 0), (0.55, pytest.approx(0.25, abs=0.02)), (0.634, 1)])
def test_a_drawers_handle_is_placed_along_its_path_and_snaps_to_the_ends(x, fraction):
    [handle] = possible_handles(DRAWER, bar(x))
    assert handle.fraction == fraction
    assert handle.pose == DRAWER.handle_at(handle.fraction)


def test_the_foremost_thing_on_the_path_is_the_likeliest_handle():
    assert fractions(DRAWER, bar(0.52), bar(0.58)) == pytest.approx([0.5, 0], abs=0.02)


@pytest.mark.parametrize("points", [bar(0.58, y=0.03), bar(0.58, z=0.03), bar(0.58)[:3], np.empty((0, 3))])
def test_what_is_off_the_path_or_a_mere_speck_is_no_handle(points):
    assert fractions(DRAWER, points) == []


def test_a_doors_handle_is_found_on_its_arc_and_turns_with_it():
    turn = math.radians(30)
    [handle] = possible_handles(DOOR, bar(0.52 + 0.12 * math.sin(turn), 0.12 - 0.12 * math.cos(turn)))
    assert (handle.fraction, handle.pose.yaw) == pytest.approx((1 / 3, turn), abs=0.02)


@pytest.mark.parametrize(
    ("knob", "fraction", "held_at"),
    [
        ((0.454, -0.1, 0.115), 0, SHUT),
        ((0.465, -0.1, 0.115), 0.5, (0.465, -0.1, 0.115)),
        ((0.452, 0.1, 0.02), 1, PARKED),
        ((0.46, 0.1, 0.02), 1, (0.46, 0.1, 0.02)),
        ((0.6, 0.25, 0.02), 1, (0.6, 0.25, 0.02)),
    ],
    ids=["seated", "askew", "parked", "near its spot", "dropped"],
)
def test_a_lid_is_found_by_its_knob(knob, fraction, held_at):
    handle = next(possible_handles(CANISTER, lid(*knob)))
    assert handle.fraction == fraction
    assert handle.pose.position == pytest.approx(held_at, abs=0.001)


@pytest.mark.parametrize("side", [0.09, 0.2])
def test_a_thing_on_a_plate_of_another_size_is_no_dropped_lid(side):
    assert fractions(CANISTER, lid(0.6, 0.25, 0.02, side)) == []


def test_a_knob_with_no_lid_under_it_is_neither_shut_nor_parked():
    assert fractions(CANISTER, patch(0.45, 0.1, 0.03, 0.016)) == []
    assert fractions(CANISTER, patch(0.45, -0.1, 0.125, 0.016)) == [0.5]


def test_a_taller_thing_beside_the_knob_does_not_draw_the_grasp_aside():
    beside = patch(0.47, 0.1, 0.045, 0.008)
    handle = next(possible_handles(CANISTER, np.concatenate([lid(*PARKED), beside])))
    assert handle.pose.position == PARKED
