"""A task that finds the arm over the table, where a canceled one left it."""

import math

import pytest

from clamp_core.errors import CanceledError
from clamp_executor.loop.approval import NotApprovedError
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_center, true_relations
from tests.clamp_executor.motion.test_tall_things import TASK, bottle, executor_for
from tests.support import lines

ON_THE_WAY_BACK = (0.37, -0.15)


def canceled(make_cell, height=0.22, holding=False):
    """The bottle is put down once the arm has stopped over the apple."""
    placed = [
        Placement("apple", objects.apple(), 0.56, 0),
        Placement("bowl", objects.bowl("blue"), 0.45, 0.25),
    ]
    cell = make_cell([*placed, Placement("bottle", bottle(height), 2, 2, z=-0.74)])
    executor = executor_for(cell)

    def cancel():
        x, _, z = cell.arm.pose().position
        if (true_center(cell.world, "apple")[2] > 0.08) if holding else (x > 0.55 and z < 0.12):
            cell.world.on_tick.clear()
            raise CanceledError("Canceled.")

    cell.world.on_tick.append(cancel)
    with pytest.raises(CanceledError):
        executor.run(TASK)
    cell.world.set_down("bottle", *ON_THE_WAY_BACK)
    return cell, executor


def bottle_stands(cell):
    return math.dist(true_center(cell.world, "bottle")[:2], ON_THE_WAY_BACK) < 0.001


@pytest.mark.parametrize("holding", [False, True])
def test_the_arm_leaves_over_what_was_put_down_meanwhile(make_cell, holding):
    cell, executor = canceled(make_cell, holding=holding)
    result = executor.run(TASK)
    assert bottle_stands(cell)
    assert (result.status, result.disturbed) == ("ok", ()), result.message
    assert "apple in bowl" in map(str, true_relations(cell.world))


def test_it_stays_until_a_thing_of_unknown_height_is_taken_away(make_cell):
    cell, executor = canceled(make_cell, height=0.42)
    before = cell.arm.pose().position
    result = executor.run(TASK)
    assert (result.status, "green_bottle is in the way" in result.message) == ("refused", True)
    assert cell.arm.pose().position == pytest.approx(before, abs=0.001)
    cell.world.take_away("bottle")
    assert executor.run(TASK).status == "ok"


@pytest.mark.parametrize(("holding", "steps"), [(False, 2), (True, 1)])
def test_nothing_moves_before_the_one_approval(make_cell, holding, steps):
    cell, executor = canceled(make_cell, holding=holding)
    before, asked = cell.arm.pose().position, []
    executor.approver = lambda plan: asked.append((len(plan.steps), cell.arm.pose().position))
    assert executor.run(TASK).status == "ok"
    assert asked == [(steps, pytest.approx(before, abs=0.001))]


def test_with_no_plan_in_sight_it_asks_before_it_moves_aside(make_cell):
    cell, executor = canceled(make_cell)
    before, asked = cell.arm.pose().position, []

    def reject(plan):
        asked.append(lines(plan))
        raise NotApprovedError("The plan was rejected.")

    executor.approver = reject
    assert executor.run("put the banana in the bowl").status == "refused"
    assert asked == [["(move-to-viewing-pose)"]]
    assert cell.arm.pose().position == pytest.approx(before, abs=0.001)


@pytest.mark.parametrize("words", ["what do you see?", "juggle the apple"])
def test_a_request_that_cannot_be_read_moves_nothing(make_cell, words):
    cell, executor = canceled(make_cell)
    before = cell.world.data.time
    assert executor.run(words).status == "refused"
    assert cell.world.data.time == before
