"""Leaving out spare objects takes no choice from the model."""

from dataclasses import replace

import pytest

from benchmarks import tables
from clamp_core.plan import PlanRequest, Source
from clamp_planner import planner
from clamp_planner.decode.plan_decoder import PlanDecoder
from tests.clamp_planner.decode.test_order import Alphabetical, Listening, plan
from tests.support import lines, planner_for, tabletop_problem

PENS = [f"pen_{letter}" for letter in "abcdefghijklmnop"]


def among_pens(objects, init, goal):
    lying = " ".join(f"(on-table {name})" for name in PENS)
    return tabletop_problem(f"{' '.join(PENS)} {objects}", f"{lying} {init}", goal)


@pytest.fixture
def objects_decoded(monkeypatch):
    """How many objects each decoded task had."""
    counts = []
    decode = PlanDecoder.decode

    def counted(decoder):
        counts.append(len(decoder._ground.grounding.problem.objects))
        return decode(decoder)

    monkeypatch.setattr(PlanDecoder, "decode", counted)
    return counts


@pytest.mark.parametrize("seed", range(3))
def test_the_model_is_asked_the_same_and_writes_the_same_plan(seed, monkeypatch, objects_decoded):
    problem = Source(tables.placements(25, 6, seed), "table")
    quick = plan(with_few := Listening(seed), problem, guide="none")
    monkeypatch.setattr(planner, "plan_among_fewer_objects", lambda *_: None)
    slow = plan(with_all := Listening(seed), problem, guide="none")
    assert objects_decoded == [14, 25]
    assert (lines(quick), quick.stats.exact) == (lines(slow), slow.stats.exact)
    assert with_few.asked == with_all.asked


def test_any_spare_can_be_chosen_where_one_is_needed(objects_decoded):
    problem = among_pens("- item tray - surface", "", "(exists (?x - item) (on ?x tray))")
    assert lines(plan(Alphabetical(), problem)) == ["(pick pen_p)", "(put-on pen_p tray)"]
    assert objects_decoded == [17]


def test_spares_are_kept_where_a_thing_could_be_set_aside_on_one(objects_decoded):
    problem = among_pens(
        "lid cup - item tray - surface", "(on-table cup) (on lid cup) (covered cup)", "(on cup tray)"
    )
    assert plan(Listening(), problem).status == "ok"
    assert objects_decoded == [19]


def test_a_spare_that_only_the_models_order_offers_is_not_missed(tmp_path, objects_decoded):
    """A pen can write the address only after the stamp is on, and the witness puts the stamp on last."""
    domain = """(define (domain post) (:predicates (addressed) (stamped))
      (:action address :effect (addressed))
      (:action stamp :effect (stamped))
      (:action write :parameters (?pen)
        :precondition (and (stamped) (not (addressed))) :effect (addressed)))"""
    problem = f"(define (problem p) (:objects {' '.join(PENS)}) (:init) (:goal (and (addressed) (stamped))))"
    with_model = replace(planner_for(tmp_path, domain), model=Alphabetical())
    result = with_model.plan(PlanRequest(problem=Source(problem, "letter")))
    assert lines(result) == ["(stamp)", "(write pen_p)"]
    assert objects_decoded == [3, 16]


def test_an_explanation_says_why_a_spare_that_was_left_out_is_not_taken(objects_decoded):
    class Tempted(Listening):
        def favourites(self, written, count):
            return self.encode("p")

    problem = among_pens(
        "pen_y pen_z - item tray - surface",
        "(on-table pen_y) (on-table pen_z)",
        "(on pen_y tray) (on pen_z tray)",
    )
    result = plan(Tempted(), problem, explain=True)
    reasons = {option.removed for choice in result.choices for option in choice.options}
    assert objects_decoded == [6]
    assert "(pick pen_p) names pen_p, which no plan within the budget has a use for" in reasons
