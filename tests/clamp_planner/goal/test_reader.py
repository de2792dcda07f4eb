import json
import random
from collections import Counter
from contextlib import suppress

import pytest

from benchmarks.goal_reading import OWN_SET, readings
from clamp_core.config import Models
from clamp_core.errors import InputError, RefusalError
from clamp_core.plan import PlanRequest, Source
from clamp_planner.build import PlannerFactory, build_planner
from tests.support import (
    NO_MODELS,
    entity,
    outside_data,
    planner_for,
    scene_of,
    tabletop_problem,
)

SCENE = scene_of(
    entity("red_cube_1", y=0.2, phrases=("block",)),
    entity("red_cube_2", y=-0.2, x=0.6, size=0.08, phrases=("block",)),
    entity("yellow_apple", phrases=("green apple",)),
    entity("blue_bowl", x=0.5, kind="container"),
)


def read(instruction):
    return build_planner(NO_MODELS).plan(PlanRequest(instruction, scene=SCENE))


def test_words_alone_read_most_instructions_and_none_wrongly():
    verdicts = list(readings(OWN_SET, PlannerFactory(NO_MODELS)))
    assert [text for text, verdict, _ in verdicts if verdict == "wrong"] == []
    assert sum(verdict in ("right", "declined") for _, verdict, _ in verdicts) > 0.9 * len(verdicts)


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("the leftmost block", "red_cube_1"),
        ("the block on the right", "red_cube_2"),
        ("the nearest cube", "red_cube_1"),
        ("the bigger block", "red_cube_2"),
        ("red_cube_2", "red_cube_2"),
        ("red cube 1", "red_cube_1"),
        ("the green apple", "yellow_apple"),
    ],
)
def test_phrases_resolve_by_geometry_name_and_sight(phrase, name):
    assert read(f"put {phrase} in the bowl").goal == (f"(in {name} blue_bowl)",)


@pytest.mark.parametrize(
    ("phrase", "said"),
    [
        (
            "the banana",
            "Nothing matches 'the banana'. I see: red_cube_1, red_cube_2, yellow_apple, blue_bowl.",
        ),
        ("the red cube", "could be any of: red_cube_1, red_cube_2"),
        ("the red apple", "Nothing matches 'the red apple'"),
        ("the middle block", "None is clearly"),
    ],
)
def test_a_refusal_names_the_phrase_and_the_options(phrase, said):
    result = read(f"put {phrase} in the bowl")
    assert (result.status, result.steps) == ("refused", ())
    assert said in result.message


def test_an_indefinite_phrase_leaves_the_choice_to_the_plan():
    result = read("put a block in the bowl")
    assert result.goal == ("(or (in red_cube_1 blue_bowl) (in red_cube_2 blue_bowl))",)
    assert len(result.steps) == 2


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("Switch on the lamp", ("(lit lamp1)",)),
        ("turn the lamp off", ("(not (lit lamp1))",)),
        ("Deliver both parcels to the office.", ("(at parcel1 office)", "(at parcel2 office)")),
        ("Connect the lamp to the socket", ("(connected lamp1 socket)",)),
        ("the lamp should be off", ("(not (lit lamp1))",)),
        ("Load parcel 1 at the office", ()),
        ("Connect the lamp", ()),
        ("Put parcel 1 behind the office", ()),
        ("Deliver the parcel to the office", ()),
    ],
)
def test_a_bare_domain_gives_its_own_words(tmp_path, instruction, goal):
    domain = """(define (domain house) (:types lamp outlet parcel room)
      (:predicates (lit ?l - lamp) (connected ?l - lamp ?o - outlet) (at ?p - parcel ?r - room))
      (:action switch-on :parameters (?l - lamp) :effect (lit ?l))
      (:action switch-off :parameters (?l - lamp) :effect (not (lit ?l)))
      (:action plug :parameters (?l - lamp ?o - outlet) :effect (connected ?l ?o))
      (:action haul :parameters (?p - parcel ?r - room) :effect (at ?p ?r)))"""
    problem = (
        "(define (problem p) (:objects lamp1 - lamp socket - outlet parcel1 parcel2 - parcel office - room))"
    )
    result = planner_for(tmp_path, domain).plan(PlanRequest(instruction, problem=Source(problem, "p")))
    assert (result.goal, result.status) == (goal, "ok" if goal else "refused")


def test_any_jumble_of_words_is_answered_without_an_exception():
    text = """put take open the a all both two some it them one other red block blocks bowl apple table in on
        to from of under with and , . then first not except that is should be too up down left 7 everything
        else ' _ é 🍎 don't without touching touch or but before after avoid move"""
    words = text.split()
    rng, planner = random.Random(0), build_planner(NO_MODELS)
    statuses = set()
    for _ in range(1500):
        sentence = ["put", "the", "apple", "in", "the", "bowl"]
        for _ in range(rng.randint(1, 5)):
            at = rng.randrange(len(sentence) + 1)
            sentence[at : at + rng.randint(0, 1)] = [rng.choice(words)]
        with suppress(RefusalError):
            planner.parse(" ".join(sentence))
        statuses.add(planner.plan(PlanRequest(" ".join(sentence), scene=SCENE)).status)
    assert {"ok", "refused"} <= statuses <= {"ok", "refused", "no_plan"}


def test_an_overlong_instruction_is_an_input_error():
    with pytest.raises(InputError, match="limit of 2000"):
        read("put the apple in the bowl and " * 100)


@pytest.mark.parametrize("name", ["traps", "spoken"])
def test_words_alone_give_no_wrong_goal_for_misleading_sentences(name):
    verdicts = readings(outside_data(f"instructions/{name}"), PlannerFactory(NO_MODELS))
    assert [text for text, verdict, _ in verdicts if verdict == "wrong"] == []


@pytest.mark.parametrize(
    ("instruction", "labels", "verdict"),
    [
        ("put the pen in the jar", {"goal": "(exists (?x - item) (in ?x jar))"}, "right"),
        ("put the pen in the jar", {"goal": "(in key jar)"}, "wrong"),
        ("put the pen and the key in the jar", {"goal": "(in pen jar)"}, "wrong"),
        ("put the pen in the jar", {"goal": "(in pen jar)", "never": "(holding pen)"}, "wrong"),
        ("put the pen in the jar", {"goal": None}, "wrong"),
        ("wash the pen", {"goal": None}, "declined"),
        ("wash the pen", {"goal": "(in pen jar)"}, "refused"),
    ],
)
def test_the_benchmark_judges_a_case_by_what_its_plan_does(tmp_path, instruction, labels, verdict):
    problem = tabletop_problem("pen key - item jar - container", "(on-table pen) (on-table key)")
    (tmp_path / "desk.pddl").write_text(problem.text)
    (tmp_path / "cases.jsonl").write_text(
        json.dumps({"problem": "desk.pddl", "instruction": instruction, **labels})
    )
    assert [found for _, found, _ in readings(tmp_path, PlannerFactory(NO_MODELS))] == [verdict]


@pytest.mark.models
def test_the_real_reader_on_the_sample_instructions():
    factory = PlannerFactory(Models(planner="none"))
    counts = Counter(verdict for _, verdict, _ in readings(outside_data("tabletop"), factory))
    assert counts["wrong"] == 0
    assert counts["refused"] <= 4
