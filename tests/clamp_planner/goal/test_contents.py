"""Exceptions and prohibitions that protect what lies in or on the thing moved."""

import pytest

from tests.support import lines, plan_tabletop, tabletop_problem

PROBLEM = tabletop_problem(
    "pen key coin card stamp - item jar tin box crate - container tray - surface",
    "(in pen jar) (on coin card) (covered card) (in card tin) (in tin box) (on-table key) (on-table stamp) "
    "(on-table jar) (on-table box) (fixed crate)",
)


def plan(instruction):
    return plan_tabletop(PROBLEM, instruction=instruction)


@pytest.mark.parametrize(("carrier", "thing"), [("jar", "pen"), ("box", "coin"), ("card", "coin")])
@pytest.mark.parametrize(
    "ending",
    [
        "except the {}",
        "but not the {}",
        "instead of the {}",
        "and leave the {} alone",
        "without touching the {}",
        "but don't move the {}",
        "but don't put the {} in the crate",
        "and the key on the tray, but not the {}",
    ],
)
def test_a_protected_thing_is_not_carried_along(carrier, thing, ending):
    result = plan(f"put the {carrier} in the crate {ending.format(thing)}")
    assert result.status == "refused"
    assert f"{thing}, which" in result.message
    assert f"lies in or on {carrier}" in result.message


@pytest.mark.parametrize(
    "instruction",
    [
        "put everything except the pen on the tray",
        "pick up the jar but not the pen",
        "take the jar but not the pen and put it in the crate",
        "put the key in the jar, then put the jar in the crate, but don't put the key in the crate",
        "put the jar in the crate but not the pen, then put the pen on the tray",
    ],
)
def test_other_ways_of_carrying_a_protected_thing_are_refused(instruction):
    assert "lies in or on jar" in plan(instruction).message


@pytest.mark.parametrize(
    "instruction",
    [
        "put the pen on the tray, then put the jar in the crate but not the pen",
        "put the jar in the crate and the pen on the tray. Don't put the pen in the crate.",
    ],
)
def test_a_protected_thing_with_a_place_of_its_own_is_taken_out_first(instruction):
    assert lines(plan(instruction)) == [
        "(take-out pen jar)",
        "(put-on pen tray)",
        "(pick jar)",
        "(put-in jar crate)",
    ]


@pytest.mark.parametrize(
    "instruction",
    [
        "put the jar on the tray but not the key",
        "put the jar on the tray but don't put the pen in the crate",
        "put the key in the jar without touching the pen",
        "put the pen on the tray but not the jar",
    ],
)
def test_what_carries_nothing_protected_is_done(instruction):
    assert len(plan(instruction).steps) == 2


def test_a_choice_passes_over_what_holds_a_thing_that_must_not_be_touched():
    problem = tabletop_problem(
        "pen - item jar_1 jar_2 - container tray - surface",
        "(in pen jar_1) (on-table jar_1) (on-table jar_2)",
    )
    result = plan_tabletop(problem, instruction="put a jar on the tray and leave the pen alone")
    assert lines(result) == ["(pick jar_2)", "(put-on jar_2 tray)"]
