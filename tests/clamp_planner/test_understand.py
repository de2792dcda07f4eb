"""The typed fields of a request, with which a caller needs no PDDL of its own."""

from dataclasses import replace

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import Source
from tests.support import lines, plan_tabletop, tabletop_problem

SHUT = tabletop_problem("box - container pen - item", "(closed box) (on-table box) (on-table pen)")
CLOSE_UP = Source("(at end (closed box))", "rules")


@pytest.mark.parametrize("goal", ["(open box)", "(not (closed box))", "(or (open box) (in pen box))"])
def test_the_plan_ends_at_the_goal_though_a_rule_needs_more(goal):
    result = plan_tabletop(SHUT, goal=goal, rules=CLOSE_UP, stop_at_goal=True)
    assert (lines(result), result.goal, result.rules) == (["(open-container box)"], (goal,), (CLOSE_UP.text,))


def test_a_goal_that_held_once_and_is_false_now_is_planned_for_again():
    opened = plan_tabletop(SHUT, goal="(open box)").steps
    open_box = replace(SHUT, text=SHUT.text.replace("closed", "open"))
    closed = plan_tabletop(open_box, goal="(closed box)").steps
    result = plan_tabletop(SHUT, goal="(open box)", history=opened + closed, stop_at_goal=True)
    assert lines(result) == ["(open-container box)"]


def test_a_goal_from_which_the_rules_cannot_be_met_has_no_plan():
    result = plan_tabletop(
        SHUT, goal="(open box)", rules=CLOSE_UP, banned=("close-container",), stop_at_goal=True
    )
    assert result.status == "no_plan"


PENS = tabletop_problem("box - container pen cap - item", "(on-table box) (on-table pen) (on-table cap)")


def test_the_result_says_which_objects_the_goal_and_the_rules_name():
    rules = Source("(forall (?x - item) (always (not (on ?x cap))))", "rules")
    result = plan_tabletop(PENS, goal="(in pen box) (exists (?x - item) (holding ?x))", rules=rules)
    assert (result.goal_entities, result.rule_entities) == ((("pen", "box"), ()), ("cap",))


def test_only_alternatives_that_need_a_lost_thing_are_dropped_and_never_the_last():
    result = plan_tabletop(PENS, goal="(or (in nib box) (and (in pen box) (on-table cap)))", lost=("nib",))
    assert result.goal_entities == (("pen", "box", "cap"),)
    for goal in ("(in nib box)", "(or (in nib box) (on nib pen))", "(not (or (in nib box) (in pen box)))"):
        with pytest.raises(InputError, match="nib"):
            plan_tabletop(PENS, goal=goal, lost=("nib",))


@pytest.mark.parametrize(("first", "last"), [("pen", "cap"), ("cap", "pen")])
def test_a_postponed_part_comes_last_or_is_left_for_later(first, last):
    request = {"goal": "(in pen box) (in cap box)", "postponed": (f"(in {last} box)",)}
    assert lines(plan_tabletop(PENS, **request))[::2] == [f"(pick {first})", f"(pick {last})"]
    assert lines(plan_tabletop(PENS, **request, stop_at_goal=True)) == [
        f"(pick {first})",
        f"(put-in {first} box)",
    ]


def test_only_a_fixture_can_be_looked_inside():
    with pytest.raises(InputError, match="'box' cannot be opened"):
        plan_tabletop(PENS, look_inside="box")
