"""Leaving out spare objects changes no answer."""

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source
from clamp_planner.search.fewer_objects import plan_among_fewer_objects
from tests.support import parsed, plan_tabletop, planner_for, tabletop_problem

DOMAIN = """(define (domain jobs) (:types job worker)
  (:predicates (done ?j - job) (fresh ?w - worker) (skilled ?w - worker) (locked))
  (:action work :parameters (?w - worker ?j - job) :precondition (fresh ?w)
    :effect (and (done ?j) (not (fresh ?w))))
  (:action rest :parameters (?w - worker) :effect (fresh ?w))
  (:action lock :parameters (?w - worker) :precondition (skilled ?w) :effect (locked)))"""
WORKERS = [f"w{number}" for number in range(20)]


def problem(goal, facts=""):
    fresh = " ".join(f"(fresh {name})" for name in WORKERS)
    objects = f"{' '.join(WORKERS)} - worker a b c d e - job"
    return f"(define (problem p) (:objects {objects}) (:init {fresh} {facts}) (:goal {goal}))"


@pytest.mark.parametrize(
    ("goal", "facts", "length", "short_cut"),
    [
        ("(done a)", "", 1, 1),
        ("(not (fresh w19))", "", 1, 1),
        ("(locked)", "(skilled w18)", 1, 1),
        ("(and (done a) (done b) (done c) (done d) (done e))", "", 5, None),
        ("(forall (?w - worker) (not (fresh ?w)))", "", 20, None),
        ("(fresh w0)", "", 0, 0),
    ],
)
def test_the_plan_is_as_short_as_with_every_object(tmp_path, goal, facts, length, short_cut):
    text = problem(goal, facts)
    result = planner_for(tmp_path, DOMAIN).plan(PlanRequest(problem=Source(text, "p")))
    assert (result.status, len(result.steps)) == ("ok", length)
    smaller = plan_among_fewer_objects(*parsed(DOMAIN, text))
    assert short_cut in (None, len(smaller.plan) if smaller else 0)


def test_a_no_comes_from_the_whole_problem():
    names = [f"pen{number}" for number in range(20)]
    facts = " ".join(f"(on-table {name})" for name in names)
    crowded = tabletop_problem(f"{' '.join(names)} - item", f"{facts} (fixed pen0)", "(on pen0 pen1)")
    assert plan_tabletop(crowded).status == "no_plan"


def test_the_limits_are_those_of_the_whole_problem(monkeypatch):
    monkeypatch.setattr("clamp_planner.task.reachable.MAX_GROUND_ACTIONS", 50)
    with pytest.raises(InputError, match="limit of 50 ground actions"):
        plan_among_fewer_objects(*parsed(DOMAIN, problem("(done a)")))
