"""Zones and tracked facts, which the bundled domain lacks, with no physics."""

import pytest

from clamp_core.errors import CanceledError
from clamp_core.plan import PlanRequest, Step
from tests.clamp_executor.kitchen import BINDING, KITCHEN
from tests.support import entity, lines, planner_for, scene_of

RINSE = ["(rinse red_apple)"]


def test_a_place_that_is_no_entity_is_refused_before_the_pick(kitchen, executor_for, tmp_path):
    planner = planner_for(tmp_path, KITCHEN, BINDING + "  lay: (place_on ?g ?z)")
    steps = [Step("lift", ("red_apple", "counter")), Step("lay", ("red_apple", "counter"))]
    result = executor_for(kitchen._replace(planner=planner)).run(steps=steps)
    assert (result.status, lines(result)) == ("refused", [])
    assert "counter is not in the scene" in result.message


def test_tracked_facts_outlive_a_task_but_not_their_thing_or_a_reset(toys, kitchen, executor_for):
    executor = executor_for(kitchen)

    def rinse():
        return lines(executor.run(goal="(rinsed red_apple)"))

    assert [rinse(), rinse()] == [RINSE, []]
    toys.take_away("red_apple")
    executor.run(goal="(idle)")
    toys.put("red_apple", 0.55, 0)
    assert [rinse(), rinse()] == [RINSE, []]
    executor.forget()
    assert rinse() == RINSE


def test_a_fresh_thing_put_down_between_tasks_does_not_inherit_them(toys, kitchen, executor_for):
    executor = executor_for(kitchen)
    goal = "(rinsed red_apple) (serves blue_bowl red_apple)"
    assert executor.run(goal=goal).status == "ok"
    assert executor.run(goal=goal).steps == []
    toys.put("red_apple", 0.55, 0)
    assert RINSE[0] in lines(executor.run(goal=goal))


def test_what_a_task_made_false_stays_false(kitchen, executor_for):
    executor = executor_for(kitchen)
    assert executor.run(goal="(spotless blue_bowl)").status == "ok"
    assert executor.run(goal="(serves blue_bowl red_apple)").status == "ok"
    assert executor.run(goal="(spotless blue_bowl)").planner_status == "no_plan"


def test_a_step_that_was_cut_short_is_not_remembered_as_done(kitchen, executor_for):
    tried = []

    def rinse(robot, name):
        if not tried:
            tried.append(name)
            raise CanceledError("Canceled.")

    executor = executor_for(kitchen, rinse=rinse)
    with pytest.raises(CanceledError):
        executor.run(goal="(rinsed red_apple)")
    assert lines(executor.run(goal="(rinsed red_apple)")) == RINSE


def test_a_thing_that_turns_up_later_has_its_first_tracked_facts(kitchen):
    apple = entity("red_apple")
    first = kitchen.planner.plan(PlanRequest(goal="(rinsed red_apple)", scene=scene_of(apple)))
    later = scene_of(apple, entity("blue_bowl", kind="container"))
    request = PlanRequest(goal="(spotless blue_bowl)", scene=later, history=first.steps)
    assert kitchen.planner.plan(request).status == "ok"
