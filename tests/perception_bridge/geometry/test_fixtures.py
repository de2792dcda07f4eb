import pytest

from perception_bridge.geometry.fixtures import find_fixture
from tests.perception_bridge.clouds import CANISTER, DRAWER, Box, open_box, view

BODY = Box(0.4, 0.0, DRAWER.body.size)


def pulled_out(distance):
    """The drawer's front and its handle."""
    return [
        Box(0.485 + distance, 0.0, (0.01, 0.18, 0.08)),
        Box(0.52 + distance, 0.0, (0.01, 0.06, 0.01), 0.055),
    ]


def find(fixture, *things):
    frame, tabletop, masks = view(*things)
    return find_fixture("it", fixture, frame, tabletop.points, tabletop.raised), masks


@pytest.mark.parametrize(("distance", "state"), [(0.0, "closed"), (0.06, "ajar"), (0.12, "open")])
def test_a_drawers_state_follows_its_handle(distance, state):
    seen, [_, front] = find(DRAWER, BODY, pulled_out(distance))
    assert seen.state == state
    assert seen.handle.pose.position == pytest.approx((0.52 + distance, 0.0, 0.06), abs=0.006)
    assert seen.mask[front].mean() > 0.8


def test_a_mug_on_the_handles_path_is_no_handle():
    seen, [_, _, mug] = find(DRAWER, BODY, pulled_out(0.0), Box(0.625, 0.0, (0.03, 0.03, 0.065)))
    assert seen.state == "closed"
    assert not seen.mask[mug].any()


def test_a_canister_with_no_lid_in_sight_is_open_and_does_not_own_its_contents():
    canister = open_box(0.45, -0.1, side=0.12, height=0.1, wall=0.005)
    seen, [walls, content] = find(CANISTER, canister, Box(0.43, -0.1, (0.04, 0.04, 0.07)))
    assert (seen.state, seen.handle) == ("open", None)
    assert seen.mask[walls].mean() > 0.7
    assert seen.mask[content].mean() < 0.02


def test_a_fixture_that_is_gone_is_not_seen():
    assert find(DRAWER, Box(0.4, 0.0, (0.05, 0.05, 0.05)))[0] is None
