"""Zones, and next to, left of and between: to pick a thing out, and as goals."""

from dataclasses import replace

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import Fact, PlanRequest, Source, Step
from clamp_core.scene import Relation, Zone
from clamp_planner.build import PlannerFactory, build_guide, build_planner
from clamp_planner.decode.settings import Decoding
from clamp_planner.domains import BUNDLED_DOMAIN
from tests.support import NO_MODELS, ROOT, entity, lines, scene_of

PLANNER = build_planner(NO_MODELS)
# The camera looks along x, so +y is to its left, and a lower x is in front.
SCENE = replace(
    scene_of(
        entity("blue_bowl", 0.5, 0.0, "container", 0.14),
        entity("white_mug", 0.5, -0.45, "container", 0.08),
        entity("red_block", 0.5, 0.13),
        entity("green_block", 0.5, -0.22),
        entity("yellow_block", 0.25, 0.0),
        entity("purple_block", 0.75, 0.05),
        entity("red_apple", 0.3, 0.4),
    ),
    zones=(Zone("inbox", (0.2, 0.3), (-0.05, 0.05)), Zone("left_area", (0.6, 0.7), (0.3, 0.4))),
)


def plan(instruction="", scene=SCENE, planner=PLANNER, **more):
    return planner.plan(PlanRequest(instruction, scene=scene, **more))


@pytest.mark.parametrize(
    ("words", "color"),
    [
        ("next to the bowl", "red"),
        ("to the left of the bowl", "red"),
        ("right of the bowl", "green"),
        ("in front of the bowl", "yellow"),
        ("behind the bowl", "purple"),
        ("between the bowl and the mug", "green"),
        ("in the inbox", "yellow"),
    ],
)
def test_a_thing_is_picked_out_by_where_it_is(words, color):
    assert plan(f"put the block {words} into the mug").goal == (f"(in {color}_block white_mug)",)


@pytest.mark.parametrize(
    ("words", "step"),
    [
        ("beside the mug", "(put-next-to red_apple white_mug)"),
        ("on the right of the bowl", "(put-right-of red_apple blue_bowl)"),
        ("behind the red block", "(put-behind red_apple red_block)"),
        ("between the bowl and the mug", "(put-between red_apple blue_bowl white_mug)"),
        ("in the left area", "(put-in-zone red_apple left_area)"),
    ],
)
def test_a_place_is_a_goal(words, step):
    assert lines(plan(f"put the apple {words}")) == ["(pick red_apple)", step]


def test_what_is_seen_to_hold_needs_no_step_and_what_is_moved_loses_its_place():
    assert plan("put the red block next to the bowl").message == "The goal already holds."
    steps = lines(plan(goal="(left-of red_block green_block) (in green_block white_mug)"))
    assert steps[-1] == "(put-left-of red_block green_block)"


def test_what_lies_in_a_bowl_is_not_next_to_it():
    things = entity("blue_bowl", kind="container", size=0.14), entity("red_block")
    scene = scene_of(*things, relations=[Relation("in", "red_block", "blue_bowl")])
    assert len(plan("put the block next to the bowl", scene).steps) == 2


@pytest.mark.parametrize("words", ["between the blocks", "between the bowl", "between the bowl and it"])
def test_between_takes_two_things(words):
    assert plan(f"put the apple {words}").status == "refused"


def test_a_task_that_names_no_place_has_no_facts_or_steps_of_places():
    result = plan("put the apple in the bowl")
    assert not any(word in result.problem for word in ("next-to", "between", "in-zone"))


def test_between_among_a_hundred_things():
    blocks = [entity(f"red_block_{n}", 0.3 + 0.1 * (n % 10), 0.1 * (n // 10)) for n in range(100)]
    assert (
        len(plan(scene=scene_of(*blocks), goal="(between red_block_0 red_block_97 red_block_99)").steps) == 2
    )


def test_a_given_step_need_not_be_in_the_goal():
    steps = [Step("pick", ("red_apple",)), Step("put-behind", ("red_apple", "blue_bowl"))]
    assert PLANNER.check(PlanRequest(scene=SCENE), steps).steps[1].skill.name == "place_behind"


def test_a_guide_and_a_binding_that_know_no_places_still_work():
    guide = build_guide(str(ROOT / "tests" / "stored" / "guide-1.safetensors"))
    guided = build_planner(NO_MODELS, BUNDLED_DOMAIN, Decoding(guide))
    assert [plan(f"put the apple {words} the bowl", planner=guided).status for words in ("in", "behind")] == [
        "ok"
    ] * 2

    new = ("zone", "next-to", "t-of", "behind", "between", "knob", "turn")
    kept = [
        line
        for line in BUNDLED_DOMAIN.with_suffix(".yaml").read_text().splitlines()
        if not any(w in line for w in new)
    ]
    planner = PlannerFactory(NO_MODELS).from_text(
        Source(BUNDLED_DOMAIN.read_text(), "d"), Source("\n".join(kept), "b")
    )
    assert len(plan("put the apple in the bowl", planner=planner).steps) == 2


def test_what_is_in_the_way_is_handled_first_and_set_down():
    result = plan(
        "put the apple in the bowl", handle_first=(("red_block", "red_apple"),), set_down=("red_block",)
    )
    assert (lines(result)[:2], result.rules) == (["(pick red_block)", "(put-down red_block)"], ())
    with pytest.raises(InputError, match="'red_brick' is not in the scene"):
        plan("put the apple in the bowl", set_down=("red_brick",))


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("pick up the block that is not on the plate and put it in the bowl", "(in blue_block blue_bowl)"),
        ("pick up the block not next to the bowl and put it in the bowl", "(in red_block blue_bowl)"),
        ("put the block next to the bowl into the bowl", "(in blue_block blue_bowl)"),
        (
            "put both the red block and the blue block in the bowl",
            "(in red_block blue_bowl) (in blue_block blue_bowl)",
        ),
    ],
)
def test_a_thing_is_told_by_where_it_is_not_or_by_what_is_nearest(instruction, goal):
    scene = scene_of(
        entity("blue_bowl", 0.5, 0.0, "container", 0.14),
        entity("white_plate", 0.5, -0.4, "surface", 0.14),
        entity("red_block", 0.5, -0.4),
        entity("blue_block", 0.5, 0.21),
        relations=[Relation("on", "red_block", "white_plate")],
    )
    result = plan(instruction, scene)
    assert " ".join(result.goal) == goal, result.message


def test_a_place_that_only_comes_near_its_name_is_asked_about():
    chest = replace(entity("black_box", 0.5, 0.3, "surface", 0.2), scores=(("stove", 0.3),))
    others = (
        entity("red_block", 0.5, 0.3),
        entity("blue_block", 0.4, 0),
        entity("blue_bowl", kind="container"),
    )
    scene = scene_of(chest, *others, relations=[Relation("on", "red_block", "black_box")])
    result = plan("put the block on the stove into the bowl", scene)
    assert not result.steps
    assert result.question.options[0] == "black_box"


def test_the_likeliest_thing_is_the_first_option():
    def can(name, y, score):
        return replace(entity(name, y=y, phrases=("soup",)), scores=(("soup", score),))

    scene = scene_of(
        can("red_can", 0.2, 0.45), can("blue_can", 0.1, 0.6), entity("blue_bowl", kind="container")
    )
    assert plan("move the soup next to the bowl", scene).question.options[:2] == ("blue_can", "red_can")


def test_to_turn_a_stove_on_undoes_that_it_was_off():
    scene = scene_of(entity("gray_stove", kind="surface"), entity("black_knob", 0.3))
    scene = replace(scene, states=(Relation("knob-of", "black_knob", "gray_stove"),))
    history = plan("turn off the stove", scene).steps
    [step] = plan("turn on the stove", scene, history=history).steps
    assert Fact("turned-off", ("gray_stove",), False) in step.changes
