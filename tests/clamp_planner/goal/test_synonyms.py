"""Other names for things and places. The model is scripted."""

import pytest

from tests.clamp_planner.goal.test_likeness import Agrees, problem
from tests.clamp_planner.goal.test_restating import plan


def test_a_name_with_of_is_asked_about_as_it_was_spoken():
    model = Agrees("of pearls / necklace", "necklace is also", "of pearls | necklace", "got necklace")
    result = plan("put the string of pearls in the crate", model, problem("necklace"))
    assert result.goal == ("(in necklace crate)",), result.message


@pytest.mark.parametrize(("opinion", "status"), [("vacuum for vacuum cleaner", "ok"), ("never", "refused")])
def test_a_short_name_has_its_own_second_opinion(opinion, status):
    model = Agrees("vacuum / vacuum cleaner", "also called", "vacuum | vacuum cleaner", opinion)
    assert plan("put the vacuum in the crate", model, problem("vacuum_cleaner")).status == status


def test_a_colour_is_not_passed_over_beside_an_unsaid_word():
    result = plan("put the white chocolate in the crate", Agrees("milk chocolate"), problem("milk_chocolate"))
    assert result.question.options[0] == "milk_chocolate"
