"""A task that finds the arm over the table, where an earlier one left it."""

import math

import pytest

from clamp_core.errors import CanceledError
from clamp_executor.loop.approval import NotApprovedError
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_center, true_relations
from tests.clamp_executor.tables import TASK, Rig, bottle
from tests.support import lines

ON_THE_WAY_BACK = (0.37, -0.15)
TABLE = [Placement("apple", objects.apple(), 0.56, 0), Placement("bowl", objects.bowl("blue"), 0.45, 0.25)]


def cancel():
    raise CanceledError("Canceled.")


def canceled(make_cell, height=0.22, holding=False):
    """The bottle is put down once the arm has stopped over the apple."""
    cell = make_cell([*TABLE, Placement("bottle", bottle(height), 2, 2, z=-0.74)])
    rig = Rig(cell)
    if holding:
        rig.once(lambda: true_center(cell.world, "apple")[2] > 0.08, cancel)
    else:
        rig.once(lambda: rig.tool[0] > 0.55 and rig.tool[2] < 0.12, cancel)
    with pytest.raises(CanceledError):
        rig.run(TASK)
    cell.world.set_down("bottle", *ON_THE_WAY_BACK)
    return cell, rig.executor


def bottle_stands(cell, place=ON_THE_WAY_BACK):
    return math.dist(true_center(cell.world, "bottle")[:2], place) < 0.001


@pytest.mark.parametrize("holding", [False, True])
def test_the_arm_leaves_over_what_was_put_down_meanwhile(make_cell, holding):
    cell, executor = canceled(make_cell, holding=holding)
    result = executor.run(TASK)
    assert bottle_stands(cell)
    assert (result.status, result.disturbed) == ("ok", ()), result.message
    assert "apple in bowl" in map(str, true_relations(cell.world))


def test_it_leaves_around_a_thing_of_unknown_height(make_cell):
    cell, executor = canceled(make_cell, height=0.42)
    place = (0.42, -0.22)
    cell.world.set_down("bottle", *place)
    result = executor.run(TASK)
    assert (result.status, bottle_stands(cell, place)) == ("ok", True), result.message


@pytest.mark.parametrize(("holding", "steps"), [(False, 2), (True, 1)])
def test_nothing_moves_before_the_one_approval(make_cell, holding, steps):
    cell, executor = canceled(make_cell, holding=holding)
    before, asked = cell.world.data.time, []
    # Simulated time passes only while the arm or the fingers move.
    executor.approver = lambda plan: asked.append((len(plan.steps), cell.world.data.time))
    assert executor.run(TASK).status == "ok"
    assert asked == [(steps, before)]


def test_a_grip_that_was_cut_short_is_finished_only_after_approval(make_cell):
    rig = Rig(make_cell(TABLE))
    rig.once(lambda: rig.tool[2] < 0.05 and rig.world.finger_gap() < 0.075, cancel)
    with pytest.raises(CanceledError):
        rig.run(TASK)
    times = [rig.world.data.time]
    result = rig.with_approver(lambda: times.append(rig.world.data.time)).run(TASK)
    assert (result.status, "apple in bowl" in rig.true()) == ("ok", True), result.message
    assert times == [times[0]] * 2


@pytest.mark.parametrize("first", [TASK, "pick up the apple"])
def test_a_second_task_waits_where_the_first_left_the_arm(make_cell, first):
    rig = Rig(make_cell([*TABLE, Placement("plate", objects.plate(), 0.42, -0.2)]))
    assert rig.run(first).status == "ok"
    times = [rig.world.data.time]
    result = rig.with_approver(lambda: times.append(rig.world.data.time)).run("put the apple on the plate")
    assert (result.status, "apple on plate" in rig.true()) == ("ok", True), result.message
    assert times == [times[0]] * 2


def test_what_comes_while_the_first_move_waits_asks_again_before_it(make_cell):
    cell, executor = canceled(make_cell)
    cell.world.take_away("bottle")
    before, postures = cell.arm.joints(), []

    def approve(_):
        postures.append(cell.arm.joints())
        cell.world.set_down("bottle", 0.62, -0.25)

    executor.approver = approve
    assert executor.run(TASK).status == "ok"
    assert postures == [pytest.approx(before, abs=0.001)] * 2


def test_with_no_plan_in_sight_it_asks_before_it_moves_aside(make_cell):
    cell, executor = canceled(make_cell)
    before, asked = cell.arm.joints(), []

    def reject(plan):
        asked.append(lines(plan))
        raise NotApprovedError("The plan was rejected.")

    executor.approver = reject
    assert executor.run("put the banana in the bowl").status == "refused"
    assert asked == [["(move-to-viewing-pose)"]]
    assert cell.arm.joints() == pytest.approx(before, abs=0.001)


@pytest.mark.parametrize("words", ["what do you see?", "juggle the apple"])
def test_a_request_that_cannot_be_read_moves_nothing(make_cell, words):
    cell, executor = canceled(make_cell)
    before = cell.world.data.time
    assert executor.run(words).status == "refused"
    assert cell.world.data.time == before


@pytest.mark.parametrize("words", ["tidy up", "put the apple away", "put the banana away"])
def test_with_no_approver_an_open_request_moves_nothing_before_a_yes(make_cell, words):
    cell, executor = canceled(make_cell)
    cell.world.take_away("bottle")
    before = cell.world.data.time
    asked = executor.run(words)
    assert (asked.status, asked.is_open, asked.question.options) == ("refused", True, ("yes", "no"))
    assert cell.world.data.time == before
    result = executor.run("yes")
    assert cell.world.data.time > before
    if "banana" not in words:
        result = executor.run("yes") if result.question else result
        assert "apple in bowl" in map(str, true_relations(cell.world)), result.message
