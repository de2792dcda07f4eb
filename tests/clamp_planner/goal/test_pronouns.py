"""What "it" is, after one thing has been put in another."""

import pytest

from tests.support import plan_tabletop, tabletop_problem


def plan(instruction, jar="(on-table jar)"):
    scene = tabletop_problem("pen - item jar - container tray - surface", f"(on-table pen) {jar}")
    return plan_tabletop(scene, instruction=instruction)


def test_what_moves_on_is_the_vessel():
    result = plan("put the pen in the jar and put it on the tray")
    assert result.goal == ("(in pen jar)", "(on jar tray)")


@pytest.mark.parametrize("sequel", [", then put it on the tray", " and put it back on the tray"])
def test_a_thing_that_may_only_pass_through_is_not_guessed(sequel):
    assert "cannot tell what 'it' refers to" in plan(f"put the pen in the jar{sequel}").message


def test_a_fixed_vessel_is_not_taken_to_move_on():
    result = plan("put the pen in the jar and put it on the tray", jar="(fixed jar)")
    assert "(on jar tray)" not in result.goal
