"""Bottles and shelves, on contact physics: the whole arm goes round them, or the task says why not."""

import math
import re

import numpy as np
import pytest
import yaml

from benchmarks.clutter.tables import scene_text
from clamp_bringup.sim_run.simulation import RunSettings, run_in_simulator
from clamp_core.cell.settings import CellConfig, Limits
from clamp_core.cell.workspace import Workspace
from clamp_executor.build import build_executor
from clamp_executor.loop.approval import NotApprovedError, Pending
from clamp_executor.motion.surroundings import Surroundings
from clamp_planner.build import build_planner
from clamp_sim.build import cell_for, load_task
from clamp_sim.truth import true_center
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS

APPLE_AND_BOWL = """
instruction: put the apple in the bowl
goal: (in apple bowl)
things:
  apple: {kind: apple, at: [0.55, -0.05]}
  bowl: {kind: bowl, at: [0.5, 0.22]}
"""


def bottle(x, y, height, name="bottle", shape="cylinder", size=(0.07, 0.07)):
    return f"  {name}: {{shape: {shape}, size: {[*size, height]}, color: green, at: [{x}, {y}]}}\n"


@pytest.fixture
def open_scene(tmp_path):
    cells = []

    def load(text):
        (tmp_path / "scene.yaml").write_text(text)
        task = load_task(None, tmp_path / "scene.yaml", 0)
        cells.append(cell_for(task, 0))
        return cells[-1], task

    yield load
    for cell in cells:
        cell.camera.view.close()


@pytest.fixture
def run(open_scene):
    def run_untouched(text, instruction="", approval=True):
        settings = RunSettings(NO_MODELS, True, instruction, config=CellConfig(approval=approval))
        run = run_in_simulator(*open_scene(text), settings)
        assert (run.measures.contacts, run.measures.displaced) == ([], [])
        assert run.goal_met or run.result.status != "ok"
        return run.result

    return run_untouched


@pytest.mark.parametrize(
    ("x", "y", "height"),
    [(0.3, -0.2, 0.33), (0.33, 0.12, 0.42), (0.45, -0.05, 0.28), (0.55, -0.15, 0.3)],
    ids=["cut off", "before the bowl", "under the wrist", "beside the apple"],
)
def test_a_bottle_is_gone_round(run, x, y, height):
    result = run(APPLE_AND_BOWL + bottle(x, y, height))
    assert (result.status, result.replans) == ("ok", 0), result.message


def test_one_outside_the_workspace_and_next_to_the_arm_is_not_taken_for_the_arm(run):
    result = run(APPLE_AND_BOWL + bottle(0.14, -0.29, 0.3))
    assert result.status == "ok" or (result.status, "is in the way" in result.message) == ("refused", True)


def test_an_apple_that_is_walled_in_is_refused_before_anything_moves(run):
    walls = [
        bottle(0.55, -0.05 + side, 0.4, f"wall_{n}", "box", (0.2, 0.02))
        for n, side in enumerate((-0.05, 0.05))
    ]
    result = run(APPLE_AND_BOWL + "".join(walls))
    assert (result.status, result.steps) == ("refused", [])


def test_a_thing_whose_top_is_outside_the_image_is_not_grasped(run):
    result = run(APPLE_AND_BOWL + bottle(0.3, 0.3, 0.33), "pick up the bottle")
    assert (result.status, result.steps) == ("refused", [])
    assert "top of green_bottle is outside the image" in result.message


def test_a_thing_under_a_roof_is_taken_from_the_side(run):
    result = run("""
goal: (on can plate)
camera: {at: [0.2, 0.5, 0.5], looks_at: [0.5, -0.1, 0.05]}
things:
  shelf: {shape: shelf, size: [0.32, 0.16, 0.26], at: [0.4, -0.33], fixed: true, yaw: 0.7}
  can: {shape: cylinder, size: [0.05, 0.05, 0.11], color: red, inside: shelf}
  plate: {kind: plate, at: [0.5, 0.1]}
""")
    assert result.status == "ok", result.message


@pytest.mark.parametrize(
    "things",
    [
        [(0.35, 0, 0.4, "deep", "box", (0.09, 0.05))],
        [(0.55, 0, 0.35, "front"), (0.35, 0.06, 0.35, "behind", "box", (0.08, 0.09))],
        [(0.74, 0.1, 0.2, "astride", "box", (0.12, 0.08))],
    ],
    ids=["deeper than wide", "mostly behind another", "across the workspace's edge"],
)
def test_all_of_a_thing_is_solid_though_only_part_is_seen(open_scene, things):
    cell, _ = open_scene("things:\n" + "".join(bottle(*thing) for thing in things))
    scene = build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector).perceive()
    around = Surroundings(cell.arm.robot, cell.arm.joints(), scene, Limits(), {})
    x, y, height, _, _, (length, width) = things[-1]
    corners = [
        (x + a * length / 2, y + b * width / 2, z) for a in (-1, 1) for b in (-1, 1) for z in (0.03, height)
    ]
    assert around.tree.query(corners)[0].max() < 0.012
    assert math.isinf(around.tree.query(np.array([0.5, -0.2, 0.1]), distance_upper_bound=0.08)[0])


def test_so_is_a_thing_of_which_only_a_far_edge_shows_and_leaves_the_image(open_scene):
    cell, _ = open_scene(scene_text(1078))
    scene = build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector).perceive()
    around = Surroundings(cell.arm.robot, cell.arm.joints(), scene, Limits(), {})
    middles = [true_center(cell.world, name) for name in cell.world.things if name != "bowl"]
    assert around.tree.query(middles)[0].max() < 0.012


def test_a_plate_at_the_side_of_the_image_is_whole_in_height(open_scene):
    cell, _ = open_scene("things: {plate: {kind: plate, at: [0.68, 0.42]}}")
    [plate] = build_perceiver(cell.camera, NO_MODELS, None, cell.fast_detector).perceive().entities
    assert (plate.box[2], plate.cut_off) == (1280, False)


def test_a_thing_that_is_wholly_hidden_behind_another_is_gone_round_too(run):
    hidden = bottle(0.34, -0.16, 0.3, "hidden", size=(0.05, 0.05))
    result = run(APPLE_AND_BOWL.replace("0.55, -0.05", "0.5, 0.02") + bottle(0.62, -0.09, 0.42) + hidden)
    assert result.status == "ok", result.message


def test_with_nobody_to_ask_the_space_where_a_whole_thing_could_hide_is_solid(run):
    result = run(scene_text(2017), approval=False)
    assert (result.status, result.steps) == ("refused", [])


def test_the_simulators_onlooker_does_not_vouch_for_a_place_where_a_thing_does_hide(run):
    result = run(scene_text(2017))
    assert (result.status, result.steps) == ("refused", [])
    assert "where the camera cannot see" in result.message


def test_whoever_approves_is_told_what_the_camera_cannot_see_behind(open_scene):
    cell, _ = open_scene(scene_text(2017))
    shown = []

    def reject(plan, seconds):
        shown.append(str(Pending(plan, seconds)))
        raise NotApprovedError("The plan was rejected.")

    perceiver = build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector)
    executor = build_executor(perceiver, build_planner(NO_MODELS), cell.arm, ask=reject)
    before = cell.arm.joints()
    assert executor.run(yaml.safe_load(scene_text(2017))["instruction"]).status == "refused"
    assert re.search(r"I cannot see behind \w+_bottle", shown[0])
    assert np.array_equal(cell.arm.joints(), before)
