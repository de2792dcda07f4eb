"""What no scene could make readable is refused before anything looks or moves."""

import pytest

from clamp_core.config import Models
from clamp_core.errors import RefusalError
from clamp_planner.build import build_planner
from tests.support import NO_MODELS


@pytest.mark.parametrize(
    ("instruction", "named"),
    [
        ("what do you see?", "question"),
        ("tell me a joke", "tell"),
        ("wash the apple", "wash"),
        ("pour the juice into the bowl", "pour"),
        ("put the apple next to the bowl", "next to"),
        ("put the apple in the bowl or the mug", "'or'"),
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


def test_parse_loads_no_model(tmp_path):
    planner = build_planner(Models(planner="none", reader=str(tmp_path / "absent")))
    with pytest.raises(RefusalError, match="lock"):
        planner.parse("lock the drawer")
