"""What the planner makes of closed things."""

from dataclasses import replace

import pytest

from clamp_core.plan import PlanRequest
from clamp_core.scene import Relation
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, entity, lines, scene_of, tabletop_problem

BOX = tabletop_problem("key - item box - container", "(on-table key) (closed box)")
SCENE = replace(
    scene_of(entity("red_block"), entity("blue_mug", kind="container"), entity("oak_drawer", kind="fixture")),
    states=(Relation("closed", "oak_drawer"),),
)


def plan(instruction="", **request):
    return build_planner(NO_MODELS).plan(PlanRequest(instruction, **request))


@pytest.mark.parametrize(
    ("instruction", "last"),
    [
        ("put the key in the box", "(close-container box)"),
        ("put the key in the box and leave it open", "(put-in key box)"),
        ("put the key in the box and don't close the box", "(put-in key box)"),
        ("open the box", "(open-container box)"),
    ],
)
def test_what_was_opened_on_the_way_is_closed_again(instruction, last):
    assert lines(plan(instruction, problem=BOX))[-1] == last


def test_a_goal_in_pddl_alone_is_solved_as_written():
    assert lines(plan(goal="(in key box)", problem=BOX))[-1] == "(put-in key box)"


def test_a_replan_remembers_what_was_closed_at_first():
    first = plan("put the block in the drawer", scene=SCENE)
    assert (first.goal, first.assumed) == (("(in red_block oak_drawer)",), ())
    opened = replace(SCENE, states=(Relation("open", "oak_drawer"),))
    assert lines(plan(goal=first.goal[0], scene=opened, history=first.steps[:1])) == lines(first)[1:]
    assert len(plan(goal=first.goal[0], scene=opened).steps) == 2


def test_a_problem_still_says_what_is_closed_of_a_thing_that_is_no_fixture():
    result = plan(
        "put the block in the mug and close it",
        scene=SCENE,
        problem=tabletop_problem("", "(closed blue_mug)"),
    )
    assert (lines(result)[0], result.assumed) == ("(open-container blue_mug)", ("(closed blue_mug)",))


def test_everything_leaves_out_the_furniture():
    assert plan("put everything in the mug", scene=SCENE).goal == ("(in red_block blue_mug)",)


@pytest.mark.parametrize(
    ("instruction", "places", "rules"),
    [
        ("put the key in the mug", 1, 0),
        ("put the key in the mug, but don't move the block", 1, 1),
        ("put the block in the mug, but don't touch the key", 0, 0),
        ("put the key in the mug, then open the drawer", 0, 0),
        ("put the block in the block", 0, 0),
    ],
)
def test_a_refusal_says_where_to_look_if_that_breaks_nothing(instruction, places, rules):
    result = plan(instruction, scene=SCENE)
    assert (result.status, result.look_inside, len(result.rules)) == (
        "refused",
        ("(open oak_drawer)",) * places,
        rules,
    )


def after_a_search(instruction):
    """The drawer has been opened, and shows a key, and a block further left than the first."""
    opening = plan(goal="(open oak_drawer)", scene=SCENE).steps
    found = (entity("steel_key"), entity("green_block", y=0.3))
    scene = scene_of(*SCENE.entities, *found, relations=[Relation("in", e.name, "oak_drawer") for e in found])
    return plan(instruction, scene=replace(scene, states=(Relation("open", "oak_drawer"),)), history=opening)


def test_words_keep_their_meaning_after_a_search():
    result = after_a_search("put the key and all the blocks in the mug, but don't touch the leftmost block")
    assert result.rules == ("(always (not (touches red_block)))",)
    assert result.goal == ("(in steel_key blue_mug)", "(in green_block blue_mug)")
    assert "(in red_block blue_mug)" in after_a_search("put the key and the block in the mug").goal
    assert after_a_search("put the key in the mug and don't close the drawer").status == "ok"


def test_a_place_that_is_named_is_looked_in():
    instruction = "move everything from the drawer to the mug"
    assert plan(instruction, scene=SCENE).look_inside == ("(open oak_drawer)",)
    assert len(after_a_search(instruction).goal) == 2
