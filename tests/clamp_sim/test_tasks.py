from dataclasses import replace

import pytest

from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_sim.build import cell_for
from clamp_sim.faults import Saboteur
from clamp_sim.referee import Referee
from clamp_sim.tasks import TASKS
from clamp_sim.teaching import taught_cell
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS


def run(name, fault=None, seed=7):
    task = TASKS[name](seed)
    cell = cell_for(task, seed)
    saboteur = fault and Saboteur(cell, task, fault, seed)
    outcome = run_in_simulator(cell, task, RunSettings(NO_MODELS, fast=True), saboteur)
    cell.camera.view.close()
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
        ("apple-bowl", "hand"),
    ],
)
def test_a_task_is_done_in_spite_of_a_fault(name, fault):
    outcome = run(name, fault)
    assert (outcome.result.status, outcome.goal_met, outcome.breaches) == ("ok", True, []), (
        outcome.result.message
    )


def test_a_thing_that_is_taken_away_is_a_clear_failure():
    result = run("donut-canister", "remove").result
    told = "Cannot go on: lost sight of pink_donut. I tidied up: (close-container canister)."
    assert (result.status, result.message) == ("failed", told)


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


@pytest.mark.parametrize("seed", [0, 1])
def test_the_cabinets_fruit_stays_on_its_shelf_and_is_seen_once_the_door_is_open(seed):
    task = TASKS["cabinet"](seed)
    cell = cell_for(task, seed)
    [cabinet] = task.fittings
    perceiver = build_perceiver(cell.camera, NO_MODELS, taught_cell([cabinet]).work_box, cell.fast_detector)
    shut = perceiver.perceive()
    cell.world.data.joint(cabinet.part).qpos[:] = abs(cabinet.fixture.swing)
    cell.world.wait(0.1)
    opened = perceiver.perceive()
    cell.camera.view.close()
    assert [str(state) for state in (*shut.states, *opened.states)] == ["cabinet closed", "cabinet open"]
    [fruit] = [entity for entity in opened.entities if not shut.entity(entity.name)]
    assert fruit.label == task.goal[0].subject and f"{fruit.name} in cabinet" in map(str, opened.relations)
    assert cabinet.fixture.has_roof
