"""Small texts that stand for huge tasks are refused, or else solved without being written out."""

import random

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source, Step
from clamp_planner.decode.settings import Decoding
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.validate import validate
from tests.clamp_planner.random_tasks import OPERATORS, random_rule
from tests.clamp_planner.task.test_rules import changing_facts, walk, with_rules
from tests.support import lines, parsed, plan_tabletop, planner_for, tabletop_problem

NO_TOWERS = "(not (and (on ?a ?b) (on ?b ?c)))"
LINKING = "(:action link :parameters (?x ?y) :effect (r ?x ?y))"


def names(count):
    return " ".join(f"o{n}" for n in range(count))


def task(sections, objects=100, init="", rules=""):
    domain = f"""(define (domain d) (:predicates (p ?x) (r ?x ?y) (s ?x ?y) (t ?x ?y ?z) (d ?x ?y) (g))
      (:action mark :parameters (?x) :effect (p ?x)) {sections})"""
    problem = f"""(define (problem p) (:objects {names(objects)}) (:init {init}) (:goal (p o0))
      (:constraints {rules}))"""
    return domain, problem


def plan(folder, domain, problem):
    """With a horizon, no spare object is left out."""
    return planner_for(folder, domain, decoding=Decoding(horizon=50)).plan(
        PlanRequest(problem=Source(problem, "p"))
    )


@pytest.mark.parametrize(
    "rule",
    [
        f"(always (forall (?a ?b ?c - item) {NO_TOWERS}))",
        f"(forall (?a ?b - item) (always (forall (?c - item) {NO_TOWERS})))",
        f"(forall (?a ?b ?c - item) (always {NO_TOWERS}))",
        f"(forall (?a ?b ?c ?d ?e - item) (at-most-once {NO_TOWERS}))",
    ],
)
def test_a_rule_with_three_variables_over_100_objects_is_refused(rule):
    placed = " ".join(f"(on-table o{n})" for n in range(100))
    problem = tabletop_problem(f"{names(100)} - item", placed, "(on o0 o1)")
    with pytest.raises(InputError, match=r"rules are past the limit .* The largest is .*\(on \?a \?b\)"):
        # With an instruction, the rules are also read to see what to put back.
        plan_tabletop(problem, instruction="stack them", rules=Source(rule, "rules"))


@pytest.mark.parametrize(
    ("action", "said"),
    [
        (
            ":parameters (?x ?y) :precondition (forall (?a ?b) (or (r ?x ?a) (r ?y ?b)))",
            "atoms in ground actions",
        ),
        (
            ":parameters (?x ?y) :precondition (exists (?a ?b) (and (s ?x ?a) (s ?y ?b)))",
            "atoms in preconditions",
        ),
        (":parameters (?x ?y) :precondition (forall (?a ?b) (not (r ?a ?b)))", "atoms in ground actions"),
        (
            ":parameters (?x ?y) :effect (when (exists (?a ?b) (and (r ?x ?a) (r ?y ?b))) (g))",
            "atoms in ground",
        ),
        (":effect (forall (?a ?b ?c) (t ?a ?b ?c))", "facts that may become true"),
        (":parameters (?x) :effect (forall (?a ?b) (when (r ?a ?b) (g)))", "conditional effects"),
        (":precondition (exists (?a ?b ?c) (and (r ?a ?b) (r ?b ?c)))", "changing atoms under quantifiers"),
    ],
)
def test_quantifiers_are_counted_over_all_ground_actions(tmp_path, action, said):
    with pytest.raises(InputError, match=f"{said}.*Use fewer objects"):
        plan(tmp_path, *task(f"{LINKING} (:action a {action})"))


def test_what_a_static_fact_cuts_short_is_not_counted(tmp_path):
    guarded = "(forall (?a) (imply (s ?x ?a) (exists (?b ?c) (and (r ?x ?b) (r ?b ?c)))))"
    sections = f"{LINKING} (:action a :parameters (?x) :precondition {guarded} :effect (g))"
    assert lines(plan(tmp_path, *task(sections, init="(s o1 o2)"))) == ["(mark o0)"]


def test_a_goal_of_nested_choices_is_counted_likewise(tmp_path, monkeypatch):
    goal = "(exists (?a ?b) (and (s ?a ?b) (p ?a) (exists (?c ?d) (and (s ?c ?d) (p ?d)))))"
    domain, problem = task("", init="(s o1 o2)")
    problem = problem.replace("(p o0)", goal)
    assert sorted(lines(plan(tmp_path, domain, problem))) == ["(mark o1)", "(mark o2)"]
    monkeypatch.setattr("clamp_planner.validate.MAX_REPLAYED_ATOMS", 1000)
    with pytest.raises(InputError, match="cases of quantifiers"):
        validate(*parsed(domain, problem), [])


def test_a_join_that_finds_nothing_is_bounded_too(tmp_path, monkeypatch):
    monkeypatch.setattr("clamp_planner.task.reachable.MAX_PARTIAL_MATCHES", 100_000)
    odd_cycle = "(and (s ?a ?b) (s ?b ?c) (s ?c ?d) (s ?d ?e) (s ?e ?a))"
    edges = " ".join(f"(s o{a} o{b})" for a in range(30) for b in range(30) if (a + b) % 2)
    with pytest.raises(InputError, match="partial matches"):
        plan(
            tmp_path, *task(f"(:action a :parameters (?a ?b ?c ?d ?e) :precondition {odd_cycle})", 30, edges)
        )


def test_an_empty_type_hides_no_quantifier_around_it():
    precondition = "(forall (?a ?b ?c ?d ?e) (forall (?n - none) (p ?n)))"
    with pytest.raises(InputError, match="quantifiers of 'a'"):
        Semantics(*parsed(*task(f"(:types none) (:action a :precondition {precondition})")))


@pytest.mark.parametrize(
    ("sections", "init", "steps", "said"),
    [
        ("(:derived (d ?x ?y) (forall (?z) (t ?x ?y ?z)))", "", 100, "Checking 100 steps"),
        ("", " ".join(f"(s o{n} o0)" for n in range(100)), 500, "states along the plan"),
    ],
    ids=["work", "memory"],
)
def test_validating_is_bounded_over_the_whole_plan(monkeypatch, sections, init, steps, said):
    monkeypatch.setattr("clamp_planner.validate.MAX_REPLAYED_FACTS", 10_000)
    with pytest.raises(InputError, match=said):
        validate(*parsed(*task(sections, init=init)), [Step("mark", ("o0",))] * steps)


def test_a_recursive_predicate_is_derived_in_full():
    closure = "(:derived (d ?x ?y) (or (s ?x ?y) (exists (?z) (and (s ?x ?z) (d ?z ?y)))))"
    domain, problem = parsed(*task(closure, 20, " ".join(f"(s o{n} o{n + 1})" for n in range(19))))
    derived = {
        atom.arguments
        for atom in Semantics(domain, problem).with_derived(problem.init)
        if atom.predicate == "d"
    }
    assert derived == {(f"o{a}", f"o{b}") for a in range(20) for b in range(a + 1, 20)}


@pytest.mark.parametrize(
    ("levels", "body"), [(40, "(or (and {0} (p o1)) (and {0} (p o2)))"), (300, "(and {0})")]
)
def test_a_rule_over_a_tower_of_definitions_is_kept(tmp_path, levels, body):
    tower = " ".join(
        f"(:predicates (e{n})) (:derived (e{n}) {body.format(f'(e{n - 1})' if n else '(p o1)')})"
        for n in range(levels)
    )
    result = plan(tmp_path, *task(tower, 3, rules=f"(sometime-before (p o0) (e{levels - 1}))"))
    assert lines(result) == ["(mark o1)", "(mark o0)"]


def test_rules_are_kept_with_no_budget_for_regressing_them(solvable_tasks, monkeypatch):
    rng, solved = random.Random(5), 0
    for domain, problem, brute, _ in solvable_tasks:
        facts = changing_facts(walk(domain, brute, rng, 6)[1])
        ruled = with_rules(
            domain, problem, [random_rule(rng, op, facts) for op in rng.sample([*OPERATORS], 2)]
        )
        expected = any_plan(GroundProblem(domain, ruled).space)
        with monkeypatch.context() as patch:
            patch.setattr("clamp_planner.task.rules._MAX_REGRESSED_ATOMS", 0)
            patch.setattr("clamp_planner.task.rules._MORE_FOR_EACH_OPERATOR", 0)
            patch.setattr("clamp_planner.task.definitions._MAX_ATOMS", 0)
            found = any_plan(GroundProblem(domain, ruled).space)
        assert isinstance(found, NoWitness) == isinstance(expected, NoWitness)
        if not isinstance(found, NoWitness):
            assert validate(domain, ruled, [operator.step for operator in found]).valid
            solved += 1
    assert solved >= 5
