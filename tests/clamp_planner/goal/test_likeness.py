"""What is done with a model's opinion of two names. The model is scripted."""

import numpy as np
import pytest

from clamp_core.scene import Relation
from tests.clamp_planner.goal.test_restating import Scripted, plan
from tests.support import entity, scene_of, tabletop_problem


class Agrees(Scripted):
    """Says yes to the questions that have one of these texts, and no to all others."""

    def __init__(self, *texts):
        super().__init__("")
        self.texts = texts
        self.asked = []

    def shares(self, lead, lines, options):
        self.asked += lines
        firsts = [0.99 if any(text in line for text in self.texts) else 0.01 for line in lines]
        return np.array([[first, *[1 - first] * (len(options) - 1)] for first in firsts])


def problem(items, places="crate - container"):
    return tabletop_problem(f"{items} - item {places}", " ".join(f"(on-table {n})" for n in items.split()))


@pytest.mark.parametrize("phrase", ["the butter", "a butter", "all the butter"])
@pytest.mark.parametrize("name", ["peanut_butter", "yellow_peanut_butter_2", "peanut_butter_jar"])
def test_a_name_with_the_noun_in_it_may_be_something_else(phrase, name):
    result = plan(f"put {phrase} in the crate", Agrees(), problem(name))
    assert (result.status, result.question.options[0]) == ("refused", name)
    replied = plan(f"put {phrase} in the crate", Agrees(), problem(name), replies=("the first",))
    assert replied.goal == (f"(in {name} crate)",)


def test_a_doubtful_namesake_is_not_left_out_unasked():
    scene = problem("tennis_ball cotton_ball")
    result = plan("put all the balls in the crate", Agrees("tennis"), scene)
    assert result.question.text == "Does 'all the balls' include cotton_ball?"
    assert "cotton_ball" in plan("put the ball in the crate", Agrees("tennis"), scene).question.options


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("small_red_block", "block"), ("block_a", "block"), ("soda_can", "can"), ("ice_cream", "ice cream")],
)
def test_a_plain_name_needs_no_model(name, phrase):
    model = Agrees()
    assert plan(f"put the {phrase} in the crate", model, problem(name)).status == "ok"
    assert model.asked == []


@pytest.mark.parametrize(("second_opinion", "status"), [("got mug", "ok"), ("never", "refused")])
def test_a_synonym_needs_a_second_opinion(second_opinion, status):
    model = Agrees("jug / mug", "also called", "jug | mug", second_opinion)
    assert plan("put the jug in the crate", model, problem("mug")).status == status


@pytest.mark.parametrize(("second_opinion", "status"), [("really", "ok"), ("never", "refused")])
def test_a_member_of_a_category_needs_a_second_opinion(second_opinion, status):
    model = Agrees("tools | bolt", "none\nbolt", second_opinion)
    assert plan("put the tools in the crate", model, problem("bolt")).status == status


def test_a_loose_name_for_a_place_that_the_camera_saw_does_not_choose_between_two_things():
    things = entity("gray_cup_1", y=0.2), entity("gray_cup_2", y=-0.2), entity("red_bowl", kind="container")
    cabinet = entity("black_cabinet", y=0.2, kind="surface", size=0.3)
    scene = scene_of(*things, cabinet, relations=[Relation("on", "gray_cup_1", "black_cabinet")])
    result = plan("move the cup from the carton to the bowl", Agrees("cabinet"), None, scene=scene)
    assert result.question.text == "Which do you mean by 'the carton': black_cabinet?"
