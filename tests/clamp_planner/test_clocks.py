"""Timed initial literals, continuous change, and plans that come with times, as a user meets them."""

from dataclasses import replace

import pytest

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, Source, Step
from clamp_planner.explain.audit import audit
from clamp_planner.pddl.plan_text import read_schedule
from clamp_planner.pddl.problem import read_problem, write_problem
from clamp_planner.timeline import validate_schedule
from clamp_planner.world.edits import Edit, edited, empty_problem
from clamp_planner.world.running_step import RunningStep
from clamp_planner.world.store import World
from tests.support import lines, parsed, planner_for

COURIER = """(define (domain courier) (:types place)
  (:predicates (at ?p - place) (open ?p - place) (served ?p - place) (raining))
  (:functions (charge) (length ?a ?b - place) (drain))
  (:durative-action drive :parameters (?a ?b - place) :duration (= ?duration (/ (length ?a ?b) 3))
    :condition (and (at start (at ?a)) (over all (> (charge) 0)))
    :effect (and (at start (not (at ?a))) (at end (at ?b)) (decrease (charge) (* #t (drain)))))
  (:durative-action serve :parameters (?p - place) :duration (= ?duration 2)
    :condition (and (over all (at ?p)) (over all (open ?p))) :effect (at end (served ?p)))
  (:durative-action plug :duration (= ?duration 4)
    :condition (over all (<= (charge) 40)) :effect (increase (charge) (* 2.5 #t))))"""
LENGTHS = {"dock shop": 10, "shop bank": 6, "bank shop": 6, "dock bank": 30}


def errand(goal, literals="", charge=30):
    lengths = " ".join(f"(= (length {pair}) {length})" for pair, length in LENGTHS.items())
    return f"""(define (problem errand) (:objects dock shop bank - place)
      (:init (at dock) (= (charge) {charge}) (= (drain) 3) {lengths} {literals}) (:goal {goal}))"""


def window(place, opens, closes):
    return f"(at {opens} (open {place})) (at {closes} (not (open {place})))"


@pytest.fixture
def planner(tmp_path):
    return planner_for(tmp_path, COURIER)


def request(problem, rules="", **more):
    return PlanRequest(problem=Source(problem, "problem"), rules=Source(rules, "rules"), **more)


def verdict(text, problem):
    return validate_schedule(*parsed(COURIER, problem), read_schedule(Source(text, "plan")))[0]


def test_a_step_waits_for_its_window_and_no_longer(planner):
    problem = errand("(served shop)", window("shop", 8, 11) + window("bank", 1, 500))
    assert [step.line for step in planner.plan(request(problem)).steps] == [
        "0.000: (drive dock shop)  [3.333333]",
        "8.001: (serve shop)  [2.000]",
    ]


def test_no_step_waits_for_a_literal_that_it_does_not_need(planner):
    windows = window("shop", 3, 11) + window("bank", 14, 18)
    steps = planner.plan(request(errand("(and (served shop) (served bank))", windows, charge=13))).steps
    assert [round(step.start, 1) for step in steps if step.action == "drive"] == [0, 9.3]


def test_windows_decide_the_order(planner):
    problem = errand("(and (served shop) (served bank))", window("bank", 0, 8) + window("shop", 5, 13))
    served = [line for line in lines(planner.plan(request(problem))) if "serve" in line]
    assert served == ["(serve bank)", "(serve shop)"]


def test_a_timed_number_changes_what_a_step_uses(planner):
    problem = errand("(and (at shop) (= (charge) 26))", "(at 7 (= (drain) 1.2))")
    assert [step.start for step in planner.plan(request(problem)).steps] == [7.001]


def test_a_rule_sees_the_literals(planner):
    problem = errand("(at shop)", "(at 1 (raining)) (at 6 (not (raining)))")
    result = planner.plan(request(problem, "(always (imply (raining) (at dock)))"))
    assert [step.start for step in result.steps] == [6.001]


@pytest.mark.parametrize(
    ("literals", "status", "words"),
    [
        (window("shop", 0, 5), "refused", "fits the timed initial literals"),
        (window("bank", 0, 50), "no_plan", "(open shop)"),
    ],
)
def test_only_what_no_timing_could_help_is_called_impossible(planner, literals, status, words):
    result = planner.plan(request(errand("(served shop)", literals)))
    assert (result.status, words in result.message) == (status, True), result.message


def test_a_horizon_does_not_count_waiting(planner):
    asked = request(errand("(served shop)", window("shop", 8, 11)))
    assert [planner.with_decoding(horizon=n).plan(asked).status for n in (1, 2)] == ["refused", "ok"]


@pytest.mark.parametrize(
    ("start", "words"),
    [(8.5, "is valid"), (9, "is valid"), (7, "at time 7, while it runs"), (10, "at time 11, while it runs")],
)
def test_a_plan_is_judged_against_the_windows(start, words):
    text = f"0: (drive dock shop) [3.333]\n{start}: (serve shop) [2]"
    assert words in verdict(text, errand("(served shop)", window("shop", 8, 11))).message


def test_a_step_may_not_start_just_as_a_literal_changes_what_it_needs():
    judged = verdict("2: (drive shop bank)", errand("(at bank)", "(at 2 (not (at shop))) (at shop)"))
    assert "interferes with a timed initial literal over (at shop)" in judged.message


def test_a_literal_after_the_last_step_can_undo_the_goal_or_break_a_rule():
    text = "0: (drive dock shop)"
    assert "without the goal" in verdict(text, errand("(at shop)", "(at 90 (not (at shop)))")).message
    ruled = errand("(at shop)", "(at 90 (raining))")[:-1] + "(:constraints (always (not (raining)))))"
    assert "At time 90, a timed initial literal breaks the rule" in verdict(text, ruled).message


def test_literals_are_written_back_and_known_to_the_audit():
    domain, problem = parsed(
        COURIER, errand("(served shop)", window("shop", 0.5, 9) + "(at 3 (= (drain) 1))")
    )
    assert read_problem(Source(write_problem(problem, domain), "again"), domain) == problem
    assert [finding for finding in audit(domain, None, (), problem) if finding.serious] == []


def test_what_keeps_no_clock_refuses_literals_by_name(planner):
    problem = errand("(at shop)", window("shop", 8, 11))
    done = planner.plan(request(errand("(at shop)"))).steps
    uses = {
        "with a scene or a history": lambda: planner.plan(request(problem, history=done)),
        "where a model writes": lambda: planner.first_mask(request(problem)),
        "each step needs a time": lambda: planner.check(request(problem), [Step("plug", ())]),
        "in a world": lambda: edited(
            empty_problem(planner.domain), planner.domain, Edit(Source(problem, "p"))
        ),
    }
    for words, use in uses.items():
        with pytest.raises(InputError, match=words):
            use()


def test_a_battery_may_run_out_just_on_arrival_but_no_sooner(planner):
    assert lines(planner.plan(request(errand("(at shop)", charge=10)))) == ["(drive dock shop)"]
    assert lines(planner.plan(request(errand("(at shop)", charge=9.9)))) == ["(plug)", "(drive dock shop)"]


def test_a_rule_holds_all_along_a_continuous_effect(planner):
    result = planner.plan(request(errand("(at shop)", charge=12), "(always (>= (charge) 5))"))
    assert lines(result) == ["(plug)", "(drive dock shop)"]


@pytest.mark.parametrize(("start", "is_valid"), [(0.5, True), (1.5, False)])
def test_the_rates_of_overlapping_steps_add_up(start, is_valid):
    text = f"0: (drive dock shop) [3.333]\n{start}: (plug) [4]"
    assert verdict(text, errand("(at shop)", charge=4)).valid == is_valid


def test_a_rounded_duration_uses_up_the_exact_amount():
    assert verdict("0: (drive dock shop) [3.333]", errand("(= (charge) 20)")).valid


def test_a_step_in_the_world_has_its_continuous_effects():
    domain, problem = parsed(COURIER, errand("(at shop)"))
    world = World(domain)
    world.edit(Edit(Source(write_problem(problem, domain), "problem")))
    RunningStep(world, Step("drive", ("dock", "shop"))).finish()
    assert "(= (charge) 20)" in map(str, world.now.problem.init)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(* #t (drain))", "(* #t (charge))", r":4: in 'drive', the rate of \(charge\)"),
        ("(> (charge) 0)", "(or (> (charge) 9) (< (charge) 3))", "'over all' tests 'charge'"),
        ("(> (charge) 0)", "(not (= (charge) 3))", "'over all' tests 'charge'"),
        ("(> (charge) 0)", "(> (* (charge) (charge)) 3)", "'over all' tests 'charge'"),
        (
            "(increase (charge) (* 2.5 #t))",
            "(when (at start (raining)) (increase (charge) #t))",
            "under 'when'",
        ),
        ("(:types place)", "(:types place) (:constraints (sometime (= (charge) 3)))", "Only 'always' and"),
    ],
)
def test_continuous_change_that_cannot_be_judged_exactly_is_refused(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parsed(COURIER.replace(old, new), errand("(at shop)"))


def test_a_rule_is_refused_if_an_end_could_hide_its_breach():
    refilling = COURIER.replace("(at end (at ?b))", "(at end (assign (charge) 30))")
    with pytest.raises(InputError, match="The end of 'drive' also changes"):
        parsed(refilling, errand("(and)")[:-1] + "(:constraints (always (> (charge) 3))))")


def test_a_rule_from_an_instruction_is_held_to_the_same(tmp_path):
    defined = "(:derived (tired ?p - place) (< (charge) 3)) (:durative-action drive"
    domain = COURIER.replace("(raining)", "(tired ?p - place)").replace("(:durative-action drive", defined)
    problem = errand("(and)", "(open shop)").replace("(:goal (and))", "")
    with pytest.raises(InputError, match="tests 'charge', which changes continuously"):
        planner_for(tmp_path, domain).plan(
            request(problem, instruction="Make the shop tired, then serve the shop")
        )


def test_steps_are_checked_at_their_times_only_on_request(planner):
    asked = request(errand("(served shop)", "(open shop)"))
    drive, serve = planner.plan(asked).steps
    early = [drive, replace(serve, start=1.0)]
    assert planner.check(asked, early).steps == (drive, serve)
    assert planner.check(asked, early, at_their_times=True).failed_step == 2
    overlapping = [drive, Step("plug", (), start=1.0, duration=4.0), serve]
    checked = planner.check(asked, overlapping, at_their_times=True)
    assert [step.line for step in checked.steps] == [step.line for step in overlapping]
    assert "(at dock)" not in checked.steps[1].before


@pytest.mark.parametrize(
    ("starts", "cause"),
    [((0.0, None), "Give times to all"), ((5.0, 1.0), "Sort them"), ((0.0, float("nan")), "step 2 is nan")],
)
def test_faulty_times_are_refused(planner, starts, cause):
    steps = [Step("plug", (), start=start, duration=4.0) for start in starts]
    with pytest.raises(InputError, match=cause):
        planner.check(request(errand("(and)")), steps, at_their_times=True)
