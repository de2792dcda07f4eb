import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, SkillCall, Source
from clamp_core.scene import Relation
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, entity, lines, planner_for, scene_of

KITCHEN = """(define (domain kitchen)
  (:types food crockery - good zone)
  (:predicates (lying ?g - good ?z - zone) (serves ?c - crockery ?f - food) (gripped ?g - good) (idle)
               (spotless ?c - crockery) (ripe ?f - food))
  (:action lift :parameters (?g - good ?z - zone) :precondition (and (idle) (lying ?g ?z))
    :effect (and (gripped ?g) (not (idle)) (not (lying ?g ?z))))
  (:action dish-up :parameters (?f - food ?c - crockery) :precondition (and (gripped ?f) (spotless ?c))
    :effect (and (serves ?c ?f) (idle) (not (gripped ?f))))
  (:action scrub :parameters (?c - crockery) :precondition (idle) :effect (spotless ?c)))"""
BINDING = """
types:
  crockery: {kinds: container}
  food: {labels: [Apples, pear]}
objects: {counter: zone}
table: counter
predicates:
  lying: {perceived: on}
  serves: {perceived: in, reversed: true}
  gripped: {perceived: held}
  idle: {perceived: hand-empty}
  spotless: tracked
skills:
  lift: (pick ?g)
  dish-up: (place_in ?f ?c)
"""
SCENE = scene_of(entity("red_apple", y=0.2), entity("blue_mug", kind="container"), entity("gray_rock"))
INSTRUCTION = "put the apple in the mug"


def plan(folder, binding=BINDING, instruction=INSTRUCTION, **request):
    return planner_for(folder, KITCHEN, binding).plan(PlanRequest(instruction, scene=SCENE, **request))


def test_another_domain_plans_from_a_scene_through_its_binding(tmp_path):
    result = plan(tmp_path)
    assert lines(result) == ["(scrub blue_mug)", "(lift red_apple counter)", "(dish-up red_apple blue_mug)"]
    assert result.untyped == ("gray_rock",)
    assert result.steps[2].skill == SkillCall("place_in", ("red_apple", "blue_mug"))
    assert result.steps[1].expected == (Relation("held", "red_apple"), Relation("on", "blue_mug", "table"))
    assert Relation("in", "red_apple", "blue_mug") in result.steps[2].expected


def test_tracked_facts_carry_over_and_are_reported_as_assumed(tmp_path):
    first = plan(tmp_path, instruction="scrub the mug")
    assert first.assumed == ("(spotless blue_mug)",)
    assert len(plan(tmp_path, history=first.steps[:1]).steps) == 2


def test_a_selector_or_a_problem_supplies_facts(tmp_path):
    assert (
        len(plan(tmp_path, BINDING.replace("spotless: tracked", "spotless: {tracked: {colors: blue}}")).steps)
        == 2
    )
    extra = Source("(define (problem p) (:init (spotless blue_mug)))", "p")
    assert len(plan(tmp_path, BINDING.replace("spotless: tracked", ""), problem=extra).steps) == 2


@pytest.mark.parametrize(
    ("left_out", "goal", "named"),
    [
        ("", "(not (ripe red_apple))", "ripe"),
        ("spotless: tracked", "(serves blue_mug red_apple)", "spotless"),
        ("idle: {perceived: hand-empty}", "(gripped red_apple)", "idle"),
    ],
)
def test_unobserved_is_not_false(tmp_path, left_out, goal, named):
    result = plan(tmp_path, BINDING.replace(left_out, ""), goal=goal)
    assert result.status == "refused"
    assert f"Mark '{named}'" in result.message


def test_a_plan_to_execute_uses_only_actions_with_skills(tmp_path):
    result = plan(tmp_path, skills_only=True)
    assert (result.status, "has no skill" in result.message) == ("no_plan", True)


def test_regions_become_facts(tmp_path):
    binding = BINDING.replace("{perceived: on}", "{perceived: in-region}").replace("table: counter", "")
    binding = binding.replace(
        "{counter: zone}", "{counter: zone, sill: zone}\nregions: {sill: {x: [0, 1], y: [0.1, 1]}}"
    )
    assert "(lift red_apple sill)" in lines(plan(tmp_path, binding))


def test_a_declared_lid_is_respected_in_the_bundled_domain():
    extra = Source("(define (problem p) (:objects gray_rock - container) (:init (closed gray_rock)))", "p")
    result = build_planner(NO_MODELS).plan(
        PlanRequest(goal="(in red_apple gray_rock)", problem=extra, scene=SCENE)
    )
    assert lines(result)[0] == "(open-container gray_rock)"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("crockery:", "crockry:", "unknown type 'crockry'. Did you mean 'crockery'"),
        ("lying:", "lieing:", "unknown predicate 'lieing'. Did you mean 'lying'"),
        ("(pick ?g)", "(pick ?x)", r"skills.lift: unknown variable '\?x'"),
        ("perceived: held", "perceived: in", "predicates.gripped: it has 1 parameters"),
        (
            "perceived: held",
            "perceived: holding",
            "predicates.gripped.perceived: .holding. cannot be perceived.*on, in",
        ),
        ("food:", "crockery:", "'crockery' is given twice"),
        ("skills:", "skils:", "no key .skils.. Did you mean .skills."),
        ("{counter: zone}", "{counter: zone", "not valid YAML"),
    ],
)
def test_a_bad_binding_names_the_file_and_the_fault(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"domain.yaml.*{message}"):
        plan(tmp_path, BINDING.replace(old, new))
