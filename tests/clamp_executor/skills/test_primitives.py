"""What a user's skill can do by itself, on contact physics."""

import math
from dataclasses import replace

import numpy as np
import pytest

from clamp_core.plan import Step
from clamp_core.robot.poses import ToolPose
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.scenes.schema import ThingEntry
from clamp_sim.scenes.things import ThingMaker
from clamp_sim.truth import true_center
from tests.clamp_executor.tables import Rig
from tests.support import ROOT

BAR = ThingMaker(ROOT).make("bar", ThingEntry(shape="box", size=(0.07, 0.025, 0.03), at=(0, 0)), (-1, 0))
TABLE = [
    Placement("block", objects.block("red"), 0.5, 0.0),
    Placement("bar", BAR, 0.45, -0.2),
    Placement("bowl", objects.bowl("blue"), 0.45, 0.25),
]


@pytest.fixture
def attempt(make_cell):
    """Runs the code as the skill of one step, and returns the rig and the task's result."""

    def run(code, table=TABLE):
        def skill(robot, _):
            code(robot)
            robot.say("done")
            finished.append(True)

        finished = []
        rig = Rig(make_cell(table), skills=TABLETOP_SKILLS | {"pick": Skill(skill)})
        result = rig.executor.run(steps=[Step("pick", ("red_block",))])
        return rig, "done" if finished else result.message

    return run


def yaw_of(rig, body):
    axes = rig.world.data.body(body).xmat
    return math.atan2(axes[3], axes[0])


def grab(robot, name):
    robot.release()
    robot.goto_pose(ToolPose(tuple(robot.get_obj_pos(name)), -math.pi / 2), around=name)
    robot.grip(name)


def test_a_user_can_write_pick(make_cell):
    rig = Rig(make_cell(TABLE), skills=TABLETOP_SKILLS | {"pick": Skill(grab, rehearse=grab)})
    result = rig.executor.run("put the block in the bowl")
    assert (result.status, "block in bowl" in rig.true(), result.setbacks) == ("ok", True, []), result.message


def test_a_thing_is_placed_at_a_pose(attempt):
    rig, outcome = attempt(lambda robot: robot.place_at("gray_bar", (0.58, -0.15), yaw=1.0))
    assert outcome == "done"
    assert true_center(rig.world, "bar")[:2] == pytest.approx((0.58, -0.15), abs=0.006)
    assert math.remainder(yaw_of(rig, "bar") - 1.0, math.pi) == pytest.approx(0, abs=0.1)


def test_a_thing_is_pushed(attempt):
    rig, outcome = attempt(lambda robot: robot.push("red_block", (0.6, 0.0)))
    assert (outcome, true_center(rig.world, "block")[:2]) == ("done", pytest.approx((0.6, 0), abs=0.015))


def test_a_knob_is_turned_and_one_that_sticks_is_noticed(attempt):
    def turn(robot):
        robot.turn("gray_bar", 0.8)

    rig, outcome = attempt(turn)
    assert (outcome, yaw_of(rig, "bar")) == ("done", pytest.approx(0.8, abs=0.1))
    _, outcome = attempt(turn, [TABLE[0], replace(TABLE[1], fixed_to="table")])
    assert outcome != "done"


def let_go_on_high(robot):
    robot.pick("red_block")
    robot.goto_pos([0.5, 0, 0.15])
    robot.release()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (lambda robot: robot.grip("red_block"), "red_block is not between the fingers"),
        (lambda robot: robot.goto_pose(ToolPose((0.5, 0.045, 0.02), math.pi / 2)), "red_block is in the way"),
        (lambda robot: robot.goto_pose(ToolPose((0.5, 0.045, 0.02), math.pi / 2), "red_block"), "in the way"),
        (lambda robot: robot.push("red_block", (0.45, 0.25)), "blue_bowl is in the way"),
        (let_go_on_high, "red_block would fall 1"),
    ],
)
def test_what_would_hit_or_drop_something_is_not_done(attempt, code, cause):
    rig, outcome = attempt(code)
    assert (cause in outcome, rig.cell.arm.times_blocked) == (True, 0), outcome
    assert np.allclose(true_center(rig.world, "bowl")[:2], (0.45, 0.25), atol=0.002)
