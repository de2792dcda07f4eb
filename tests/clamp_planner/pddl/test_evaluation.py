"""Derived facts, found by matching, against the fixed point of trying every object."""

import random

import pytest

from clamp_core.errors import InputError
from clamp_planner.pddl.evaluation import Evaluator
from clamp_planner.pddl.model import Atom, assignments
from clamp_planner.pddl.strata import strata
from clamp_planner.search.ground_problem import GroundProblem
from tests.support import parsed

OBJECTS = ["a", "b", "c", "d"]


def random_body(rng, terms, depth):
    """`e` and `f` stand only where they are not negated."""
    roll = rng.random()
    if depth == 0 or roll < 0.15:
        first, second = rng.choices([*terms, *terms, "a"], k=2)
        atoms = [f"({name} {first} {second})" for name in ("r", "r", "e", "f", "=")]
        return rng.choice([*atoms, f"(p {first})", f"(not (p {first}))", f"(not (r {first} {second}))"])
    if roll < 0.7:
        parts = " ".join(random_body(rng, terms, depth - 1) for _ in range(rng.randint(2, 3)))
        return f"({rng.choice(['and', 'or'])} {parts})"
    variable = rng.choice(["?x", "?z"])
    declared = f"{variable} - {rng.choice(['object', 'small', 'object', 'small', 'none'])}"
    body = random_body(rng, [*terms, variable], depth - 1)
    return f"({rng.choice(['exists', 'exists', 'forall'])} ({declared}) {body})"


def random_definitions(seed):
    rng = random.Random(seed)
    domain = f"""(define (domain d) (:types small none) (:constants a b - small)
      (:predicates (p ?x) (r ?x ?y) (e ?x ?y) (f ?x ?y))
      (:derived (e ?x ?y) {random_body(rng, ["?x", "?y"], 3)})
      (:derived (f ?x - small ?y) {random_body(rng, ["?x", "?y"], 3)})
      (:action flip :parameters (?x) :effect (and (when (p ?x) (not (p ?x))) (when (not (p ?x)) (p ?x)))))"""
    links = " ".join(f"(r {' '.join(rng.choices(OBJECTS, k=2))})" for _ in range(5))
    return parsed(domain, f"(define (problem p) (:objects c d) (:init (p {rng.choice(OBJECTS)}) {links}))")


def fixed_point(domain, problem, basic):
    evaluator = Evaluator(domain, problem)
    facts = set(basic)
    for stratum in strata(domain.axioms):
        size = -1
        while size < len(facts):
            size = len(facts)
            for axiom in stratum:
                for values in assignments(axiom.parameters, domain, problem.objects):
                    if evaluator.holds(axiom.body, facts, values):
                        facts.add(Atom(axiom.predicate, tuple(values.values())))
    return facts


@pytest.mark.parametrize("most_clauses", [1, 32])
def test_the_validator_and_the_search_derive_what_the_definitions_say(monkeypatch, most_clauses):
    monkeypatch.setattr("clamp_planner.pddl.clauses._MOST_CLAUSES", most_clauses)
    sizes = set()
    for seed in range(most_clauses, most_clauses + 40):
        domain, problem = random_definitions(seed)
        task = GroundProblem(domain, problem).space.task
        state, basic = task.init, problem.init
        for operator in random.Random(seed).choices(task.operators, k=3):
            state = task.apply(operator, state)
            basic ^= {Atom("p", operator.arguments)}
            expected = fixed_point(domain, problem, basic)
            assert Evaluator(domain, problem).with_derived(basic) == expected, seed
            assert {task.facts[fact] for fact in state} == {f for f in expected if f.predicate != "r"}, seed
            sizes.add(len(expected - basic))
    assert len(sizes) > 10


def chain(length, body):
    domain = f"(define (domain d) (:predicates (next ?x ?y) (after ?x ?y)) (:derived (after ?x ?y) {body}))"
    names = " ".join(f"o{n}" for n in range(400))
    links = " ".join(f"(next o{n} o{n + 1})" for n in range(length))
    return parsed(domain, f"(define (problem p) (:objects {names}) (:init {links}))")


CLOSURE = "(or (next ?x ?y) (exists (?z) (and (next ?x ?z) (after ?z ?y))))"


def test_few_facts_among_many_objects_are_little_work():
    domain, problem = chain(10, CLOSURE)
    assert len(Evaluator(domain, problem).with_derived(problem.init) - problem.init) == 55


def test_the_work_in_one_state_is_bounded(monkeypatch):
    monkeypatch.setattr("clamp_planner.pddl.evaluation.MAX_EXPANSION", 1000)
    domain, problem = chain(100, CLOSURE)
    with pytest.raises(InputError, match=r"facts tried in one state \(at the derived predicates\)"):
        Evaluator(domain, problem).with_derived(problem.init)
