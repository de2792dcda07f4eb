"""The search for what is not seen, with no physics."""

import pytest

from clamp_core.plan import Source
from clamp_executor.loop.approval import NotApprovedError
from tests.clamp_executor.toy_cell import ToyCell
from tests.support import lines

OPEN_AND_CLOSE = ["(open-container drawer)", "(close-container drawer)"]


@pytest.fixture
def toys():
    cell = ToyCell(drawer=True, red_apple=(0.55, 0.0), blue_bowl=(0.38, 0.25))
    cell.hide_in_drawer("yellow_lemon")
    return cell


@pytest.fixture
def executor(executor_for, tabletop):
    return executor_for(tabletop)


@pytest.mark.parametrize(
    "rule",
    [
        "",
        "(at end (closed drawer))",
        "(forall (?c - container) (always-within 3 (open ?c) (closed ?c)))",
        "(at-most-once (open drawer))",
    ],
)
def test_a_hidden_thing_is_found_and_the_drawer_closed_again(toys, executor, rule):
    result = executor.run("put the lemon in the bowl", rules=Source(rule, "rules"))
    assert (result.status, toys.where("yellow_lemon"), toys.drawer) == ("ok", "in blue_bowl", 0), (
        result.message
    )


def test_a_thing_that_is_nowhere_is_refused_after_closing_up(toys, executor):
    result = executor.run("put the banana in the bowl")
    assert (result.status, lines(result), toys.drawer) == ("refused", OPEN_AND_CLOSE, 0)
    assert "I looked inside drawer." in result.message


def test_a_search_does_none_of_the_tasks_work(executor):
    result = executor.run(
        "put the banana in the bowl", rules=Source("(sometime (in red_apple drawer))", "rules")
    )
    assert (result.status, lines(result)) == ("refused", OPEN_AND_CLOSE)


def test_a_search_keeps_to_the_instruction(executor):
    result = executor.run("put the lemon in the bowl without touching the drawer")
    assert (result.status, lines(result)) == ("refused", [])
    assert "I could not look inside drawer." in result.message


def test_a_rejected_search_asks_no_more(executor):
    asked = []

    def reject(plan):
        asked.append(plan.goal)
        raise NotApprovedError("The plan was rejected.")

    executor.approver = reject
    result = executor.run("put the lemon in the bowl")
    assert (result.status, result.steps, asked) == ("refused", [], [("(open drawer)",)])


def test_what_is_shut_away_is_assumed_and_stays_known(toys, executor):
    toys.take_away("yellow_lemon")
    assert executor.run("put the apple in the drawer").assumed == ("(in red_apple drawer)",)
    assert executor.run("put the apple in the drawer").steps == []
