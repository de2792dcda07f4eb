"""Other names for things and places. The model is scripted."""

import pytest

from tests.clamp_planner.goal.test_likeness import Agrees, problem
from tests.clamp_planner.goal.test_restating import plan
from tests.support import tabletop_problem


def test_a_name_with_of_is_asked_about_as_it_was_spoken():
    model = Agrees("of pearls / necklace", "necklace is also", "of pearls | necklace", "got necklace")
    result = plan("put the string of pearls in the crate", model, problem("necklace"))
    assert result.goal == ("(in necklace crate)",), result.message


@pytest.mark.parametrize(("opinion", "status"), [("vacuum for vacuum cleaner", "ok"), ("never", "refused")])
def test_a_short_name_has_its_own_second_opinion(opinion, status):
    model = Agrees("vacuum / vacuum cleaner", "also called", "vacuum | vacuum cleaner", opinion)
    assert plan("put the vacuum in the crate", model, problem("vacuum_cleaner")).status == status


def test_a_colour_is_not_passed_over_beside_an_unsaid_word():
    result = plan("put the white chocolate in the crate", Agrees("milk chocolate"), problem("milk_chocolate"))
    assert result.question.options[0] == "milk_chocolate"


PIANO = tabletop_problem("pen key - item crate - container piano - surface", "(on pen piano) (on-table key)")


@pytest.mark.parametrize(("opinion", "status"), [("piano pedal | piano |", "ok"), ("never", "refused")])
def test_what_is_on_a_part_is_on_the_whole(opinion, status):
    result = plan("move the pen from the piano pedal to the crate", Agrees(opinion), PIANO)
    assert result.status == status, result.message


def test_a_part_that_is_a_place_of_its_own_is_not_the_whole():
    result = plan("move the pen from the piano shelf to the crate", Agrees("piano shelf | piano |"), PIANO)
    assert result.status == "refused"


def test_nothing_is_sent_to_a_part_for_the_whole():
    scene = problem("pen", "oven_drawer - container")
    result = plan("put the pen in the oven", Agrees("oven drawer | oven |"), scene)
    assert result.question.options[0] == "oven_drawer"


FAIR = ("a hall stand and a coat rack", 'calls a coat rack "the hall stand"', "same thing as a coat rack")


@pytest.mark.parametrize(
    ("opinions", "status"),
    [
        (("hall stand / coat rack", *FAIR), "ok"),
        (("hall stand / coat rack", FAIR[0]), "refused"),
        (FAIR, "refused"),
    ],
)
def test_an_everyday_name_needs_a_first_opinion_and_most_of_the_rest(opinions, status):
    assert plan("put the hall stand in the crate", Agrees(*opinions), problem("coat_rack")).status == status


def test_a_name_with_no_singular_is_asked_about_in_the_plural():
    model = Agrees("pincers / tongs", "called a pincers", "pincers | tongs", "got tongs")
    assert plan("put the pincers in the crate", model, problem("tongs")).goal == ("(in tongs crate)",)


@pytest.mark.parametrize(
    ("place", "opinion", "status"),
    [
        ("piano lid", "piano lid | piano |", "ok"),
        ("piano lid", "never", "refused"),
        ("piano rack", "piano rack | piano |", "refused"),
    ],
)
def test_what_is_put_on_a_part_is_on_the_whole(place, opinion, status):
    assert plan(f"put the key on the {place}", Agrees(opinion), PIANO).status == status


def test_what_is_put_on_the_whole_does_not_go_on_a_part():
    scene = problem("key", "car_seat - surface")
    assert plan("put the key on the car", Agrees("car seat | car |"), scene).status == "refused"


@pytest.mark.parametrize(
    ("opinions", "status"),
    [(("green pot:", "flower pot:"), "ok"), (("green pot:",), "refused"), (("flower pot:",), "refused")],
)
def test_a_colour_is_passed_over_if_it_makes_no_kind_and_the_thing_may_have_it(opinions, status):
    model = Agrees("for flower pot", "got flower pot", *opinions)
    assert plan("put the green pot in the crate", model, problem("flower_pot")).status == status


def test_a_colour_is_not_passed_over_where_it_may_choose():
    scene = problem("key", "hall_table desk - surface")
    opinions = ("black table:", "furniture | hall table")
    assert plan("put the key on the black table", Agrees(*opinions), scene).status == "ok"
    rival = Agrees(*opinions, "table / desk", "table | desk")
    assert plan("put the key on the black table", rival, scene).status == "refused"


@pytest.mark.parametrize(("opinions", "status"), [(("a serving spoon",), "ok"), (("spoon",), "refused")])
def test_a_size_may_name_one_kind(opinions, status):
    model = Agrees("for serving", "got serving", *opinions)
    result = plan("put the big spoon in the crate", model, problem("egg_spoon serving_spoon"))
    assert result.status == status
    assert result.goal in ((), ("(in serving_spoon crate)",))


@pytest.mark.parametrize(
    ("instruction", "opinions", "status"),
    [
        ("move the pen from the desk to the crate", ("furniture |",), "ok"),
        ("move the pen from the desk to the crate", ("furniture | piano",), "refused"),
        ("move the key from the desk to the crate", ("furniture |",), "refused"),
        ("move the pen that is on the desk to the crate", ("furniture |",), "refused"),
    ],
)
def test_furniture_that_is_not_here_may_be_where_the_only_such_thing_is(instruction, opinions, status):
    assert plan(instruction, Agrees(*opinions), PIANO).status == status


def test_a_misnamed_source_does_not_choose_between_things():
    scene = tabletop_problem(
        "pen_1 pen_2 - item crate - container piano - surface", "(on pen_1 piano) (on-table pen_2)"
    )
    assert plan("move the pen from the desk to the crate", Agrees("furniture |"), scene).status == "refused"


@pytest.mark.parametrize(
    ("name", "opinions", "status"),
    [
        ("deck_chair", ("furniture | chair", "canvas chair:"), "ok"),
        ("deck_chair", ("furniture | chair",), "refused"),
        ("deck_chair", ("canvas chair:",), "refused"),
        ("oak_chair", ("furniture | chair", "canvas chair:", "oak chair:"), "refused"),
    ],
)
def test_the_material_of_furniture_is_passed_over_unless_its_name_has_another(name, opinions, status):
    scene = problem("key", f"{name} - surface")
    assert plan("put the key on the canvas chair", Agrees(*opinions), scene).status == status


@pytest.mark.parametrize(("phrase", "status"), [("the settee", "ok"), ("all the settees", "refused")])
def test_what_the_model_takes_for_a_category_may_be_a_name(phrase, status):
    model = Agrees("settee:", "settees:", "settee / sofa", "called a settee", "got sofa")
    assert plan(f"put {phrase} in the crate", model, problem("sofa")).status == status


@pytest.mark.parametrize(
    ("second", "status"), [("(on pen_2 piano_lid)", "ok"), ("(on-table pen_2)", "refused")]
)
def test_a_loose_source_will_do_if_all_the_things_are_there(second, status):
    scene = tabletop_problem(
        "pen_1 pen_2 - item crate - container piano_lid - surface", f"(on pen_1 piano_lid) {second}"
    )
    result = plan("move the pens from the piano to the crate", Agrees("piano lid | piano |"), scene)
    assert result.status == status, result.message


@pytest.mark.parametrize(("said", "status"), [("pot", "refused"), ("skillet", "ok")])
def test_a_short_word_of_like_spelling_is_asked_about_whatever_the_model_says(said, status):
    assert plan(f"put the {said} in the crate", Agrees("pan"), problem("pan")).status == status
