import re

import pytest

from benchmarks.pddl_problems import outside_verdict, problems_under
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.plan import PlanRequest, Source
from clamp_planner.build import build_planner
from clamp_planner.decode.settings import Decoding
from clamp_planner.search.witness import first_witness
from tests.support import NO_MODELS, ROOT, lines, outside_data, plan_tabletop, planner_for, tabletop_problem

OBJECTS = "pen key - item tin jar - container"
INIT = "(on-table pen) (on-table key) (on-table tin) (on-table jar) (closed tin)"


def test_a_closed_container_is_opened_first():
    result = plan_tabletop(tabletop_problem(OBJECTS, INIT, "(in pen tin)"))
    assert lines(result) == ["(open-container tin)", "(pick pen)", "(put-in pen tin)"]


def test_a_container_can_be_carried_but_never_into_its_own_contents():
    assert plan_tabletop(tabletop_problem(OBJECTS, INIT, "(in pen jar) (in jar tin)")).status == "ok"
    assert plan_tabletop(tabletop_problem(OBJECTS, INIT, "(in tin jar) (in jar tin)")).status == "no_plan"


def test_a_goal_that_holds_gives_an_empty_plan():
    result = plan_tabletop(tabletop_problem(OBJECTS, INIT, "(closed tin)"))
    assert (result.status, result.steps) == ("ok", ())


def test_the_goal_option_beats_the_problem_which_beats_the_instruction():
    problem = tabletop_problem(OBJECTS, INIT, "(in pen jar)")
    assert plan_tabletop(problem, instruction="open the tin").goal == ("(in pen jar)",)
    assert plan_tabletop(problem, instruction="open the tin", goal="(holding key)").goal == ("(holding key)",)
    with pytest.raises(InputError, match="no goal"):
        plan_tabletop(tabletop_problem(OBJECTS, INIT))


def test_the_horizon_bounds_the_plan():
    problem = tabletop_problem(OBJECTS, INIT, "(in pen tin)")
    assert plan_tabletop(problem, Decoding(horizon=2)).status == "no_plan"
    assert [len(plan_tabletop(problem, Decoding(horizon=k)).steps) for k in (3, 10**9)] == [3, 3]


def test_costs_are_minimised_when_the_problem_asks(tmp_path):
    roads = planner_for(
        tmp_path,
        """(define (domain roads) (:predicates (at ?p)) (:functions (total-cost) (toll ?a ?b))
        (:action go :parameters (?a ?b) :precondition (at ?a)
          :effect (and (not (at ?a)) (at ?b) (increase (total-cost) (toll ?a ?b)))))""",
    )
    text = """(define (problem p) (:objects a b c d) (:goal (at d)) METRIC
        (:init (at a) (= (toll a d) 50) (= (toll a b) 1) (= (toll b c) 1) (= (toll c d) 1)))"""
    for metric, steps in (("(:metric minimize (total-cost))", 3), ("", 1)):
        assert (
            len(roads.plan(PlanRequest(problem=Source(text.replace("METRIC", metric), "p"))).steps) == steps
        )


def test_a_plan_that_the_validator_rejects_is_never_returned(monkeypatch):
    monkeypatch.setattr("clamp_planner.planner.first_witness", lambda space: first_witness(space)[1:])
    result = plan_tabletop(tabletop_problem(OBJECTS, INIT, "(in pen tin)"))
    assert (result.status, result.steps) == ("invalid", ())


@pytest.mark.parametrize("collection", ["planbench", "viplan"])
def test_public_problems_satisfy_an_outside_validator(collection):
    problems = problems_under(outside_data(collection))
    assert problems
    for domain, problem in problems[::6]:
        result = build_planner(NO_MODELS, domain).plan(PlanRequest(problem=read_source(problem)))
        if domain.parent.name == "unsolvable":
            assert result.status == "no_plan", problem
        else:
            assert result.status == "ok", problem
            assert outside_verdict(domain, problem, lines(result)), problem
            assert not outside_verdict(domain, problem, lines(result)[:-1]) or not result.steps, problem


def test_the_manuals_first_plan_needs_one_import(capsys, monkeypatch):
    example, *_ = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "reference" / "python.md").read_text(), re.DOTALL
    )
    monkeypatch.chdir(ROOT)
    exec(example.replace('planner="none"', 'planner="none", reader="none"'), {})
    assert (example.count("from clamp"), capsys.readouterr().out[:18]) == (1, "ok ['(pick hammer)")
