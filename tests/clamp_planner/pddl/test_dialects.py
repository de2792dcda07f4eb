"""Domains as other tools write them: what is read, and what is refused by its name."""

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source
from clamp_planner.pddl.problem import read_problem, write_problem
from tests.clamp_planner.pddl.test_domain import DOMAIN, PROBLEM
from tests.support import entity, lines, parsed, planner_for, scene_of

ROADS = """(define (domain roads) (:predicates (at ?x)) (:functions (fare) (toll ?x ?y))
  (:action ride :parameters (?x ?y) :precondition (at ?x)
    :effect (and (not (at ?x)) (at ?y) (increase (fare) (toll ?x ?y)))))"""
TRIP = """(define (problem trip) (:objects a b c) (:goal (at c)) (:metric minimize (fare))
  (:init (at a) (= (fare) 0) (= (toll a c) 9) (= (toll a b) 1) (= (toll b c) 1)))"""
LAMP = """(define (domain lamp) (:types switch room) (:predicates (stuck ?s - switch) (lit))
  (:action flip :precondition (not (stuck mains)) :effect (lit)))"""


@pytest.mark.parametrize("spelling", ["(fare)", "fare"])
def test_a_cost_under_another_name_is_minimized(tmp_path, spelling):
    planner = planner_for(tmp_path, ROADS.replace("increase (fare)", f"increase {spelling}"))
    result = planner.plan(PlanRequest(problem=Source(TRIP.replace("(fare)", spelling), "trip")))
    assert lines(result) == ["(ride a b)", "(ride b c)"]


def test_a_problem_with_such_a_cost_reads_back():
    domain, problem = parsed(ROADS, TRIP)
    assert read_problem(Source(write_problem(problem, domain), "again"), domain) == problem


def test_a_domain_may_name_an_object_of_the_problem(tmp_path):
    problem = Source("(define (problem p) (:objects mains - switch) (:goal (lit)))", "p")
    assert lines(planner_for(tmp_path, LAMP).plan(PlanRequest(problem=problem))) == ["(flip)"]


@pytest.mark.parametrize(
    ("objects", "said"),
    [
        ("", r"domain.pddl:2: unknown object 'mains'. Add it to the domain's :constants"),
        ("mains - room", r"domain.pddl:2: 'mains' has type room, but 'stuck' needs switch"),
    ],
)
def test_such_an_object_is_checked_against_the_problem(objects, said):
    with pytest.raises(InputError, match=said):
        parsed(LAMP, f"(define (problem p) (:objects {objects}) (:goal (lit)))")


def test_such_an_object_is_not_taken_on_trust_in_a_scene(tmp_path):
    binding = "types: {switch: {kinds: object}}\npredicates: {stuck: tracked, lit: tracked}"
    with pytest.raises(InputError, match="unknown object 'mains'"):
        planner_for(tmp_path, LAMP, binding).plan(
            PlanRequest(goal="(lit)", scene=scene_of(entity("red_knob")))
        )


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("(clean ?v)))", "(probabilistic 0.5 (clean ?v))))", "probabilistic effects"),
        ("(clean ?v)))", "(probabilistic 2/3 (clean ?v)", "probabilistic effects"),
        ("(clean ?v)))", "(oneof (clean ?v) (and))))", "non-deterministic effects"),
        ("(clean ?v)))", "(or (clean ?v) (at ?v sink))))", "'or' is not supported here"),
        ("(not (busy ?b))", "(at start (busy ?b))", "belongs in a ':durative-action'"),
        ("(not (busy ?b))", "(over all (busy ?b))", "belongs in a ':durative-action'"),
        ("(not (busy ?b))", "(when (busy ?b) (busy ?a))", "'when' is supported only in an effect"),
        ("(not (busy ?b))", "(busy (distance ?a ?b))", "object fluents"),
        ("rinse :parameters ()", "rinse :parameters (?n - number)", "numeric parameters"),
        ("rinse :parameters ()", "rinse :observe (busy sink)", "sensing actions"),
        ("rinse :parameters ()", "rinse :agent ?a - bench", "multi-agent"),
        ("rinse :parameters ()", "rinse :vars (?a)", "local variables"),
        ("(:action rinse", "(:task wash) (:action rinse", "hierarchical tasks"),
        ("(:action rinse", "(:axiom :context (and)) (:action rinse", "PDDL 1.2 axioms"),
        ("(at f left)", "(unknown (at f left))", "uncertain initial states"),
        ("(at f left)", "(or (at f left) (at f sink))", "uncertain initial states"),
        ("(:goal (clean f))", "(:goal (always (clean f)))", "temporal operator 'always'"),
        ("(:goal (clean f))", "(:goal (clean f)) (:goal-reward 5)", "rewards"),
        ("minimize (total-cost)", "minimize (is-violated p)", "preferences"),
    ],
)
def test_an_unsupported_feature_is_refused_by_its_name(old, new, name):
    with pytest.raises(InputError, match=name) as refusal:
        parsed(DOMAIN.replace(old, new), PROBLEM.replace(old, new))
    assert "Did you mean" not in str(refusal.value)


def test_a_predicate_may_have_the_name_of_such_a_feature():
    domain, _ = parsed(DOMAIN.replace("clean", "unknown"), PROBLEM.replace("clean", "unknown"))
    assert "unknown" in domain.predicates
