"""Scene files from the command line to a verdict."""

import json
from dataclasses import replace

import pytest

from clamp_bringup.cli.main import main
from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_sim.build import cell_for, load_task
from clamp_sim.recording import Recording
from clamp_sim.tasks import task_named
from clamp_sim.teaching import taught_text
from tests.support import NO_MODELS, ROOT

THINGS = """things:
  die: {shape: box, size: [0.04, 0.04, 0.04], color: red, at: [0.5, -0.15]}
  crate: {shape: bin, size: [0.16, 0.16, 0.05], color: blue, at: [0.45, 0.2]}
"""
DRAWER = """fixtures:
  drawer:
    kind: slide
    shut: [0.38, -0.2, 0.06]
    open: [0.535, -0.2, 0.06]
    body: {center: [0.25, -0.2, 0.05], size: [0.18, 0.2, 0.1]}
    inside: {center: [0.416, -0.2, 0.053], size: [0.14, 0.156, 0.07]}
"""


@pytest.fixture
def demo(tmp_path, capsys, monkeypatch):
    # Filming takes most of a run's time.
    monkeypatch.setattr(Recording, "_take_if_due", lambda _: None)

    def run(scene, *options):
        if isinstance(scene, str):
            (tmp_path / "scene.yaml").write_text(scene)
            scene = tmp_path / "scene.yaml"
        words = ["demo", "--scene", scene, "--fast", "--json", "--out", tmp_path / "out", *options]
        main(list(map(str, words)))
        return json.loads(capsys.readouterr().out)

    return run


def test_the_example_is_done_and_measured(demo):
    result = demo(ROOT / "examples" / "scenes" / "desk.yaml")
    assert (result["status"], result["goal_met_in_simulator"]) == ("ok", True), result["message"]
    assert (result["contacts"], result["displaced"]) == ([], [])
    assert result["positions"]["book"] == pytest.approx([0.4, -0.2, 0.01], abs=0.001)
    assert result["positions"]["cylinder"][:2] == pytest.approx([0.46, 0.18], abs=0.1)
    assert result["largest_drop"] < 0.03
    assert result["motion_seconds"] > result["tool_travel"] / 0.45 > 0


def test_the_goal_and_not_the_instruction_is_pursued(demo):
    result = demo(f"instruction: put the die in the crate\ngoal: (on-table die)\n{THINGS}")
    assert (result["status"], result["goal"], result["steps"]) == ("ok", ["(on-table red_die)"], [])


def test_with_no_goal_the_instruction_is_read_and_scored(demo):
    result = demo(f"instruction: put the die in the crate\n{THINGS}")
    assert (result["goal"], result["goal_met_in_simulator"]) == (["(in red_die blue_crate)"], True)


def test_a_thing_in_the_middle_of_another_is_not_taken_for_it(demo):
    scene = THINGS.replace("at: [0.5, -0.15]", "inside: crate")
    result = demo(f"goal: (in die crate)\ncamera: {{calibration_error: [0.06, 0, 0]}}\n{scene}")
    assert (result["status"], result["goal"]) == ("ok", ["(in red_die blue_crate)"])


def test_the_goal_overrules_a_claim_of_success(tmp_path):
    (tmp_path / "scene.yaml").write_text(f"goal: (in die crate)\n{THINGS}")
    task = load_task(None, tmp_path / "scene.yaml", 0)
    cell = cell_for(task, 0)
    # The camera goes on showing the die in the crate, after it has been put back.
    cell.world.set_down("die", 0.45, 0.2, 0.005)
    frame, bodies = cell.camera.read(), cell.camera.view.bodies()
    cell.world.set_down("die", 0.5, -0.15)
    cell.camera.read = lambda: replace(frame)
    cell.camera.view.bodies = lambda: bodies
    run = run_in_simulator(cell, task, RunSettings(NO_MODELS, fast=True))
    cell.camera.view.close()
    assert (run.result.status, run.goal_met) == ("ok", False)
    assert run.objection


@pytest.mark.parametrize(
    ("goal", "place", "cause"),
    [
        ("(in dye crate)", ":4: ", "Did you mean 'die'?"),
        ("|\n  (in die crate)\n  (inn die crate)", ":6: ", "Did you mean 'in'?"),
        ("(in die left)\nzones: {left: {x: [0.3, 0.4], y: [0, 0.1]}}", ":4: ", "'left' has type zone"),
    ],
)
def test_a_mistake_in_the_goal_is_named_with_its_line(demo, goal, place, cause):
    result = demo(f"{THINGS}goal: {goal}\n")
    assert result["status"] == "invalid"
    assert f"scene.yaml{place}" in result["message"] and cause in result["message"]


def test_a_goal_about_what_is_out_of_view_is_refused(demo):
    result = demo("goal: (in die crate)\n" + THINGS.replace("[0.5, -0.15]", "[1.0, 0.6]"))
    assert (result["status"], result["motion_seconds"]) == ("refused", 0)
    assert "does not see die" in result["message"]


@pytest.mark.parametrize(
    ("scene", "options", "cause"),
    [
        (THINGS, [], "There is no task"),
        (THINGS, ["--robot", "pandas"], "There is no robot 'pandas'"),
        (THINGS, ["--task", "sort"], "not allowed with"),
        (f"instruction: put the die in the crate\n{THINGS}", ["--fault", "slip"], "--fault needs"),
    ],
)
def test_options_that_do_not_fit_the_scene_are_refused(demo, scene, options, cause):
    result = demo(scene, *options)
    assert result["status"] == "invalid" and cause in result["message"]


def test_a_camera_that_misses_the_table_gives_a_verdict(demo):
    result = demo(f"goal: (in die crate)\ncamera: {{looks_at: [2, 0, 1]}}\n{THINGS}")
    assert (result["status"], result["tool_travel"]) == ("refused", 0)


def test_a_fault_strikes_in_a_scene_and_shows_as_a_drop(demo):
    result = demo(f"goal: (in die crate)\n{THINGS}", "--fault", "slip")
    assert result["status"] == "ok" and "slipped" in result["fault"]
    assert result["largest_drop"] > 0.015


def test_a_domain_of_ones_own_runs_with_the_skills_of_its_configuration(demo):
    folder = ROOT / "examples" / "dipping"
    options = ["--domain", folder / "dipping.pddl"]
    assert "unknown skill 'dip'" in demo(folder / "scene.yaml", *options)["message"]
    result = demo(folder / "scene.yaml", *options, "--config", folder / "cell.yaml")
    assert (result["status"], result["goal_met_in_simulator"]) == ("ok", True), result["message"]
    assert any(step.startswith("(dip ") for step in result["steps"])


def test_the_configurations_keep_out_boxes_hold(demo, tmp_path):
    (tmp_path / "cell.yaml").write_text(
        "limits: {keep_out: [{low: [0.4, -0.25, 0], high: [0.6, -0.05, 0.5]}]}"
    )
    result = demo(f"goal: (in die crate)\n{THINGS}", "--config", tmp_path / "cell.yaml")
    assert result["status"] != "ok"
    assert result["positions"]["die"] == pytest.approx([0.5, -0.15, 0.02], abs=0.001)


def test_a_configured_fixture_that_the_table_lacks_is_refused(demo, tmp_path):
    (tmp_path / "cell.yaml").write_text(DRAWER)
    assert (
        "lacks: drawer"
        in demo(f"goal: (in die crate)\n{THINGS}", "--config", tmp_path / "cell.yaml")["message"]
    )


def test_a_hidden_thing_is_taken_out_of_a_drawer_of_ones_own(demo):
    things = THINGS.replace("at: [0.5, -0.15]", "inside: drawer")
    result = demo(f"instruction: put the die in the crate\ngoal: (in die crate)\n{things}{DRAWER}")
    assert (result["status"], result["goal_met_in_simulator"]) == ("ok", True), result["message"]
    assert (result["contacts"], result["displaced"]) == ([], [])


@pytest.mark.parametrize(
    ("task", "name"), [("donut-canister", "canister"), ("pack", "lunchbox"), ("cabinet", "cabinet")]
)
def test_a_taught_fixture_is_built_so_that_the_arm_can_use_it(demo, task, name):
    bundled = task_named(task, 0)
    [fitting] = bundled.fittings
    camera = json.dumps({"at": bundled.camera.place, "looks_at": bundled.camera.target})
    fixtures = json.dumps(json.loads(taught_text([fitting]))["fixtures"])
    at = [0.5, -0.2 if fitting.y > 0 else 0.2]
    result = demo(
        f"goal: (in block {name})\nthings:\n  block: {{kind: block, at: {at}}}\nfixtures: {fixtures}\n"
        f"camera: {camera}\n"
    )
    assert (result["status"], result["goal_met_in_simulator"]) == ("ok", True), result["message"]


def test_a_task_is_done_with_a_camera_on_the_wrist(demo):
    result = demo(ROOT / "examples" / "scenes" / "wrist.yaml")
    assert (result["status"], result["goal_met_in_simulator"]) == ("ok", True), result["message"]
    assert result["contacts"] == []


def test_a_wrist_camera_needs_an_instruction(demo):
    result = demo(f"goal: (in die crate)\ncamera: {{on: wrist}}\n{THINGS}")
    assert (result["status"], result["tool_travel"]) == ("refused", 0) and "'instruction'" in result[
        "message"
    ]


def test_the_same_scene_is_done_with_a_panda(demo):
    result = demo(f"goal: (in die crate)\n{THINGS}", "--robot", "panda")
    assert (result["status"], result["goal_met_in_simulator"]) == ("ok", True), result["message"]
    assert result["contacts"] == []
