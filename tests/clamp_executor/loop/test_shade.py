"""What the arm hides from the camera, with no physics."""

from dataclasses import replace

import pytest

from clamp_core.errors import ExecutionError
from clamp_core.plan import Source
from clamp_core.scene import Relation
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from tests.clamp_executor.toy_cell import ToyCell
from tests.support import lines

GOAL = "(in red_apple blue_bowl)"
BOTH = f"{GOAL} (in green_pear blue_bowl)"
UNDER_THE_ARM = (0.4, 0.0)
ELSEWHERE = (0.45, -0.3)


@pytest.fixture
def toys():
    """At the apple, the arm hides the pear."""
    return ToyCell(red_apple=(0.58, 0.0), green_pear=UNDER_THE_ARM, blue_bowl=(0.45, 0.3))


@pytest.fixture
def executor(executor_for, tabletop):
    return executor_for(tabletop)


def when_held(toys, name, action):
    """Does that before the first look at which the thing is held."""

    def check():
        if toys.held == name:
            toys.before_look.clear()
            action()

    toys.before_look = dict.fromkeys(range(20), check)


def test_the_arm_stays_at_its_pick_and_what_it_hides_is_not_missed(toys, executor):
    result = executor.run(goal=GOAL)
    assert (result.status, result.replans, result.disturbed, result.assumed) == ("ok", 0, (), ())
    assert toys.motions[:6] == ["grip", "move", "grip", "move", "grip", "move"]
    assert toys.motions.count("move") == 3


def test_a_thing_taken_from_behind_the_arm_is_no_success(toys, executor):
    """The pear is where it should be until the arm hides it."""
    when_held(toys, "red_apple", lambda: toys.take_away("green_pear"))
    result = executor.run(goal=f"{GOAL} (on-table green_pear)")
    assert (result.status, "lost sight of green_pear" in result.message) == ("failed", True), result.message


def test_a_thing_that_ends_up_behind_the_arm_is_looked_for_before_success(toys, executor):
    """The goal does not name the pear."""
    toys.put("green_pear", *ELSEWHERE)
    toys.before_look[2] = lambda: toys.put("green_pear", *toys.tool[:2] * 0.8)
    result = executor.run(goal=GOAL)
    assert (result.status, toys.looks) == ("ok", 4)
    assert executor.run(goal=f"{GOAL} (on-table green_pear)").steps == []


def test_a_thing_moved_to_behind_the_arm_is_not_given_up(toys, executor):
    toys.put("green_pear", *ELSEWHERE)
    when_held(toys, "red_apple", lambda: toys.put("green_pear", *UNDER_THE_ARM))
    result = executor.run(goal=f"{BOTH} (on-table blue_bowl)")
    assert (result.status, toys.where("green_pear")) == ("ok", "in blue_bowl"), result.message


@pytest.mark.parametrize("place", [ELSEWHERE, (0.35, 0.0)])
def test_a_thing_moved_behind_the_arm_is_picked_where_it_now_lies(toys, executor, place):
    when_held(toys, "red_apple", lambda: toys.put("green_pear", *place))
    order = Source(f"(sometime-before (holding green_pear) {GOAL})", "rules")
    result = executor.run(goal=BOTH, rules=order)
    assert (result.status, len(result.steps)) == ("ok", 4), lines(result)


def test_a_load_does_not_go_to_a_place_that_the_arm_hides_unseen(toys, executor):
    when_held(toys, "red_apple", lambda: toys.put("green_pear", 0.33, 0.0))
    result = executor.run(goal="(on red_apple green_pear)")
    assert (result.status, len(result.steps)) == ("ok", 2), lines(result)


def test_a_users_skill_finds_a_thing_that_is_not_its_argument(toys, tabletop, executor_for):
    def put_on_pear(robot, name, _):
        assert robot.get_obj_pos("green_pear")[:2] == pytest.approx((0.33, 0.0))
        robot.put_first_on_second(name, "green_pear")
        robot.pick(name)
        robot.put_first_on_second(name, "blue_bowl")
        robot.put_first_on_second("green_pear", "blue_bowl")

    when_held(toys, "red_apple", lambda: toys.put("green_pear", 0.33, 0.0))
    result = executor_for(tabletop, place_in=put_on_pear).run(goal=GOAL)
    assert (result.status, len(result.steps), toys.where("green_pear")) == ("ok", 2, "in blue_bowl")


def test_a_step_is_not_given_up_for_what_is_only_remembered(tabletop):
    """The fig comes to bar the pear, and is taken away while the arm hides it."""
    toys = ToyCell(red_apple=(0.6, 0.0), green_pear=(0.62, -0.3), blue_bowl=(0.6, 0.18), a_fig=(0.35, -0.05))
    barred = []

    def rehearse(robot, name):
        if name == "green_pear" and robot.scene.entity("a_fig") and toys.where("red_apple") != "on table":
            barred.append("a_fig" in toys.things)
            raise ExecutionError("the fig is in the way")

    def pick_and_meddle(robot, name):
        robot.pick(name)
        if name == "red_apple":
            toys.take_away("a_fig")
            toys.put("a_plum", 0.3, 0.35)

    skills = TABLETOP_SKILLS | {
        "pick": replace(TABLETOP_SKILLS["pick"], run=pick_and_meddle, rehearse=rehearse)
    }
    order = Source(f"(sometime-before (holding green_pear) {GOAL})", "rules")
    result = toys.executor(tabletop.planner, skills=skills).run(goal=BOTH, rules=order)
    assert (result.status, set(barred)) == ("ok", {False}), result.message


def test_things_that_hem_each_other_in_are_taken_in_turn(tabletop):
    """Each fruit is hemmed in until the next has gone."""
    toys = ToyCell(a_fig=(0.6, -0.1), b_fig=(0.6, 0.0), c_fig=(0.6, 0.1), blue_bowl=(0.38, 0.25))
    hemmed_by = {"a_fig": "b_fig", "b_fig": "c_fig"}

    def rehearse(robot, name):
        if Relation("on", hemmed_by.get(name), "table") in robot.scene.relations:
            raise ExecutionError("it is hemmed in")
        robot.pick(name)

    skills = TABLETOP_SKILLS | {"pick": Skill(TABLETOP_SKILLS["pick"].run, rehearse=rehearse)}
    goal = " ".join(f"(in {name}_fig blue_bowl)" for name in "abc")
    result = toys.executor(tabletop.planner, skills=skills).run(goal=goal)
    assert result.status == "ok", result.message
    assert lines(result)[::2] == ["(pick c_fig)", "(pick b_fig)", "(pick a_fig)"]
