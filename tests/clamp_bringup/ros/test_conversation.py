"""One conversation through `executor/run_task`, and the planner's own fields for it."""

import pytest
from clamp_msgs.msg import ErrorCode, Turn

from tests.clamp_bringup.ros.running import FAST, Running
from tests.clamp_bringup.ros.test_stack import truth
from tests.manual import python_examples
from tests.support import eventually

WHICH = "put the block in the bowl"


@pytest.fixture(scope="module")
def cell():
    running = Running(FAST)
    running.client.wait_until_ready(timeout=90)
    yield running
    running.close()


def test_the_planner_takes_replies_and_earlier_turns(cell):
    client = cell.client
    client.perceive()
    asked = client.plan(WHICH)
    assert (asked.error_code, "blue_block" in asked.question.options) == (ErrorCode.REFUSED, True)
    planned = client.plan(WHICH, replies=["the blue one"])
    assert (planned.goal, planned.question.text) == (["(in blue_block yellow_bowl)"], "")
    assert "blue block" in planned.understood

    earlier = Turn(instruction="put the blue block on the table", goal=["(on-table blue_block)"])
    assert client.plan("put it in the bowl", conversation=[earlier]).goal == planned.goal
    held_back = client.plan("put the apple away", confirm_open=True)
    assert (held_back.is_open, held_back.question.options, held_back.plan.steps) == (True, ["yes", "no"], [])
    assert client.plan("put the apple away").plan.steps


def test_the_executor_keeps_the_conversation_until_a_reset(cell):
    say = cell.client.run_task
    asked = say(WHICH)
    assert (asked.error_code, "blue_block" in asked.question.options) == (ErrorCode.REFUSED, True)
    assert say("how many blocks are there").answer.startswith("I count 2.")
    done = say("the blue one")
    assert (done.error_msg, done.answer, "blue block" in done.understood) == ("", "", True)
    assert "blue_block in bowl" in truth(cell)
    assert say("where is it").answer == "The blue block is in the yellow bowl."
    assert say("put it back").error_msg == ""
    assert "blue_block on table" in truth(cell)
    assert say("is the apple ripe").error_code == ErrorCode.REFUSED
    cell.client.reset()
    assert say("undo that").error_code == ErrorCode.REFUSED


def test_an_open_request_waits_for_approval_and_the_word_stop_ends_it(start, clamp):
    running = start(FAST | {"executor": {"simulated": False}})
    client = running.client
    client.wait_until_ready(timeout=90)
    feedback = []
    task = client.start_task("put the block away", on_feedback=feedback.append, replies=["blue"])
    plan_id = eventually(lambda: task.done or client.pending().id)
    pending = client.pending()
    assert (pending.is_open, "blue block" in pending.understood) == (True, True)
    assert pending.understood in clamp("approve", "--namespace", running.namespace)[1]["message"]

    client.approve(plan_id)
    eventually(lambda: any(each.stage == "acting" for each in feedback))
    assert client.run_task("Stop!").error_code == ErrorCode.NONE
    stopped = task.result(30)
    assert (stopped.error_code, stopped.understood) == (ErrorCode.CANCELED, pending.understood)
    assert "told to stop" in client.run_task("why did that fail").answer
    assert "blue_block on table" in truth(running)


@pytest.mark.parametrize("example", python_examples(needing_nodes=True))
def test_the_manuals_example_answers_a_question_and_asks_one(start, example, capsys):
    running = start(FAST)
    exec(example.replace("Client()", f"Client({running.namespace!r})"), {})
    assert "block is in the yellow bowl" in capsys.readouterr().out
