"""Bottles, on contact physics: they are passed, or the task says why not, or what became of them."""

import math

import pytest

from clamp_core.cell.workspace import Workspace
from clamp_core.robot.poses import ToolPose
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from clamp_planner.build import build_planner
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_center
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS, simulated_executor

TASK = "put the apple in the bowl"


def bottle(height):
    shape = {"type": "cylinder", "size": f"0.035 {height / 2}", "pos": f"0 0 {height / 2}"}
    return objects.Thing("bottle", [objects.Skin(shape, objects.PAINTS["green"])], [shape], 0.6, 0.035)


def table(x, y, height, apple=(0.55, -0.05)):
    return [
        Placement("apple", objects.apple(), *apple),
        Placement("bowl", objects.bowl("blue"), 0.5, 0.22),
        Placement("bottle", bottle(height), x, y),
    ]


def executor_for(cell, **options):
    perceiver = build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector)
    return simulated_executor(perceiver, build_planner(NO_MODELS), cell.arm, Workspace(), **options)


def run_past_bottle(cell, task=TASK):
    before = true_center(cell.world, "bottle")
    result = executor_for(cell).run(task)
    assert math.dist(true_center(cell.world, "bottle"), before) < 0.001
    return result


@pytest.mark.parametrize(
    ("x", "y", "height", "named"),
    [(0.3, -0.2, 0.33, "green_bottle"), (0.14, -0.29, 0.32, "something"), (0.33, 0.12, 0.42, "green_bottle")],
)
def test_a_thing_that_rises_out_of_the_image_is_not_passed_over(make_cell, x, y, height, named):
    """The second stands outside the workspace, and the third bars only the way to the bowl."""
    result = run_past_bottle(make_cell(table(x, y, height)))
    assert (result.status, result.steps) == ("refused", [])
    assert f"{named} is in the way" in result.message
    assert "outside the image" in result.message


@pytest.mark.parametrize(("x", "y"), [(0.05, -0.27), (0.04, -0.31)])
def test_such_a_thing_under_the_parked_arm_is_not_taken_for_the_arm(make_cell, x, y):
    assert run_past_bottle(make_cell(table(x, y, 0.3))).status == "refused"


def test_such_a_thing_is_not_grasped(make_cell):
    result = run_past_bottle(make_cell(table(0.3, 0.3, 0.33)), "pick up the bottle")
    assert (result.status, result.steps) == ("refused", [])
    assert "top of green_bottle is outside the image" in result.message


def test_such_a_thing_out_of_the_way_hinders_nothing(make_cell):
    assert run_past_bottle(make_cell(table(0.25, 0.35, 0.33))).status == "ok"


def test_the_wrist_does_not_come_down_on_a_bottle(make_cell):
    result = run_past_bottle(make_cell(table(0.5, -0.1, 0.28, apple=(0.62, -0.12))))
    assert "green_bottle is in the way" in result.message


def test_a_plate_at_the_side_of_the_image_is_whole_in_height(make_cell):
    cell = make_cell([Placement("plate", objects.plate(), 0.68, 0.42)])
    scene = build_perceiver(cell.camera, NO_MODELS, None, cell.fast_detector).perceive()
    [plate] = scene.entities
    assert (plate.box[2], plate.cut_off) == (1280, False)


@pytest.mark.parametrize(
    ("thing", "height", "status", "told"),
    [
        (bottle(0.2), 0.17, "failed", "green_bottle was knocked over"),
        (objects.block("green"), 0.02, "ok", "green_block moved by"),
    ],
)
def test_a_run_says_what_it_did_to_a_bystander(make_cell, thing, height, status, told):
    cell = make_cell([*table(0, 0, 1)[:2], Placement("bystander", thing, 0.45, -0.22)])

    def clumsy_pick(robot, name):
        """It goes behind the guard's back, as a fault in it or an unseen obstacle would."""
        for position in (
            (0.36, -0.22, 0.3),
            (0.36, -0.22, height),
            (0.48, -0.22, height),
            (0.48, -0.22, 0.3),
        ):
            cell.arm.move(ToolPose(position, -math.pi / 2), 0.3)
        robot.pick(name)

    result = executor_for(cell, skills=TABLETOP_SKILLS | {"pick": Skill(clumsy_pick)}).run(TASK)
    assert (result.status, result.disturbed) == (status, (told.split()[0],))
    assert told in result.message


def test_a_thing_that_is_only_hidden_or_uncovered_is_not_disturbed(make_cell):
    behind_apple = Placement("block", objects.block("red"), 0.49, -0.055)
    behind_bowl = Placement("lemon", objects.lemon(), 0.37, 0.27)
    result = executor_for(make_cell([*table(0, 0, 1)[:2], behind_apple, behind_bowl])).run(TASK)
    assert (result.status, result.disturbed, result.message) == ("ok", (), "The goal is reached.")


def test_a_bottle_that_falls_outside_the_workspace_ends_the_task(make_cell):
    cell = make_cell(table(0.45, 0.48, 0.14))

    def topple(progress):
        if progress.stage == "acting":
            cell.world.data.joint("bottle").qpos[2:] = [0.04, 0.707, 0, 0.707, 0]

    executor = executor_for(cell)
    executor.on_progress = topple
    result = executor.run(TASK)
    assert (result.status, len(result.steps)) == ("failed", 1)
    assert "something near (0.4" in result.message
