import pytest

from clamp_core.plan import Source
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.validate import validate
from tests.clamp_planner.pddl.test_domain import DOMAIN, PROBLEM
from tests.support import parsed


def check(plan, domain=DOMAIN, problem=PROBLEM):
    return validate(*parsed(domain, problem), read_plan(Source(plan, "plan")))


def test_a_good_plan_is_valid_and_costed():
    verdict = check("(carry f left sink) (rinse)")
    assert (verdict.valid, verdict.cost) == (True, 5)


@pytest.mark.parametrize(
    ("plan", "step", "message"),
    [
        ("(rinse)", None, "without the goal (clean f)"),
        ("(carry f left sink) (carry f left sink)", 2, "it needs (at f left) and (not (busy sink))"),
        ("(rince)", 1, "Did you mean 'rinse'"),
        ("(carry f left)", 1, "declared as (carry ?v - vessel"),
        ("(carry g left sink)", 1, "unknown object 'g'"),
        ("(carry left f sink)", 1, "'left' has type bench"),
        ("(carry f left sink) (carry f sink left)", 2, "(distance sink left) is undefined"),
    ],
)
def test_the_first_fault_is_named(plan, step, message):
    verdict = check(plan)
    assert (verdict.valid, verdict.failed_step) == (False, step)
    assert message in verdict.message


def test_effects_read_the_state_before_and_adding_beats_deleting():
    domain = """(define (domain d) (:predicates (p) (q) (r))
        (:action a :effect (and (p) (not (p)) (not (q)) (when (q) (r)))))"""
    assert check("(a)", domain, "(define (problem x) (:init (q)) (:goal (and (p) (r) (not (q)))))").valid
