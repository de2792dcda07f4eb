from dataclasses import replace

import pytest

from clamp_core.errors import RefusalError
from clamp_core.plan import SkillCall, Step
from clamp_core.scene import Relation
from clamp_executor.result import Sight, TaskResult
from clamp_executor.talk.questions import answer
from clamp_executor.talk.utterances import as_question
from tests.support import entity, scene_of

SCENE = replace(
    scene_of(
        entity("red_apple"),
        entity("red_block", 0.5, -0.1),
        entity("blue_block"),
        entity("blue_bowl", kind="container"),
        entity("white_plate", kind="surface"),
        replace(entity("brown_mug"), label="coffee mug"),
        replace(entity("brown_drawer", kind="fixture"), name="drawer"),
        replace(entity("yellow_lemon"), visible=False),
        replace(entity("steel_knife"), visible=False),
        relations=[
            Relation("in", "red_apple", "blue_bowl"),
            Relation("on", "blue_block", "red_apple"),
            Relation("in", "yellow_lemon", "drawer"),
            Relation("held", "steel_knife"),
        ],
    ),
    states=(Relation("closed", "drawer"),),
)
SIGHT = Sight(SCENE, is_whole=True)
PICK = Step("take-out", ("red_apple", "drawer"), SkillCall("pick", ("red_apple",)))
PUT = Step("put-in", ("red_apple", "blue_bowl"), SkillCall("place_in", ("red_apple", "blue_bowl")))
DONE = TaskResult("ok", "The goal is reached.", steps=[replace(PICK, failed=True), PICK, PUT])
IN_BOWL = "The red apple is in the blue bowl."
LEMON = "I last knew the yellow lemon to be in the drawer, and cannot see it now."


def ask(words, sight=SIGHT, last=DONE):
    return answer(as_question(words), lambda: sight, last)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("where is the apple", IN_BOWL),
        ("Where did you put it?", IN_BOWL),
        ("tell me where the red_apple is", IN_BOWL),
        ("where's the red block", "The red block is on the table, at x 0.50 m, y -0.10 m."),
        ("where is the lemon", LEMON),
        ("where are the knives", "The steel knife is in my gripper."),
        ("what is in the bowl", f"{IN_BOWL} The blue block is on the red apple."),
        ("is there anything on the plate", "I see nothing on the white plate."),
        ("what's inside the drawer", f"{LEMON} I cannot see inside the drawer, since it is not open."),
        ("is the drawer open", "No. The drawer is closed."),
        ("is the drawer shut?", "Yes. The drawer is closed."),
        ("is the drawer open or closed?", "The drawer is closed."),
        ("is the mug open", "I cannot tell whether the brown mug is open: I was not taught how it opens."),
        ("is the apple in the bowl?", f"Yes. {IN_BOWL}"),
        ("is the apple on the plate", f"No. {IN_BOWL}"),
        ("is the apple on the bowl", IN_BOWL),
        ("is the lemon in the drawer", LEMON),
        ("do you see an apple", IN_BOWL),
        ("what colour is the apple", "The red apple looks red."),
        ("what are you holding", "I am holding the steel knife."),
        ("what's in your hand", "I am holding the steel knife."),
    ],
)
def test_the_table(words, expected):
    assert ask(words) == expected


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("how many blocks are there", 2),
        ("how many red things do you see", 2),
        ("how many blocks are in the bowl", 1),
        ("how many blocks are there on the plate", 0),
        ("how many objects", 9),
    ],
)
def test_a_count_says_where_more_may_be(words, count):
    assert ask(words).startswith(f"I count {count}.")
    assert ask(words).endswith("I cannot see inside the drawer.")
    assert "out of my view" in ask(words, Sight(SCENE, is_whole=False))


def test_everything_is_named_once():
    said = ask("what do you see")
    for thing in SCENE.entities:
        assert thing.name.replace("_", " ") in said
    assert ask("what is on the table") == said


@pytest.mark.parametrize(
    "words",
    [
        "where is the pear",
        "where is the green apple",
        "where is the coffee",
        "where is the pineapple",
        "how many fruits are there",
        "is the kiwi in the bowl",
        "where is the biggest block",
    ],
)
def test_no_other_thing_is_taken_for_the_one_asked_about(words):
    assert ask(words).startswith("I see nothing that I call")


def test_what_is_in_doubt_is_not_claimed():
    ajar = Sight(replace(SCENE, states=(Relation("ajar", "drawer"),)), is_whole=True)
    assert ask("is the drawer open", ajar) == "The drawer is not seen to be fully open or closed."
    mid_grip = Sight(SCENE, is_whole=True, is_hand_known=False)
    assert ask("what are you holding", mid_grip).startswith("I cannot tell")
    assert ask("where is the knife", mid_grip).startswith("I last knew")
    assert ask("where is it", last=None).startswith("I cannot tell what 'it' is")


@pytest.mark.parametrize(
    "words",
    [
        "is the apple ripe",
        "which block is bigger",
        "who are you",
        "is the apple not in the bowl",
        "what time is it",
    ],
)
def test_other_questions_are_declined_with_no_look(words):
    with pytest.raises(RefusalError, match="I cannot answer that"):
        answer(as_question(words), pytest.fail, DONE)


def test_the_last_run_is_told_with_no_look():
    def recall(words, last):
        return answer(as_question(words), pytest.fail, last)

    assert recall("what did you just do", DONE) == (
        "I tried to pick up the red apple, picked up the red apple and put the red apple in the blue bowl. "
        "The goal is reached."
    )
    assert recall("why did that fail", DONE).startswith("It did not fail.")
    dip = Step("dip", ("red_apple",), SkillCall("dip", ("red_apple",)), failed=True)
    failed = TaskResult(
        "failed", "It is stuck.", steps=[dip], instruction="dip it", setbacks=["it slipped"] * 2
    )
    assert "tried to do (dip red_apple)" in recall("what happened", failed)
    assert (
        recall("why?", failed)
        == "You said 'dip it'. It was not finished. It is stuck. On the way, it slipped."
    )
    assert recall("why didn't that work", None) == "I have been given no task yet."
