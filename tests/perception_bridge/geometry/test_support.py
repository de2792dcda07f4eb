from dataclasses import replace
from itertools import permutations

import pytest

from clamp_core.scene import Handle
from perception_bridge.geometry.fixtures import SeenFixture
from perception_bridge.geometry.support import Support, find_supports
from tests.perception_bridge.clouds import CANISTER, DRAWER, solid

ON_TABLE = Support("on", None, 0.0)
BOWL = solid(side=0.2, height=0.08, kind="container")
PLATE = solid(side=0.2, height=0.01, kind="surface")


def bases(*shapes):
    return [(support.kind, support.shape) for support in find_supports(shapes, 0.0)]


def support_with(fixture, fraction, *shapes):
    state = "open" if fraction else "closed"
    seen = SeenFixture("it", fixture, state, None, None, Handle(fixture.handle_at(fraction), fraction))
    return find_supports(shapes, 0.0, [seen])[-1]


def test_neighbours_are_both_on_the_table():
    assert find_supports([solid(y=0.0), solid(y=0.05)], -0.01) == [Support("on", None, -0.01)] * 2


@pytest.mark.parametrize("levels", list(permutations(range(3))))
def test_each_block_of_a_tower_is_on_the_one_below(levels):
    tower = [solid(lowest=0.02 * level, height=0.02) for level in levels]
    assert bases(*tower) == [("on", levels.index(level - 1) if level else None) for level in levels]


@pytest.mark.parametrize("upper", [solid(lowest=0.12), solid(y=0.06, lowest=0.05)])
def test_what_is_far_above_or_to_one_side_does_not_rest_on_a_block(upper):
    assert find_supports([solid(), upper], 0.0)[1] == ON_TABLE


def test_a_ball_rests_on_a_block_though_its_underside_is_hidden():
    assert find_supports([solid(), solid(lowest=0.075, height=0.025)], 0.0)[1] == Support("on", 0, 0.05)


@pytest.mark.parametrize(
    ("base", "thing", "support"),
    [
        (BOWL, solid(lowest=0.03), Support("in", 0, 0.005)),
        (BOWL, solid(y=0.13), ON_TABLE),
        (BOWL, solid(lowest=0.15), ON_TABLE),
        (BOWL, solid(side=0.24, lowest=0.08, height=0.01), Support("on", 0, 0.08)),
        (PLATE, solid(y=0.05, lowest=0.015), Support("on", 0, 0.01)),
        (PLATE, solid(y=0.13), ON_TABLE),
    ],
    ids=["in a bowl", "beside a bowl", "far above a bowl", "across a rim", "on a plate", "beside a plate"],
)
def test_containers_and_surfaces(base, thing, support):
    assert find_supports([base, thing], 0.0) == [ON_TABLE, support]


def test_a_thing_in_a_bowl_on_a_plate_is_in_the_bowl():
    bowl = solid(side=0.14, lowest=0.012, height=0.06, kind="container")
    assert bases(PLATE, bowl, solid(lowest=0.03)) == [("on", None), ("on", 0), ("in", 1)]


@pytest.mark.parametrize(("y", "base"), [(0.0, ("on", 1)), (0.02, ("in", 0))])
def test_in_a_container_a_square_stack_is_a_stack_and_a_heap_is_not(y, base):
    assert bases(BOWL, solid(lowest=0.005), solid(y=y, lowest=0.055))[2] == base


def test_two_shapes_never_carry_each_other():
    plates = [solid(y=y, side=0.2, height=0.015, lowest=0.0, kind="surface") for y in (0.0, 0.01)]
    tilted = [replace(plate, opening=replace(plate.opening, floor=0.005)) for plate in plates]
    assert bases(*tilted) == [("on", 1), ("on", None)]


def test_a_thing_is_in_a_drawer_only_while_that_is_open():
    thing = solid(x=0.55, lowest=0.03)
    assert support_with(DRAWER, 1, thing) == Support("in", None, pytest.approx(0.02), "it")
    assert support_with(DRAWER, 0, thing) == ON_TABLE


def test_what_is_in_a_cup_in_a_drawer_is_in_the_cup():
    cup = solid(x=0.55, side=0.08, lowest=0.02, kind="container")
    assert support_with(DRAWER, 1, cup, solid(x=0.55, side=0.03, lowest=0.04))[:2] == ("in", 0)


def test_a_thing_on_a_fixture_or_on_its_parked_lid_is_on_the_fixture():
    assert support_with(DRAWER, 0, solid(x=0.4, lowest=0.105)) == Support("on", None, 0.1, "it")
    on_lid = solid(x=0.45, y=0.1, lowest=0.01)
    assert support_with(CANISTER, 1, on_lid) == Support("on", None, pytest.approx(0.005), "it")
    assert support_with(CANISTER, 0, on_lid) == ON_TABLE
