"""The loop in a domain whose steps also name things that no camera sees."""

import pytest

from clamp_core.cell.workspace import Workspace
from clamp_core.errors import CanceledError, ExecutionError
from clamp_core.plan import PlanRequest, Step
from clamp_executor.skills import Skill
from clamp_executor.skills.tabletop import TABLETOP_SKILLS
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS, entity, lines, planner_for, scene_of, simulated_executor

KITCHEN = """
(define (domain kitchen)
  (:types food crockery - good zone)
  (:predicates (lying ?g - good ?z - zone) (serves ?c - crockery ?f - food)
               (gripped ?g - good) (idle) (spotless ?c - crockery) (rinsed ?g - good))
  (:action lift :parameters (?g - good ?z - zone)
    :precondition (and (idle) (lying ?g ?z))
    :effect (and (gripped ?g) (not (idle)) (not (lying ?g ?z))))
  (:action lay :parameters (?g - good ?z - zone)
    :precondition (gripped ?g)
    :effect (and (lying ?g ?z) (idle) (not (gripped ?g))))
  (:action rinse :parameters (?g - good)
    :precondition (idle)
    :effect (rinsed ?g))
  (:action dish-up :parameters (?f - food ?c - crockery)
    :precondition (and (gripped ?f) (spotless ?c))
    :effect (and (serves ?c ?f) (idle) (not (gripped ?f)) (not (spotless ?c)))))
"""
BINDING = """
types:
  crockery: {kinds: [container]}
  food: {labels: [apple, orange]}
objects: {counter: zone}
table: counter
predicates:
  lying: {perceived: on}
  serves: {perceived: in, reversed: true}
  gripped: {perceived: held}
  idle: {perceived: hand-empty}
  spotless: {tracked: {labels: [bowl]}}
  rinsed: tracked
skills:
  lift: (pick ?g)
  rinse: (rinse ?g)
  dish-up: (place_in ?f ?c)
"""
TABLE = [
    Placement("apple", objects.apple(), 0.55, 0.0),
    Placement("orange", objects.orange(), 0.55, 0.15),
    Placement("bowl", objects.bowl("blue"), 0.38, -0.2),
]


@pytest.fixture
def cell(make_cell):
    return make_cell(TABLE)


@pytest.fixture
def kitchen(cell, tmp_path):
    def build(binding=BINDING, **skills):
        perceiver = build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector)
        planner = planner_for(tmp_path, KITCHEN, binding)
        skills = TABLETOP_SKILLS | {"rinse": Skill(lambda robot, name: None)} | skills
        return simulated_executor(perceiver, planner, cell.arm, Workspace(), skills=skills)

    return build


def test_a_failing_step_that_names_a_zone_is_banned_and_another_is_tried(kitchen):
    tried = []

    def pick(robot, name):
        tried.append(name)
        if name == tried[0]:
            raise ExecutionError("it is stuck")
        robot.pick(name)

    result = kitchen(pick=Skill(pick)).run(goal="(exists (?f - food) (serves blue_bowl ?f))")
    assert result.status == "ok", result.message
    assert [step.failed for step in result.steps] == [True, True, True, False, False]


def test_a_place_that_is_no_entity_is_refused_before_the_pick(kitchen):
    executor = kitchen(BINDING + "  lay: (place_on ?g ?z)")
    result = executor.run(
        steps=[Step("lift", ("red_apple", "counter")), Step("lay", ("red_apple", "counter"))]
    )
    assert (result.status, lines(result)) == ("refused", [])
    assert "counter is not in the scene" in result.message


def test_tracked_facts_outlive_a_task_but_not_their_thing_or_a_reset(kitchen, cell):
    executor = kitchen()

    def rinse():
        return lines(executor.run(goal="(rinsed red_apple)"))

    assert [rinse(), rinse()] == [["(rinse red_apple)"], []]
    cell.world.take_away("apple")
    executor.run(goal="(idle)")
    cell.world.set_down("apple", 0.55, 0)
    assert [rinse(), rinse()] == [["(rinse red_apple)"], []]
    executor.forget()
    assert rinse() == ["(rinse red_apple)"]


def test_what_a_task_made_false_stays_false(kitchen):
    executor = kitchen()
    assert executor.run(goal="(serves blue_bowl red_apple)").status == "ok"
    assert executor.run(goal="(serves blue_bowl orange)").planner_status == "no_plan"


def test_a_step_that_was_cut_short_is_not_remembered_as_done(kitchen):
    def rinse(robot, name):
        if not tried:
            tried.append(name)
            raise CanceledError("Canceled.")

    executor, tried = kitchen(rinse=Skill(rinse)), []
    with pytest.raises(CanceledError):
        executor.run(goal="(rinsed red_apple)")
    assert lines(executor.run(goal="(rinsed red_apple)")) == ["(rinse red_apple)"]


def test_a_thing_that_turns_up_later_has_its_first_tracked_facts(tmp_path):
    planner, apple = planner_for(tmp_path, KITCHEN, BINDING), entity("red_apple")
    first = planner.plan(PlanRequest(goal="(rinsed red_apple)", scene=scene_of(apple)))
    later = scene_of(apple, entity("blue_bowl", kind="container"))
    request = PlanRequest(goal="(serves blue_bowl red_apple)", scene=later, history=first.steps)
    assert planner.plan(request).status == "ok"
