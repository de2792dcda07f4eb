"""The dipping example on contact physics, with skills that go wrong."""

import pytest

from clamp_core.cell.workspace import Workspace
from clamp_core.errors import SetupError
from clamp_executor.skills.own import load_skills
from clamp_planner.build import PlannerFactory
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_relations
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS, ROOT, simulated_executor

EXAMPLE = ROOT / "examples" / "dipping"
TASK = "dip the apple and put it on the plate"


@pytest.fixture
def cell(make_cell):
    return make_cell(
        [
            Placement("apple", objects.apple(), 0.55, 0.0),
            Placement("bowl", objects.bowl("blue"), 0.38, -0.2),
            Placement("plate", objects.plate(), 0.42, 0.24),
        ]
    )


def executor_with(cell, path, code=None):
    if code:
        path.write_text(f"from clamp_core.errors import ExecutionError\n{code}\n")
    return simulated_executor(
        build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector),
        PlannerFactory(NO_MODELS).from_file(EXAMPLE / "dipping.pddl", for_scenes=True),
        cell.arm,
        Workspace(),
        skills=load_skills({"dip": path}),
    )


def test_a_dip_with_an_empty_hand_is_done_again(cell):
    executor = executor_with(cell, EXAMPLE / "skills.py")

    def drop(progress):
        if progress.stage == "acting" and len(progress.task.steps) == 2:
            cell.world.set_down("apple", 0.55, 0.0)

    executor.on_progress = drop
    result = executor.run(TASK)
    assert (result.status, [step.failed for step in result.steps if step.action == "dip"]) == (
        "ok",
        [True, False],
    )


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("raise ExecutionError()", "gave up"),
        ("return False", "dip returned False"),
        ("robot.goto_pos([0.55, 0.0, 0.01])", "pressed into the table"),
    ],
)
def test_a_skill_that_keeps_failing_gives_its_reason_and_the_food_is_not_served(cell, tmp_path, body, reason):
    result = executor_with(cell, tmp_path / "own.py", f"def dip(robot, food, bowl): {body}").run(TASK)
    assert (result.status, reason in result.message) == ("failed", True), result.message
    assert "apple on plate" not in map(str, true_relations(cell.world))


def test_a_check_cannot_move_the_arm(cell, tmp_path):
    code = "def dip(robot, food, bowl): pass\ndef check_dip(robot, food, bowl): robot.pick(food)"
    with pytest.raises(SetupError, match=r"line 3: AttributeError.*pick"):
        executor_with(cell, tmp_path / "own.py", code).run(TASK)
    assert "apple on table" in map(str, true_relations(cell.world))
