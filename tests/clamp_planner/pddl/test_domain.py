import pytest

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_planner.pddl.plan_text import read_plan
from clamp_planner.pddl.problem import read_problem, write_problem
from tests.support import parsed

DOMAIN = """(define (domain lab) (:requirements :adl :derived-predicates :action-costs)
  (:types flask tube - vessel bench) (:constants sink - bench)
  (:predicates (at ?v - vessel ?b - bench) (clean ?v - (either flask tube)) (busy ?b - bench))
  (:functions (total-cost) - number (distance ?a ?b - bench) - number)
  (:derived (busy ?b - bench) (exists (?v - vessel) (at ?v ?b)))
  (:action carry :parameters (?v - vessel ?a ?b - bench)
    :precondition (and (at ?v ?a) (not (= ?a ?b)) (not (busy ?b)))
    :effect (and (not (at ?v ?a)) (at ?v ?b) (increase (total-cost) (distance ?a ?b))))
  (:action rinse :parameters ()
    :effect (and (forall (?v - flask) (when (at ?v sink) (clean ?v))) (increase (total-cost) 2))))"""
PROBLEM = """(define (problem p) (:domain lab)
  (:objects f - flask left - bench)
  (:init (at f left) (= (total-cost) 0) (= (distance left sink) 3))
  (:goal (clean f)) (:metric minimize (total-cost)))"""


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " ; )( комментарий\n\n\t"),
        lambda text: text.replace("- ", "-").replace(" ?", "?"),
    ],
)
def test_spelling_does_not_matter(respell):
    assert parsed(respell(DOMAIN), respell(PROBLEM)) == parsed(DOMAIN, PROBLEM)


def test_a_written_problem_reads_back():
    domain, problem = parsed(DOMAIN, PROBLEM)
    assert read_problem(Source(write_problem(problem, domain), "again"), domain) == problem


def test_the_goal_may_be_left_out():
    assert parsed(DOMAIN, PROBLEM.replace("(:goal (clean f))", ""))[1].goal is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "(not (busy ?b))",
            "(not (bussy ?b))",
            r"domain.pddl:7: unknown predicate 'bussy'. Did you mean 'busy'",
        ),
        ("(?v - flask)", "(?v - flusk)", r"domain.pddl:10: unknown type 'flusk'. Did you mean 'flask'"),
        ("(at ?v ?b) (inc", "(at ?vv ?b) (inc", r":8: unknown variable '\?vv'. Did you mean '\?v'"),
        ("(at ?v sink)", "(at ?v sinc)", r":10: unknown object 'sinc'. Did you mean 'sink'"),
        (":precondition", ":precondtion", r":7: unknown keyword .* Did you mean ':precondition'"),
        ("(at ?v sink)", "(at ?v)", r":10: 'at' takes 2 arguments, but has 1"),
        ("(at ?v sink)", "(at sink ?v)", r":10: 'sink' has type bench"),
        ("(:action rinse", "(:durative-action rinse", r":9: 'rinse' needs a duration"),
        ("(increase (total-cost) 2)", "(decrease (distanse sink sink) 2)", r":10: .*Did you mean 'distance'"),
        ("(not (= ?a ?b))", "(< ?a 4)", r":7: '\?a' is not a number"),
        ("(not (= ?a ?b))", "(< (busy ?a) 4)", r":7: 'busy' is a predicate"),
        ("(not (= ?a ?b))", "(distance ?a ?b)", r":7: 'distance' is a number, not a fact"),
        ("(increase (total-cost) 2)", "(increase (total-cost) 2,5)", r":10: '2,5' is neither a number"),
        ("(increase (total-cost) 2)", "(increase (total-cost) (/ 1 2 3))", r":10: '/' takes 2 arguments"),
        ("(clean ?v)))", "(busy sink)))", r":10: 'busy' is derived"),
        ("(exists (?v - vessel) (at ?v ?b))", "(not (busy ?b))", r":5: .* its own negation"),
        ("vessel bench)", "vessel vessel - flask bench)", r":2: these types contain each other"),
        ("(:action rinse", "(:action carry", r":9: .* declared twice"),
        ("(total-cost) 2))))", "(total-cost) 2)))", r":1: a '\(' opened here is never closed"),
        ("(total-cost) 2))))", "(total-cost) 2)))))", r":10: this '\)' closes nothing"),
        ("(not (busy ?b))", "(not " * 500 + "(busy ?b)" + ")" * 500, r"nest more than 100"),
    ],
)
def test_domain_errors_give_the_place_and_the_fix(old, new, message):
    assert old in DOMAIN
    with pytest.raises(InputError, match=message):
        parsed(DOMAIN.replace(old, new), PROBLEM)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(at f left)", "(at f lef)", r"problem.pddl:3: unknown object 'lef'. Did you mean 'left'"),
        ("(:domain lab)", "(:domain kitchen)", r":1: this problem is for the domain 'kitchen'"),
        (
            "(:goal",
            "(:constraints (alwys (clean f))) (:goal",
            r":4: unknown rule 'alwys'. Did you mean 'always'",
        ),
        ("(:goal", "(:constraints (clean f)) (:goal", r":4: a rule must say when it holds"),
        ("(:goal", "(:constraints (always (sometime (clean f)))) (:goal", r"cannot stand inside another"),
        ("(:goal", "(:constraints (within 1.5 (clean f))) (:goal", r"a deadline is a whole number"),
        ("(:goal", "(:constraints (preference p (always (clean f)))) (:goal", r"preferences are not"),
        ("(at f left)", "(at soon (at f left))", r":3: a timed initial literal needs a time"),
        ("(at f left)", "(at f left) (not (at f left))", r":3: .* both true and false"),
        ("minimize", "minimise", r":4: a metric starts with"),
        ("(at f left)", "(at f left) (= (distance left sink) 4)", r":3: .* two values"),
        ("sink) 3)", "sink) (total-cost))", r":3: .* must be a number"),
        (PROBLEM, DOMAIN, r":1: expected a problem"),
        (PROBLEM, "", r":1: the text is empty"),
    ],
)
def test_problem_errors_give_the_place_and_the_fix(old, new, message):
    with pytest.raises(InputError, match=message):
        parsed(DOMAIN, PROBLEM.replace(old, new))


def test_damaged_text_reads_or_is_an_input_error():
    words = DOMAIN.replace("(", " ( ").replace(")", " ) ").split()
    errors = 0
    for index in range(len(words)):
        for damage in ([], ["()"], ["-"], ["x"]):
            try:
                parsed(" ".join(words[:index] + damage + words[index + 1 :]), PROBLEM)
            except InputError:
                errors += 1
    assert errors > 3 * len(words)


def test_plans_from_other_planners_read():
    steps = read_plan(Source("0.000: (CARRY f left sink) [1.000]\r\n\r\nstep 2: (rinse)\n; cost = 5", "plan"))
    assert list(map(str, steps)) == ["(carry f left sink)", "(rinse)"]
    with pytest.raises(InputError, match="plan:2: expected a step in parentheses"):
        read_plan(Source("(rinse)\ncarry f left sink", "plan"))
