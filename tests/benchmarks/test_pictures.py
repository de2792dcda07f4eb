from types import SimpleNamespace

import pytest

from benchmarks.masks import steps_in
from benchmarks.pictures.marks import INVALID, NONE, RIGHT, WRONG, marks
from benchmarks.pictures.tasks import task_for
from clamp_core.scene import Relation
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, entity, scene_of

SCENE = scene_of(
    entity("red_ball"), entity("blue_cube", y=0.1), entity("white_bowl", y=0.3, kind="container")
)
BALL, CUBE = (f"(pick {name}) (put-in {name} white_bowl)" for name in ("red_ball", "blue_cube"))


@pytest.mark.parametrize(
    ("plan", "outcome", "known"),
    [
        (BALL, RIGHT, True),
        (CUBE, WRONG, True),
        (BALL + CUBE, WRONG, True),
        ("(put-in red_ball white_bowl)", INVALID, True),
        ("(pick pear)", INVALID, False),
        ("", NONE, True),
    ],
)
def test_a_plan_is_right_only_if_it_makes_the_goal_and_no_other_change(plan, outcome, known):
    bodies = {"red_ball": "apple", "blue_cube": "blue_block", "white_bowl": "bowl"}
    record = marks(build_planner(NO_MODELS), SCENE, steps_in(plan), [Relation("in", "apple", "bowl")], bodies)
    assert (record["outcome"], record["known_entities"]) == (outcome, known)
    assert record["starts_right"] == plan.startswith(BALL)


@pytest.mark.parametrize(("x", "y", "word"), [(0.45, 0.2, "leftmost"), (0.2, 0.02, "nearest")])
def test_positions_are_as_the_camera_sees_them(x, y, word):
    blocks = [SimpleNamespace(name="red_block", x=0.5, y=0), SimpleNamespace(name="blue_block", x=x, y=y)]
    task = task_for(1, blocks, SCENE.camera_pose)
    assert task.instruction == f"put the {word} block in the bowl"
    assert task.goal == [Relation("in", "blue_block", "bowl")]
