"""Questions, replies and follow-ups, with the real planner and no physics."""

import pytest

from clamp_core.errors import InputError, RefusalError
from clamp_core.plan import Source
from clamp_executor.loop.approval import Pending
from clamp_executor.loop.conversation import TURNS_KEPT
from clamp_executor.loop.replies import MAY_I_LOOK
from clamp_executor.talk.dialogue import Dialogue
from tests.clamp_executor.toy_cell import ToyCell

WHICH = "put the block in the bowl"
NO_RED = Source("(always (not (holding red_block)))", "rules")


@pytest.fixture
def toys():
    return ToyCell(red_block=(0.55, 0.0), green_block=(0.55, 0.15), blue_bowl=(0.38, 0.25))


@pytest.fixture
def executor(toys, tabletop):
    return toys.executor(tabletop.planner)


@pytest.fixture
def hear(toys, executor):
    return Dialogue(executor, toys.stop).hear


def test_a_question_waits_through_questions_about_the_table(toys, hear):
    asked = hear(WHICH)
    assert (asked.status, len(asked.question.options), toys.motions) == ("refused", 3, [])
    assert hear("how many blocks are there").startswith("I count 2.")
    with pytest.raises(RefusalError, match="does not settle it"):
        hear("yes")
    done = hear("the green one")
    assert (done.status, done.instruction, done.question) == ("ok", WHICH, None)
    assert "green block" in done.understood
    assert (toys.where("green_block"), toys.where("red_block")) == ("in blue_bowl", "on table")


def test_a_full_command_is_no_reply_and_ends_the_question(toys, hear):
    hear(WHICH)
    assert hear("pick up the red block").goal == ("(holding red_block)",)
    assert hear("what are you holding") == "I am holding the red block."
    assert hear("the green one").status == "refused"
    assert toys.where("green_block") == "on table"


@pytest.mark.parametrize("ending", ["stop", "reset"])
def test_a_stop_or_a_reset_ends_the_question(toys, executor, ending):
    dialogue = Dialogue(executor, toys.stop)
    dialogue.hear("tidy up")
    dialogue.stop() if ending == "stop" else executor.forget()
    with pytest.raises(RefusalError, match="No question is waiting"):
        dialogue.hear("yes")
    assert toys.motions == []


def test_a_reply_keeps_the_rules_of_its_request(toys, hear):
    hear(WHICH, NO_RED)
    assert hear("the red one").planner_status == "no_plan"
    hear(WHICH)
    with pytest.raises(InputError, match="keeps the rules"):
        hear("the red one", NO_RED)
    assert toys.motions == []


def test_follow_ups_go_by_the_earlier_tasks_until_a_reset(toys, executor, hear):
    def places():
        return [toys.where(name) for name in ("red_block", "green_block")]

    hear(WHICH, replies=["red"])
    assert hear("put it back").status == "ok"
    assert places() == ["on table", "on table"]
    hear("undo that")
    assert places() == ["in blue_bowl", "on table"]
    assert hear("Great, thank you!") == "I am listening."
    hear("now the green block")
    assert places() == ["in blue_bowl", "in blue_bowl"]
    executor.forget()
    assert hear("undo that").status == "refused"


def test_a_follow_up_does_not_reach_past_a_refusal_but_undo_does(toys, executor, hear):
    hear("put the red block in the bowl")
    for _ in range(TURNS_KEPT):
        assert hear("pick up the kiwi").status == "refused"
    assert hear("now the green block").status == "refused"
    assert hear("undo that").status == "ok"
    assert toys.where("red_block") == toys.where("green_block") == "on table"
    for _ in range(TURNS_KEPT):
        executor.run(goal="(on-table red_block)")
    assert len(executor.conversation.turns) == TURNS_KEPT


@pytest.mark.parametrize("ahead", [False, True])
def test_a_yes_is_only_for_what_was_shown(toys, hear, ahead):
    toys.take_away("green_block")
    asked = hear("tidy up")
    assert (asked.status, asked.is_open, asked.question.options) == ("refused", True, ("yes", "no"))
    assert toys.motions == []
    toys.put("yellow_lemon", 0.5, -0.2)
    done = hear("tidy up", replies=["yes"]) if ahead else hear("yes")
    assert (done.status, done.goal, done.understood) == ("ok", asked.goal, asked.understood)
    assert (toys.where("red_block"), toys.where("yellow_lemon")) == ("in blue_bowl", "on table")


def test_a_no_or_a_goal_that_no_longer_fits_moves_nothing(toys, hear):
    hear("tidy up")
    looks = toys.looks
    assert (hear("no").status, toys.looks) == ("refused", looks)
    hear("tidy up")
    toys.take_away("green_block")
    assert "no longer fits the table" in hear("yes").message
    assert toys.motions == []


def test_an_approver_confirms_an_open_request_and_is_shown_it_for_each_plan(toys, executor):
    shown = []

    def approve(plan):
        shown.append(str(Pending(plan, 60)))
        if len(shown) == 1:
            assert toys.motions == []
            toys.put("yellow_lemon", 0.5, -0.2)

    executor.approver = approve
    result = executor.run("tidy up")
    assert (result.status, len(shown), toys.where("yellow_lemon")) == ("ok", 2, "on table")
    for text in shown:
        assert text.startswith(f"Understood: {result.understood}\nThe request left the choice to me.")


def test_a_reply_picks_among_the_options_as_they_were_shown(toys, hear):
    first = hear(WHICH).question.options[0]
    toys.put("amber_block", 0.5, -0.2)
    toys.things = {"amber_block": toys.things["amber_block"], **toys.things}
    assert hear("the first").goal == (f"(in {first} blue_bowl)",)


@pytest.mark.parametrize("words", ["the block and the lemon", "the lemon and the block"])
def test_a_reply_holds_after_a_look_inside(tabletop, words):
    toys = ToyCell(drawer=True, red_block=(0.55, 0.0), white_block=(0.55, 0.15), blue_bowl=(0.38, 0.25))
    toys.hide_in_drawer("yellow_lemon")
    result = toys.executor(tabletop.planner).run(f"put {words} in the bowl", replies=["the white one"])
    assert result.status == "ok", result.message
    assert [name for name in toys.things if toys.where(name) == "in blue_bowl"] == [
        "white_block",
        "yellow_lemon",
    ]


def test_a_question_that_a_look_inside_raises_comes_after_closing_up(tabletop):
    toys = ToyCell(drawer=True, blue_bowl=(0.38, 0.25), green_bowl=(0.58, 0.1))
    toys.hide_in_drawer("yellow_lemon")
    hear = Dialogue(toys.executor(tabletop.planner), toys.stop).hear
    asked = hear("put the lemon in the bowl")
    assert (asked.status, "green_bowl" in asked.question.options, toys.drawer) == ("refused", True, 0)
    assert hear("where is the lemon").startswith("I last knew the yellow lemon to be in the drawer")
    assert hear("the green one").status == "ok"
    assert (toys.where("yellow_lemon"), toys.drawer) == ("in green_bowl", 0)


def test_a_question_takes_a_fresh_look_and_moves_nothing(toys, hear):
    assert "on the table" in hear("where is the red block")
    toys.put("red_block", 0.38, 0.25)
    assert hear("where is the red block") == "The red block is in the blue bowl."
    assert toys.motions == []


def test_why_a_task_failed_is_told(toys, hear):
    toys.slippery = ["red_block"] * 10
    failed = hear("put the red block in the bowl")
    assert failed.status == "failed"
    assert failed.message in hear("why did that fail")
    assert "tried to" in hear("what did you just do")


def test_a_reply_that_settles_nothing_is_reported_once(hear):
    asked = hear(WHICH, replies=["the pink one"])
    assert asked.message.count("'the pink one' was not used") == 1
    done = hear(WHICH, replies=["purple", "red", "yes"])
    assert (done.status, "'purple', 'yes' were not used" in done.message) == ("ok", True)
    assert "not used" not in hear(WHICH, replies=["green"]).message


@pytest.mark.parametrize("ahead", [False, True])
def test_nothing_is_opened_for_an_open_request_without_a_yes(tabletop, ahead):
    toys = ToyCell(drawer=True, blue_bowl=(0.38, 0.25))
    toys.hide_in_drawer("yellow_lemon")
    hear = Dialogue(toys.executor(tabletop.planner), toys.stop).hear
    words = "put the lemon in a suitable bowl"
    assert hear(words).question == MAY_I_LOOK
    assert (hear(words, replies=["no"]) if ahead else hear("no")).question is None
    assert hear(words).question == MAY_I_LOOK
    assert toys.motions == []
    asked = hear(words, replies=["yes"]) if ahead else hear("yes")
    assert (asked.goal, toys.where("yellow_lemon")) == (("(in yellow_lemon blue_bowl)",), "in drawer")
    done = hear("yes")
    assert (done.status, toys.where("yellow_lemon")) == ("ok", "in blue_bowl"), done.message
