"""Quantifiers that static facts narrow mean what they do when every object is tried."""

import random

import pytest

from clamp_planner.pddl.semantics import Semantics
from clamp_planner.task.grounding import Grounding
from tests.support import parsed

DOMAIN = """(define (domain d) (:types thing nothing)
  (:predicates (link ?a ?b) (big ?a) (lit ?a))
  (:action light :parameters (?a) :effect (lit ?a)))"""
NAMES = ["a", "b", "c"]


def formula(rng, terms, depth):
    if not depth:
        first, second = rng.choices(terms[-3:], k=2)
        return rng.choice([f"(link {first} {second})", f"(big {first})", f"(lit {first})"])
    head = rng.choice(["and", "or", "not", "exists", "forall"])
    if head in ("exists", "forall"):
        variable, kind = rng.choice(["?x", "?y"]), rng.choice(["thing"] * 4 + ["nothing"])
        return f"({head} ({variable} - {kind}) {formula(rng, [*terms, variable], depth - 1)})"
    parts = [formula(rng, terms, rng.randrange(depth)) for _ in range(1 if head == "not" else 2)]
    return f"({head} {' '.join(parts)})"


@pytest.mark.parametrize("quantifier", ["exists", "forall"])
def test_a_ground_goal_holds_just_where_the_formula_does(quantifier):
    rng = random.Random(0)
    atoms = [f"(link {first} {second})" for first in NAMES for second in NAMES]
    atoms += [f"({predicate} {name})" for predicate in ("big", "lit") for name in NAMES]
    for _ in range(400):
        goal = f"({quantifier} (?x - thing) {formula(rng, [*NAMES, '?x'], 3)})"
        facts = " ".join(rng.sample(atoms, rng.randrange(9)))
        text = f"(define (problem p) (:objects a b c - thing) (:init {facts}) (:goal {goal}))"
        domain, problem = parsed(DOMAIN, text)
        task = Grounding(domain, problem).task
        assert task.goal.holds(task.init) == Semantics(domain, problem).holds(
            problem.goal, problem.init, {}
        ), text
