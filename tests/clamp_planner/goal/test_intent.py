"""What no scene could make readable is refused before anything looks or moves."""

import pytest

from clamp_core.config import Models
from clamp_core.errors import RefusalError
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, tabletop_problem


@pytest.mark.parametrize(
    ("instruction", "named"),
    [
        ("what do you see?", "question"),
        ("tell me a joke", "tell"),
        ("wash the apple", "wash"),
        ("pour the juice into the bowl", "pour"),
        ("put the apple above the bowl", "above"),
        ("put the apple in the bowl or the pear in the mug", "'or'"),
        ("put the apple", "put the apple"),
    ],
)
def test_parse_refuses_and_names_the_words(instruction, named):
    with pytest.raises(RefusalError, match=named):
        build_planner(NO_MODELS).parse(instruction)


def test_parse_gives_the_phrases_and_the_labels():
    planner = build_planner(NO_MODELS)
    assert planner.parse("put the apples in the red bowl")[:2] == ("apple", "red bowl")
    assert "bowl" in planner.parse(" ")


def test_a_plain_command_loads_no_model(tmp_path):
    planner = build_planner(Models(planner="none", reader=str(tmp_path / "absent")))
    instruction = "put the pens and the key in the red jar, then close it"
    assert planner.parse(instruction)[:3] == ("pen", "key", "red jar")
    things = ["pen_1", "pen_2", "key", "coin"]
    facts = " ".join(f"(on-table {name})" for name in things)
    problem = tabletop_problem(f"{' '.join(things)} - item red_jar - container", f"{facts} (open red_jar)")
    assert planner.plan(PlanRequest(instruction, problem=problem)).status == "ok"
