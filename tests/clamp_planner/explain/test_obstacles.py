"""`no_plan` blames facts that could matter, and not those of arguments that were never an option."""

import pytest

from clamp_core.plan import PlanRequest, Source
from clamp_planner.explain.audit import audit
from tests.support import parsed, planner_for

DOMAIN = """(define (domain office) (:types room key)
  (:predicates (in ?r - room) (door ?a ?b - room) (open ?r - room) (awake) (printed)
    (printer ?r - room) (plotter ?r - room) (lies ?k - key ?r - room) (opens ?k - key ?r - room))
  (:action plot :parameters (?r - room) :precondition (and (in ?r) (plotter ?r)) :effect (printed))
  (:action print :parameters (?r - room) :precondition (and (in ?r) (printer ?r)) :effect (printed))
  (:action walk :parameters (?a ?b - room) :precondition (and (in ?a) (door ?a ?b) (open ?b) (awake))
    :effect (and (not (in ?a)) (in ?b)))
  (:action unlock :parameters (?at - room ?k - key ?r - room)
    :precondition (and (in ?at) (lies ?k ?at) (opens ?k ?r)) :effect (open ?r)))"""


@pytest.fixture
def why(tmp_path):
    def explained(rooms, init, goal="(printed)", shut=()):
        """The rooms are in a row. We start in the first, and the printer is in the last."""
        names = [f"r{n}" for n in range(rooms)]
        doors = " ".join(f"(door r{n} r{n + 1}) (door r{n + 1} r{n})" for n in range(rooms - 1))
        opened = " ".join(f"(open {name})" for name in names if name not in shut)
        problem = f"""(define (problem p) (:objects {" ".join(names)} - room k0 k1 k2 - key)
          (:init (in r0) (printer {names[-1]}) {doors} {opened} {init}) (:goal {goal}))"""
        result = planner_for(tmp_path, DOMAIN).plan(PlanRequest(problem=Source(problem, "p")))
        assert result.status == "no_plan"
        return result.message

    return explained


@pytest.mark.parametrize("goal", ["(printed)", "(exists (?r - room) (and (in ?r) (printer ?r)))"])
def test_the_room_without_a_printer_is_not_blamed(why, goal):
    assert why(2, "", goal).endswith(
        "(walk r0 r1) needs (awake); (awake) is false, and no action makes it true."
    )


def test_the_right_arguments_are_found_among_many(why):
    message = why(600, "(awake) (lies k1 r7)", shut=["r598"])
    assert "(print r599) needs (in r599)" in message
    assert "(opens ?k r598) is false for every ?k" in message


def test_a_long_trail_is_followed_to_its_end(why):
    message = why(30, "(awake) (opens k2 r1)", shut=["r1"])
    assert "more steps" in message
    assert "(unlock r0 k2 r1) needs (lies k2 r0)" in message


def test_a_key_that_is_locked_in_is_a_circle(why):
    message = why(2, "(awake) (opens k2 r1) (lies k2 r1) (lies k0 r0)", "(in r1)", shut=["r1"])
    assert "(unlock r1 k2 r1) needs (in r1), so each waits for the other" in message


def test_a_step_that_can_be_done_is_not_called_impossible(tmp_path):
    problem = """(define (problem p) (:objects r0 r1 - room) (:goal (printed))
      (:init (in r0) (awake) (door r0 r1) (open r1) (printer r1)) (:constraints {}))"""
    late = Source(problem.format("(within 1 (print r1))"), "p")
    result = planner_for(tmp_path, DOMAIN).plan(PlanRequest(problem=late))
    assert result.message == "There is no plan: the rule (within 1 (print r1)) cannot be kept."
    rules = "(sometime (print r1)) (sometime (touches r1)) (sometime (print r0))"
    domain, task = parsed(DOMAIN, problem.format(rules))
    faults = {f.subject: f.message for f in audit(domain, None, (), task) if "sometime" in f.subject}
    assert list(faults) == ["(sometime (print r0))"]
    assert "(print r0) needs (printer r0)" in faults["(sometime (print r0))"]
