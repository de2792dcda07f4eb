"""Phrases against what perception says of each thing."""

from dataclasses import replace

import pytest

from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, entity, scene_of

BOWL = entity("blue_bowl", 0.6, kind="container", size=0.2)


def plan(phrase, *things, replies=()):
    request = PlanRequest(f"put {phrase} in the bowl", scene=scene_of(BOWL, *things), replies=replies)
    return build_planner(NO_MODELS, for_scenes=True).plan(request)


def taught(name, y):
    return replace(entity(name, y=y), color="gray", label=name.replace("_", " "))


def test_near_things_are_asked_about_with_the_nearest_first():
    things = [
        replace(entity("red_can", y=0.1), scores=(("mustard", 0.1),)),
        replace(entity("yellow_bottle", y=-0.1), scores=(("mustard", 0.3),)),
        entity("green_apple"),
    ]
    asked = plan("the mustard", *things)
    assert asked.status == "refused"
    assert asked.question.options[:-1] == ("yellow_bottle", "red_can")
    assert plan("the mustard", *things, replies=("yellow_bottle",)).goal == ("(in yellow_bottle blue_bowl)",)


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("the left bracket", "left_bracket"),
        ("the leftmost bracket", "right_bracket"),
        ("the left block", "red_block_1"),
    ],
)
def test_left_is_part_of_a_name_only_for_the_things_so_named(phrase, meant):
    brackets = taught("left_bracket", -0.2), taught("right_bracket", 0.2)
    blocks = entity("red_block_1", y=0.1), entity("red_block_2", y=-0.1)
    assert plan(phrase, *brackets, *blocks).goal == (f"(in {meant} blue_bowl)",)


def test_the_right_bracket_is_not_the_left_one_for_lying_on_the_left():
    right = replace(taught("right_bracket", 0.2), phrases=("bracket",))
    assert plan("the left bracket", right).status == "refused"
