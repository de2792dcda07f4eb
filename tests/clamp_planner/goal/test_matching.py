"""A word for many things must not cover only those that have it in their names."""

import pytest

from clamp_core.config import Models
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, tabletop_problem


def plan(planner, items, phrase):
    on_table = " ".join(f"(on-table {name})" for name in [*items.split(), "crate"])
    problem = tabletop_problem(f"{items} - item crate - container", on_table)
    return planner.plan(PlanRequest(f"put {phrase} in the crate", problem=problem))


@pytest.mark.parametrize(
    ("items", "phrase"),
    [
        ("passion_fruit apple", "all the fruit"),
        ("passion_fruit apple key", "everything except the fruit"),
        ("dog_toy cat_toy toy_car", "the toys"),
        ("sea_shell conch", "all the shells"),
        ("red_ball blue_ball football", "the balls"),
        ("apple_juice_bottle", "the apple"),
    ],
)
def test_names_alone_do_not_settle_a_category(items, phrase):
    assert plan(build_planner(NO_MODELS), items, phrase).status == "refused"


def test_names_settle_a_plain_plural():
    result = plan(build_planner(NO_MODELS), "soda_can beer_can key", "all the cans")
    assert result.goal == ("(in soda_can crate)", "(in beer_can crate)")


@pytest.fixture(scope="module")
def reader():
    return build_planner(Models(planner="none"))


@pytest.mark.models
def test_the_model_finds_the_rest_of_a_category(reader):
    result = plan(reader, "passion_fruit apple sponge", "all the fruit")
    assert result.goal == ("(in passion_fruit crate)", "(in apple crate)")


@pytest.mark.models
@pytest.mark.parametrize(
    ("items", "phrase"),
    [
        ("orange sponge", "the tangerine"),
        ("apple banana", "the fresh fruit"),
    ],
)
def test_the_model_is_not_believed_about_a_near_thing_or_an_adjective(reader, items, phrase):
    assert plan(reader, items, phrase).status == "refused"


@pytest.mark.models
@pytest.mark.parametrize(
    ("items", "phrase"),
    [
        ("peanut_butter sponge", "the butter"),
        ("ice_cream sponge", "the cream"),
        ("ice_pack sponge", "the ice"),
        ("mug sponge", "the jug"),
        ("bolt_1 bolt_2 apple", "the tools"),
    ],
)
def test_an_absent_thing_is_not_replaced_by_one_that_resembles_it(reader, items, phrase):
    result = plan(reader, items, phrase)
    assert (result.status, items.split()[0] in result.question.options[0]) == ("refused", True)


@pytest.mark.models
@pytest.mark.parametrize(("name", "phrase"), [("tennis_ball", "the ball"), ("milk_carton", "the milk")])
def test_a_short_name_is_still_understood(reader, name, phrase):
    assert plan(reader, f"{name} sponge", phrase).goal == (f"(in {name} crate)",)
