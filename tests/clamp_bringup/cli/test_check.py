import time

import pytest

from clamp_bringup.cli.deadline import deadline
from clamp_core.errors import DeadlineError

DOMAIN = """(define (domain shop) (:types part tool)
  (:predicates (raw ?p - part) (cut ?p - part) (gold ?p - part) (magic) (shiny ?p - part) (hot) (cold))
  (:action cut-part :parameters (?p - part) :precondition (raw ?p) :effect (and (cut ?p) (not (raw ?p))))
  (:action gild :parameters (?p - part) :precondition (and (cut ?p) (not (cut ?p))) :effect (gold ?p))
  (:action buff :parameters (?p - part) :precondition (magic) :effect (shiny ?p))
  (:action heat :effect (and (hot) (not (cold))))
  (:action temper :parameters (?p - part) :precondition (and (hot) (cold)) :effect (shiny ?p)))"""
PROBLEM = "(define (problem p) (:objects a - part) (:init (raw a) (cold)) (:goal (and (cut a) (shiny a))))"
BINDING = """types: {part: {kinds: object}}
predicates: {raw: tracked, cut: tracked, hot: tracked, cold: tracked}
skills: {cut-part: "(pik ?p)", gild: "(pick ?p ?p)", buff: "(pick ?p)"}"""


def faults(output):
    return {(f["kind"], f["subject"]): f["message"] for f in output["findings"] if f["serious"]}


def test_the_bundled_domain_has_no_fault(clamp):
    code, output = clamp("check")
    assert (code, faults(output)) == (0, {})
    assert not any(f["kind"] == "no_skill" or "never fire" in f["message"] for f in output["findings"])


def test_faults_that_hold_for_any_problem(clamp):
    rules = (
        "(always (not (heat))) (sometime (gild knife)) (forall (?p - part) (sometime-before (heat) (cut ?p)))"
    )
    code, output = clamp("check", domain=DOMAIN, rules=rules, binding=BINDING)
    assert code == 1
    assert faults(output).keys() == {
        ("never_fires", "gild"),
        ("never_fires", "heat"),
        ("never_fires", "(forall (?p - part) (sometime-before (heat) (cut ?p)))"),
        ("never_achieved", "(sometime (gild knife))"),
        ("never_achieved", "gold"),
        ("never_achieved", "hot"),
        ("no_skill", "cut-part"),
        ("no_skill", "gild"),
        ("no_source", "magic"),
    }
    assert any("'magic'" in f["message"] and "buff" in f["message"] for f in output["findings"])


def test_faults_in_one_problem(clamp):
    found = faults(clamp("check", domain=DOMAIN, problem=PROBLEM, rules="(always (raw a))")[1])
    assert "(magic) is false" in found["never_fires", "buff"]
    assert "(hot) and (cold), which never hold together" in found["never_fires", "temper"]
    assert "the rules forbid it" in found["never_fires", "cut-part"]
    assert {("never_achieved", "(shiny a)"), ("never_achieved", "(cut a)")} <= found.keys()
    assert ("never_fires", "heat") not in found


def test_plan_and_validate_take_a_rules_file(clamp, tmp_path):
    files = {"domain": DOMAIN, "problem": PROBLEM, "rules": "(:constraints (sometime-before (cut a) (heat)))"}
    _, output = clamp("plan", "--goal", "(cut a)", "--model", "none", **files)
    assert (output["plan"], output["rules"]) == (
        ["(heat)", "(cut-part a)"],
        ["(sometime-before (cut a) (heat))"],
    )
    (tmp_path / "plan").write_text("(cut-part a)\n(heat)")
    code, verdict = clamp("validate", str(tmp_path / "plan"), "--goal", "(cut a)", **files)
    assert (code, verdict["failed_step"], verdict["broken_rules"]) == (1, 1, output["rules"])
    assert clamp("plan", "--rules", "other", **files)[0] == 2
    code, output = clamp("plan", "--timeout", "1e-9", **files)
    assert (code, output["status"], output["plan"]) == (1, "timeout", [])


def test_the_timeout_reaches_code_that_has_no_checkpoint_and_swallows_errors():
    with pytest.raises(DeadlineError), deadline(0.01):
        for _ in range(100):
            try:  # noqa: SIM105
                time.sleep(0.1)
            except Exception:
                pass


def test_an_empty_rules_file_is_not_taken_for_no_rules(clamp):
    code, result = clamp("check", rules="\n")
    assert code == 2
    assert "is empty" in result["message"]
