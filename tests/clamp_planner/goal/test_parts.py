"""A part of a place is not quietly taken for the whole. The model is scripted."""

from tests.clamp_planner.goal.test_likeness import Agrees
from tests.clamp_planner.goal.test_restating import plan
from tests.support import tabletop_problem

DESK = tabletop_problem("pen key - item desk - surface", "(on pen desk) (on-table key)")


def test_another_spot_in_the_same_place_is_refused():
    result = plan("move the pen to the middle of the desk", Agrees(), DESK)
    assert result.status == "refused"
    assert "cannot aim at a spot" in result.message


def test_a_spot_in_another_place_counts_as_that_place():
    assert plan("move the key to the middle of the desk", Agrees(), DESK).goal == ("(on key desk)",)


def test_in_a_part_is_not_on_the_whole():
    model = Agrees("desk drawer", "drawer / desk")
    assert plan("put the key in the desk drawer", model, DESK).question.text == "Shall it go on desk?"
