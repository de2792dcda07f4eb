"""Plans for the first part of a task."""

from dataclasses import replace

import pytest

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
