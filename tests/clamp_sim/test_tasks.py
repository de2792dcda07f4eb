from dataclasses import replace

import pytest

from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_sim.faults import Saboteur
from clamp_sim.referee import Referee
from clamp_sim.tasks import TASKS
from tests.support import NO_MODELS


def run(make_cell, name, fault=None, seed=7):
    task = TASKS[name](seed)
    cell = make_cell(task.placements, task.fittings)
    saboteur = fault and Saboteur(cell, task, fault, seed)
    outcome = run_in_simulator(cell, task, RunSettings(NO_MODELS, fast=True), saboteur)
    assert not fault or saboteur.struck
    return outcome


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("donut-canister", "undo"),
        ("drawer", "slip"),
        ("cabinet", "miss"),
        ("tower", "move"),
        ("pack", "dropout"),
    ],
)
def test_a_task_is_done_in_spite_of_a_fault(make_cell, name, fault):
    outcome = run(make_cell, name, fault)
    assert (outcome.result.status, outcome.goal_met, outcome.breaches) == ("ok", True, []), (
        outcome.result.message
    )


def test_a_thing_that_is_taken_away_is_a_clear_failure(make_cell):
    result = run(make_cell, "donut-canister", "remove").result
    assert (result.status, result.message) == ("failed", "Cannot go on: lost sight of pink_donut.")


@pytest.mark.parametrize("name", TASKS)
def test_a_seed_gives_one_layout_and_another_seed_another(name):
    first, again, other = ([(p.name, p.x, p.y) for p in TASKS[name](seed).placements] for seed in (1, 1, 2))
    assert first == again != other


def test_the_referee_sees_a_wrong_order_and_a_moved_thing(make_cell):
    task = replace(TASKS["pack"](0), forbidden=["donut"])
    cell = make_cell(task.placements, task.fittings)
    referee, [box] = Referee(cell.world, task), task.fittings
    cell.world.wait(0.5)
    assert referee.breaches == set()
    cell.world.set_down(task.order[1].subject, box.x, box.y, 0.01)
    cell.world.take_away("donut")
    assert referee.breaches == {f"{task.order[1]} came before {task.order[0]}", "donut was touched or moved"}
