"""Numbers and durations, as a user meets them."""

from dataclasses import replace

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source
from clamp_planner.pddl.plan_text import read_schedule
from clamp_planner.pddl.problem import read_problem, write_problem
from clamp_planner.timeline import validate_schedule
from tests.support import entity, lines, parsed, planner_for, scene_of

ROVER = """(define (domain rover) (:types place)
  (:predicates (at ?p - place) (socket ?p - place) (swept ?p - place) (dusty) (hatch-open))
  (:functions (charge) (length ?a ?b - place) (dust))
  (:durative-action drive :parameters (?a ?b - place) :duration (= ?duration (/ (length ?a ?b) 3))
    :condition (and (at start (at ?a)) (at start (>= (charge) (length ?a ?b))))
    :effect (and (at start (not (at ?a))) (at end (at ?b)) (at start (decrease (charge) (length ?a ?b)))))
  (:durative-action plug :parameters (?p - place) :duration (= ?duration (- 20 (charge)))
    :condition (and (at start (socket ?p)) (over all (at ?p)) (at start (< (charge) 20)))
    :effect (at end (increase (charge) ?duration)))
  (:durative-action sweep :parameters (?p - place) :duration (and (>= ?duration 2) (<= ?duration 4))
    :condition (over all (at ?p))
    :effect (and (at start (dusty)) (at end (not (dusty))) (at end (swept ?p))
                 (at end (increase (dust) 0.1))))
  (:action shut :parameters () :effect (not (hatch-open))))"""


def trip(goal, charge=5, more="(socket dock)"):
    return f"""(define (problem trip) (:objects dock hall lab - place)
      (:init (at dock) (hatch-open) {more} (= (charge) {charge}) (= (length dock hall) 10)
             (= (length hall lab) 6) (= (length dock lab) 19))
      (:goal {goal}))"""


@pytest.fixture
def plan(tmp_path):
    def run(problem, rules="", domain=ROVER, **request):
        sources = {"problem": Source(problem, "problem"), "rules": Source(rules, "rules")}
        return planner_for(tmp_path, domain).plan(PlanRequest(**sources, **request))

    return run


def verdict(text, goal="(and)", domain=ROVER):
    return validate_schedule(*parsed(domain, trip(goal, 20)), read_schedule(Source(text, "plan")))[0]


def test_the_quickest_plan_is_preferred_and_printed_with_times(plan):
    assert [step.line for step in plan(trip("(at lab)")).steps] == [
        "0.000: (plug dock)  [15.000]",
        "15.001: (drive dock hall)  [3.333]",
        "18.335: (drive hall lab)  [2.000]",
    ]


def test_tenths_add_up_exactly(plan):
    assert lines(plan(trip("(= (dust) 0.3)"))) == ["(sweep dock)"] * 3


def test_a_rule_may_compare_numbers(plan):
    result = plan(trip("(at lab)", 16), "(always (>= (charge) 2))")
    assert lines(result) == ["(plug dock)", "(drive dock hall)", "(drive hall lab)"]
    assert "the charge is at least 2" in result.understood


def test_a_rule_holds_while_an_action_runs(plan):
    result = plan(trip("(swept dock)"), "(always (not (and (dusty) (hatch-open))))")
    assert lines(result) == ["(shut)", "(sweep dock)"]


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (trip("(at lab)", 5, ""), "(plug dock) needs (socket dock)"),
        (trip("(at lab)", 12, ""), "(drive dock lab), but it needs (>= (charge) (length dock lab))"),
        (trip("(at lab)", 12, ""), "(charge) is 12"),
        (trip("(< (dust) 0)"), "where (dust) is 0, and no action that can be done makes it true"),
    ],
)
def test_a_no_says_which_number_falls_short(plan, problem, reason):
    result = plan(problem)
    assert (result.status, reason in result.message) == ("no_plan", True), result.message


def test_an_action_that_undoes_what_it_needs_is_named(plan):
    domain = ROVER.replace("(at start (dusty))", "(at start (not (at ?p)))")
    assert "its start undoes (at ?p)" in plan(trip("(swept dock)"), domain=domain).message


LIFT = """(define (domain lift) (:predicates (left-up) (right-up) (moved))
  (:durative-action left :duration (= ?duration 2) :condition (over all (right-up))
    :effect (and (at start (left-up)) (at end (not (left-up))) (at end (moved))))
  (:durative-action right :duration (= ?duration 2) :condition (over all (left-up))
    :effect (and (at start (right-up)) (at end (not (right-up))))))"""
TOGETHER = "(define (problem p) (:goal (moved)))"


def test_what_needs_two_actions_at_once_is_refused_by_name_and_its_plan_is_valid(plan):
    result = plan(TOGETHER, domain=LIFT)
    assert result.status == "refused"
    assert all(words in result.message for words in ("two actions at once", "(left)", "(right)"))
    schedule = read_schedule(Source("0: (left) [2]\n0: (right) [2]", "plan"))
    assert validate_schedule(*parsed(LIFT, TOGETHER), schedule)[0].valid


@pytest.mark.parametrize(
    ("text", "failed_step", "words"),
    [
        ("0: (sweep dock) [3]\n1: (shut)\n3.001: (drive dock hall) [3.333]", None, "valid"),
        ("0.0003: (SWEEP DOCK) [D:2.0000; C:1.0000]\r\n", None, "valid"),
        ("1: (sweep dock)\n2: (drive dock hall)", None, "valid"),
        (
            "0: (sweep dock) [3]\n1: (drive dock hall) [3.333]",
            1,
            "at time 1, while it runs, it needs (at dock)",
        ),
        ("0: (sweep dock) [5]", 1, "it takes 5, but needs (<= ?duration 4)"),
        ("0: (drive dock hall) [3.3]", 1, "needs (= ?duration 3.333333)"),
        ("0: (drive dock hall) [3.333]\n2: (drive hall lab) [2]", 2, "it needs (at hall)"),
        ("0: (drive dock hall) [3.333]\n0: (drive dock lab) [6.333]", 2, "interferes with step 1"),
        ("0: (drive hall dock) [1]", 1, "(length hall dock) is undefined"),
        ("0: (fly dock) [1]", 1, "unknown action 'fly'"),
    ],
)
def test_timed_plans_are_judged(text, failed_step, words):
    judged = verdict(text)
    assert (judged.valid, judged.failed_step, words in judged.message) == (not failed_step, failed_step, True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(increase (charge) ?duration)", "(increase (charge) (* #t 2))", "continuous change"),
        ("(at end (increase (charge) ?duration))", "(increase (charge) (+ #t 2))", "continuous change"),
        ("(at end (swept ?p))", "(swept ?p)", "must say when it happens"),
        ("(at start (socket ?p))", "(socket ?p)", "must say when it holds"),
        ("(>= ?duration 2)", "(>= (charge) 2)", "a duration is fixed at the start"),
        (":condition (over all (at ?p))", ":precondition (at ?p)", "Did you mean ':condition'"),
        ("(:action shut", "(:constraints (within 3 (dusty))) (:action shut", "deadlines are not supported"),
    ],
)
def test_what_is_not_supported_is_named(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parsed(ROVER.replace(old, new), trip("(at lab)"))


def test_a_problem_with_numbers_reads_back():
    text = trip("(> (* 2 (charge)) -0.25)", "(/ 10 3)")[:-1] + " (:metric maximize (- (charge) total-time)))"
    domain, problem = parsed(ROVER, text)
    assert read_problem(Source(write_problem(problem, domain), "again"), domain) == problem


def test_a_replan_remembers_the_numbers_of_its_history(plan):
    done = plan(trip("(at hall)", 12)).steps
    now = trip("(swept hall)", 2).replace("(at dock)", "(at hall)")
    assert plan(now, "(sometime (> (charge) 11))", history=done).status == "ok"
    assert plan(now, "(always (< (charge) 11))", history=done).status == "no_plan"


def test_a_number_that_explodes_spoils_no_plan_and_proves_nothing(plan):
    domain = """(define (domain d) (:functions (x)) (:predicates (done))
      (:action square :effect (assign (x) (* (x) (x))))
      (:action stop :precondition (= (x) 81) :effect (done)))"""
    problem = "(define (problem p) (:init (= (x) 3)) (:goal (done)))"
    assert lines(plan(problem, domain=domain)) == ["(square)", "(square)", "(stop)"]
    assert plan(problem.replace("3", "2"), domain=domain).status == "timeout"


DOSING = """(define (domain dosing) (:types vial) (:predicates (sealed ?v - vial))
  (:functions (stock) (portion))
  (:action seal :parameters (?v - vial) :precondition (>= (stock) (portion))
    :effect (and (sealed ?v) (decrease (stock) (portion)))))"""
BINDING = """
types: {vial: {kinds: [object]}}
predicates: {sealed: tracked}
facts: ["(= (stock) 5)", "(= (portion) 2)"]
"""


def test_with_a_camera_a_number_is_tracked_from_task_to_task(tmp_path):
    planner = planner_for(tmp_path, DOSING, BINDING)
    request = PlanRequest(scene=scene_of(*(entity(f"{color}_vial") for color in ("red", "blue", "green"))))
    first = planner.plan(replace(request, instruction="seal the red vial and the blue vial"))
    assert len(first.steps) == 2, first.message
    earlier = tuple(fact for step in first.steps for fact in step.changes)
    second = planner.plan(replace(request, goal="(sealed green_vial)", earlier=earlier))
    assert (second.status, "(stock) is 1" in second.message) == ("no_plan", True), second.message
