"""Whole plans against geometry, on contact physics."""

import re
from dataclasses import replace

import pytest
import yaml

from benchmarks.geometry.__main__ import run_table
from benchmarks.geometry.impossible import IMPOSSIBLE
from benchmarks.geometry.tables import KINDS
from clamp_core.cell.settings import CellConfig
from clamp_core.errors import ExecutionError
from clamp_core.plan import PlanRequest, Source
from clamp_executor.build import build_executor
from clamp_executor.failures import FailureError, HalfDone
from clamp_executor.rehearse import rehearsed
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from clamp_planner.build import build_planner
from clamp_sim.scenes.reading import read_scene
from tests.clamp_executor.tables import Rig
from tests.clamp_executor.toy_cell import ToyCell
from tests.support import NO_MODELS, lines

BLOCK = {"kind": "block", "color": "red", "at": [0.45, -0.15]}
BOWL = {"kind": "bowl", "color": "blue", "at": [0.45, 0.2]}
POT = {"shape": "tube", "size": [0.1, 0.1, 0.13], "color": "blue", "at": [0.45, 0.2], "mass": 1}
POSTS = {
    f"{color}_post": {"shape": "box", "size": [0.04, 0.04, 0.1], "at": at}
    for color, at in {"white": [0.4, -0.15], "green": [0.45, -0.1], "yellow": [0.45, -0.2]}.items()
}


@pytest.fixture
def table(cell_of, tmp_path):
    def make(**things):
        (tmp_path / "scene.yaml").write_text(yaml.safe_dump({"things": things}))
        return Rig(cell_of(read_scene(tmp_path / "scene.yaml")))

    return make


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table_is_done_with_no_contact(kind):
    record = run_table(kind, 2)
    assert (record["verdict"], record["contacts"], record["setbacks"]) == ("done", [], []), record


@pytest.mark.parametrize("seed", range(len(IMPOSSIBLE)), ids=[kind.__name__ for kind in IMPOSSIBLE])
def test_what_cannot_be_done_is_refused_with_its_cause_before_a_touch(seed):
    record = run_table("impossible", seed)
    assert (record["verdict"], record["steps"]) == ("done", 0), record


def test_a_blocker_that_may_not_be_touched_stays_and_is_named(table):
    rig = table(block=BLOCK, bowl=BOWL, **POSTS)
    rules = " ".join(f"(always (not (touches {name})))" for name in POSTS)
    result = rig.executor.run(goal="(in red_block blue_bowl)", rules=Source(rules, "rules"))
    assert (result.status, result.steps) == ("refused", [])
    assert "_post" in result.message


def test_a_container_that_the_plan_uncovers_is_used(table):
    mug = {"kind": "mug", "color": "blue", "at": [0.45, 0.2]}
    cover = {"shape": "box", "size": [0.11, 0.07, 0.02], "color": "green", "atop": "mug"}
    rig = table(block=BLOCK, mug=mug, cover=cover)
    result = rig.executor.run(goal="(in red_block blue_mug)")
    assert (result.status, "block in mug" in rig.true()) == ("ok", True), result.message


def test_a_long_fall_is_told_to_whoever_approves_the_plan(table):
    rig = table(block=BLOCK, pot=POT)
    shown = []
    rig.executor.approver = shown.append
    result = rig.executor.run(goal="(in red_block blue_pot)")
    [caution] = [caution for caution in shown[0].cautions if "fall" in caution]
    assert 8 < float(re.search(r"red_block will fall up to ([\d.]+) cm into blue_pot", caution)[1]) < 14
    assert (result.status, len(shown), "fell up to" in result.message) == ("ok", 1, True)


def test_with_approval_off_a_long_fall_is_a_question(table):
    rig = table(block=BLOCK, pot=POT)
    config = CellConfig(approval=False).at_simulated_speed()
    executor = build_executor(rig.perceiver, build_planner(NO_MODELS), rig.cell.arm, config)
    asked = executor.run("put the block in the pot")
    assert (asked.status, asked.steps, asked.question.options) == ("refused", [], ("yes", "no"))
    assert (executor.run("yes").status, "block in pot" in rig.true()) == ("ok", True)


def test_a_plan_is_rehearsed_with_no_arm(table):
    scene = table(block=BLOCK, bowl=BOWL, **POSTS).perceiver.perceive()
    planner = build_planner(NO_MODELS)
    request = PlanRequest("put the block in the bowl", scene=scene)
    plan = planner.plan(request)
    steps = lines(rehearsed(planner, request, plan, CellConfig()))
    assert (len(plan.steps), steps[-2:]) == (2, lines(plan))
    assert "_post" in steps[0]
    near = CellConfig(workspace={"low": (0.2, -0.4, -0.05), "high": (0.7, 0.05, 0.4)})
    request = replace(request, scene=scene.without(POSTS))
    assert "outside the workspace" in rehearsed(planner, request, plan, near).message


def test_a_failed_task_puts_its_load_down_and_closes_what_it_opened(tabletop):
    def fail(*_):
        raise ExecutionError("it will not go in")

    toys = ToyCell(drawer=True, red_apple=(0.55, 0.1))
    skills = TABLETOP_SKILLS | {"place_in": Skill(fail)}
    result = toys.executor(tabletop.planner, skills=skills).run(goal="(in red_apple drawer)")
    assert (result.status, toys.where("red_apple"), toys.drawer) == ("failed", "on table", 0)
    assert "it will not go in. I tidied up: (put-down red_apple) (close-container drawer)." in result.message


def test_tidying_keeps_to_the_rules(tabletop, toys):
    def fail(*_):
        raise ExecutionError("it will not go in")

    skills = TABLETOP_SKILLS | {"place_in": replace(TABLETOP_SKILLS["place_in"], run=fail)}
    rules = Source("(always (not (put-down red_apple)))", "rules")
    result = toys.executor(tabletop.planner, skills=skills).run(goal="(in red_apple blue_bowl)", rules=rules)
    assert (result.status, toys.where("red_apple")) == ("failed", "held")
    assert "I could not tidy up" in result.message


@pytest.mark.parametrize(("words", "first"), [("and", "green_marker"), ("in the tray, then", "red_block")])
def test_a_long_thing_goes_into_a_tray_first_unless_an_order_is_given(table, words, first):
    tray = {"shape": "bin", "size": [0.13, 0.24, 0.035], "color": "blue", "at": [0.45, 0.2]}
    marker = {"shape": "box", "size": [0.15, 0.02, 0.02], "color": "green", "at": [0.5, -0.28]}
    result = table(block=BLOCK, marker=marker, tray=tray).run(f"put the block {words} the marker in the tray")
    assert (result.status, lines(result)[0]) == ("ok", f"(pick {first})"), result.message


def test_tidying_goes_on_when_the_thing_that_was_asked_for_is_lost(tabletop):
    def lose(*_):
        toys.grip(0.085)
        toys.take_away("red_apple")

    toys = ToyCell(drawer=True, red_apple=(0.55, 0.1))
    executor = toys.executor(tabletop.planner, skills=TABLETOP_SKILLS | {"place_in": Skill(lose)})
    result = executor.run(
        goal="(in red_apple drawer)", rules=Source("(sometime (holding red_apple))", "rules")
    )
    assert (result.status, toys.drawer) == ("failed", 0), result.message


def turning(rig, config, run):
    skills = TABLETOP_SKILLS | {"pick": replace(TABLETOP_SKILLS["turn_clockwise"], run=run)}
    return build_executor(rig.perceiver, build_planner(NO_MODELS), rig.cell.arm, config, skills=skills)


def test_the_direction_of_a_knob_is_asked_about_and_a_failed_turn_is_not_repeated(table):
    def stick(_, name):
        tries.append(name)
        raise FailureError(HalfDone("it stuck"))

    tries = []
    executor = turning(table(block=BLOCK), CellConfig(approval=False).at_simulated_speed(), stick)
    asked = executor.run(goal="(holding red_block)")
    assert (asked.status, tries, "quarter turn clockwise" in asked.message) == ("refused", [], True)
    result = executor.run("yes")
    assert (result.status, tries, "not tried again" in result.message) == ("failed", ["red_block"], True)


def test_the_direction_of_a_knob_is_told_to_whoever_approves_the_plan(table):
    executor = turning(table(block=BLOCK), CellConfig(approval=False).at_simulated_speed(), lambda *_: None)
    shown = []
    executor.approver = shown.append
    executor.run(goal="(holding red_block)")
    assert any("quarter turn clockwise" in caution for caution in shown[0].cautions)
