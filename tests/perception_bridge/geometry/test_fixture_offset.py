import numpy as np
import pytest

from perception_bridge.geometry.fixture_offset import seen_offset
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import CANISTER, DRAWER, Box, view

# From a corner, two walls are seen, and so both directions can be told.
FROM_A_CORNER = looking_from((0.7, 0.15, 0.3), at=(0.45, -0.1, 0.05))
CANISTER_BODY = Box(0.45, -0.1, CANISTER.body.size)


def offset_of(fixture, things, error):
    _, tabletop, _ = view(*things, camera=FROM_A_CORNER)
    return seen_offset(fixture, tabletop.points + error, tabletop.raised)


@pytest.mark.parametrize("error", [(0, 0, 0), (0.008, -0.005, 0.004), (-0.006, 0.01, -0.007)])
def test_the_error_of_the_calibration_is_read_from_a_canisters_walls(error):
    assert offset_of(CANISTER, [CANISTER_BODY], error) == pytest.approx(error, abs=0.001)


def test_a_drawer_that_is_a_little_open_is_not_taken_for_an_error():
    body, front = Box(0.4, 0.0, DRAWER.body.size), Box(0.495, 0.0, (0.012, 0.18, 0.08))
    assert offset_of(DRAWER, [body, front], (0, 0, 0)) == pytest.approx((0, 0, 0), abs=0.001)


def test_a_drawer_is_placed_by_its_top():
    x, y, z = offset_of(DRAWER, [Box(0.4, 0.0, DRAWER.body.size)], (0.012, -0.012, 0.005))
    # Only what juts out beyond the taught top counts, so the error is not overstated.
    assert 0.007 < x <= 0.012
    assert -0.012 <= y < -0.007
    assert z == pytest.approx(0.005)


@pytest.mark.parametrize("things", [[], [Box(0.45, -0.1, (0.1, 0.1, 0.1), yaw=np.pi / 4)]])
def test_without_the_taught_body_only_the_tables_height_is_told(things):
    assert offset_of(CANISTER, things, (0.008, 0.008, 0.004)) == pytest.approx((0, 0, 0.004))
