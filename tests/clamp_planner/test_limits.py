"""Sizes past a limit, files as people save them, and interruption."""

import pytest

from benchmarks import tables
from clamp_core.errors import CanceledError, InputError
from clamp_core.files import read_pddl
from clamp_core.interrupt import interrupted_by
from clamp_core.plan import PlanRequest, Source, Step
from clamp_planner.build import build_planner
from clamp_planner.decode.settings import Decoding
from clamp_planner.pddl.plan_text import read_plan
from tests.support import NO_MODELS, lines, plan_tabletop, planner_for, tabletop_problem


def names(count):
    return " ".join(f"o{n}" for n in range(count))


@pytest.mark.parametrize(
    ("section", "objects", "extra", "said"),
    [
        ("", 5001, "", "limit of 5000 objects"),
        ("", 200_000, "", "limit of 5000 objects"),
        ("(:action a :parameters (?a ?b ?c ?d) :effect (p ?a))", 100, "", "limit of 500000 ground actions"),
        ("(:action a :precondition (forall (?a ?b ?c ?d) (p ?a)))", 100, "", "quantifiers of 'a'"),
        ("(:action a :parameters (?a ?b) :effect (forall (?c ?d) (p ?c)))", 100, "", "quantifiers of 'a'"),
        ("", 200, "(:constraints (forall (?a ?b) (sometime (p ?a))))", "rules are past the limit"),
        ("", 1, f"(:constraints (always {'(not ' * 100}(p o0){')' * 102}", "nest more than 100"),
        (f"(:types {names(1001)})", 1, "", "limit of 1000 types"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_task_past_a_limit_is_refused_by_name(tmp_path, section, objects, extra, said):
    problem = f"(define (problem p) (:objects {names(objects)}) (:goal (p o0)) {extra})"
    with pytest.raises(InputError, match=said):
        planner = planner_for(tmp_path, f"(define (domain d) (:predicates (p ?x)) {section})")
        planner.plan(PlanRequest(problem=Source(problem, "p")))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").replace(" ", "\t").upper().encode(),
        lambda text: text.replace("\n", " ; 注释 (\u2028 שלום 🙂\r").encode(),
        lambda text: text.replace("\n", " ; größe\n\n").encode("latin-1"),
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(tmp_path, saved):
    text = tables.placements(5, 2)
    (tmp_path / "p.pddl").write_bytes(saved(text))
    assert lines(plan_tabletop(read_pddl(tmp_path / "p.pddl"))) == lines(plan_tabletop(Source(text, "p")))


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_names_in_another_encoding_are_an_error(tmp_path, encoding):
    (tmp_path / "p.pddl").write_text(tabletop_problem("café - item", "").text, encoding)
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        plan_tabletop(read_pddl(tmp_path / "p.pddl"))


@pytest.mark.parametrize(
    "text",
    [
        "0.000: (pick a) [1.000]\n1.001: (put-in a b)  [D:1; C:2]",
        "1. (pick a)\r\n\r\n2) (PUT-IN a b) ; cost = 2 (unit cost)",
        "step    0: PICK A\n        1: PUT-IN A B",
        "pick a (1)\nput-in a b (1)",
        "\ufeff1 (pick a) (3)\r2:(put-in a b)[3]",
        "(pick a) (put-in a\n b)",
    ],
)
def test_step_numbers_and_costs_are_ignored(text):
    assert read_plan(Source(text, "plan")) == [Step("pick", ("a",)), Step("put-in", ("a", "b"))]


def test_a_cancel_at_any_checkpoint_is_raised_and_leaves_the_planner_usable():
    planner = build_planner(NO_MODELS)
    request = PlanRequest(problem=Source(tables.towers(4), "p"), rules=Source("(sometime (hand-empty))", "r"))
    checks = []
    with interrupted_by(lambda: checks.append(None)):
        expected = lines(planner.plan(request))
    for allowed in range(0, len(checks), len(checks) // 20):

        def check(remaining=iter(range(allowed))):  # noqa: B008
            if next(remaining, None) is None:
                raise CanceledError

        with interrupted_by(check), pytest.raises(CanceledError):
            planner.plan(request)
    assert lines(planner.plan(request)) == expected


def test_running_out_of_time_is_a_timeout():
    result = plan_tabletop(Source(tables.towers(20), "p"), Decoding(timeout=1e-9))
    assert (result.status, result.steps) == ("timeout", ())
