"""What people mean, where the parser needs no model for it."""

import pytest

from clamp_core.plan import PlanRequest, Turn
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, entity, scene_of, tabletop_problem

OBJECTS = "pen key coin red_bead blue_bead green_bead - item jar tin box bin - container tray mat - surface"
FACTS = (
    "(on-table pen) (on-table red_bead) (on-table blue_bead) (on-table jar) (on-table tin) (on-table box) "
    "(in key tin) (in green_bead tin) (on coin tray) (open box) (fixed bin)"
)


def plan(instruction, facts=FACTS, **request):
    problem = tabletop_problem(OBJECTS, facts)
    return build_planner(NO_MODELS).plan(PlanRequest(instruction, problem=problem, **request))


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("take the key out of the tin", "(on-table key)"),
        ("take the pen", "(holding pen)"),
        ("empty the tin", "(on-table key) (on-table green_bead)"),
        ("empty the tin into the jar", "(in key jar) (in green_bead jar)"),
        ("dump the tin in the bin", "(in key bin) (in green_bead bin)"),
        ("dump the pen in the bin", "(in pen bin)"),
        ("throw the pen away", "(in pen bin)"),
        ("swap the key and the coin", "(on key tray) (in coin tin)"),
        ("swap the pen with the coin", "(on pen tray) (on-table coin)"),
        ("leave only the key in the tin", "(in key tin) (on-table green_bead)"),
        ("put only the pen in the tin", "(in pen tin)"),
        ("put one more bead in the tin", "(or (in red_bead tin) (in blue_bead tin))"),
        ("I need two more beads in the tin", "(in red_bead tin) (in blue_bead tin)"),
        ("put the pen or the coin in the jar", "(or (in pen jar) (in coin jar))"),
        ("put the pen in the jar or on the mat", "(or (in pen jar) (on pen mat))"),
        ("put a pen or a quill in the jar", "(in pen jar)"),
        ("if the jar is empty, put the pen in it", "(in pen jar)"),
        ("if the tin is empty, put the pen in it, otherwise put the pen on the mat", "(on pen mat)"),
        ("if there is a bead in the tin, put it on the mat", "(on green_bead mat)"),
        ("if the box isn't closed, close it", "(closed box)"),
        ("put the pen in the container with the key in it", "(in pen tin)"),
        ("put a jar with a pen in it on the tray", "(in pen jar) (on jar tray)"),
        ("put a tin with a key in it on the tray", "(on tin tray)"),
        ("put the coin on the tray in the jar", "(in coin jar)"),
        ("put the pen in the jar and put them on the mat", "(in pen jar) (on jar mat)"),
        ("if the tin is empty, put the pen in it, otherwise put it on the mat", "(on pen mat)"),
        ("if there are beads in the tin, put the pen on the mat", "(on pen mat)"),
        ("if the coin is on the tray, put the pen on it", "(on pen tray)"),
        ("if the box is open, put the pen in it. Don't touch the key", "(in pen box)"),
        ("dump the beads in the bin", "(in red_bead bin) (in blue_bead bin) (in green_bead bin)"),
        ("put the pen in the tray", "(on pen tray)"),
        ("put the loose beads in the open container", "(in red_bead box) (in blue_bead box)"),
    ],
)
def test_the_goal_is_what_was_meant(instruction, goal):
    result = plan(instruction)
    assert (result.status, " ".join(result.goal), result.is_open) == ("ok", goal, False), result.message


@pytest.mark.parametrize(
    ("instruction", "said"),
    [
        ("if the tin is empty, put the pen in it", "nothing to do"),
        ("empty the jar", "There is nothing in or on the jar"),
        ("swap the pen and the red bead", "same place"),
        ("put the pen in the jar or the key on the mat", "'or'"),
        ("put the pen on the mat next to the coin", "'next to the coin'"),
        ("put the pen with the coin in the jar", "say 'and'"),
        ("put the pen on the mat in the jar", "in the jar"),
        ("dump the jar in the bin", "There is nothing in or on the jar"),
        ("dump the bead in the tin in the jar", "more than one place"),
        ("tidy the tray except the coin", "leaves out"),
        ("if the key and the pen are not in the tin, close the box", "one condition"),
        ("if the beads are not in the tin, close the box", "one condition"),
        ("if a container is empty, put the pen in it", "one condition"),
        ("if there is anything in the tin, put it on the mat", "what 'it' refers to"),
        ("close the box. If the box is closed, put the pen on the mat", "A condition comes first"),
        ("put the pen in the tin, then empty the tin into the box", "one step at a time"),
        ("put the pen in the jar, then swap the pen and the coin", "one step at a time"),
        ("empty the tin into the jar, then put it in the bin", "what 'it' refers to"),
        ("put the key in the tin on the table", "more than one place"),
        ("put one more bead in a container", "what to add to"),
        ("put the pen or the key from the tin in the jar", "Name one"),
        ("put the pen in the jar or something", "'or something'"),
        ("put a tin with two beads in it on the mat", "there already"),
        ("undo the last step", "plain commands"),
        ("put it back", "what 'it' refers to"),
        ("undo that", "nothing that I could undo"),
        ("now the pen", "what to do with pen"),
    ],
)
def test_what_has_no_one_meaning_is_refused(instruction, said):
    result = plan(instruction)
    assert (result.status, result.steps) == ("refused", ())
    assert said in result.message


def test_a_question_offers_the_options_and_a_reply_in_other_words_settles_it():
    asked = plan("put the bead in the jar")
    assert asked.status == "refused"
    assert asked.question.options == ("red_bead", "blue_bead", "green_bead", "none of these")
    result = plan("put the bead in the jar", replies=("The blue one, please.",))
    assert (result.goal, result.question) == (("(in blue_bead jar)",), None)
    assert result.understood == "Make sure that the blue bead is in the jar."


@pytest.mark.parametrize("reply", ["yes", "the bead", "the purple one", "not the red one", "red or blue", ""])
def test_a_reply_that_picks_no_one_option_gets_the_question_again(reply):
    assert (
        plan("put the bead in the jar", replies=(reply,)).question == plan("put the bead in the jar").question
    )


def test_a_no_ends_the_request():
    assert plan("put a bead in the tin", replies=("yes",)).goal == (
        "(or (in red_bead tin) (in blue_bead tin))",
    )
    result = plan("put a bead in the tin", replies=("no",))
    assert (result.status, result.question) == ("refused", None)


def test_twins_are_offered_by_where_they_are():
    cubes = entity("red_cube_1", y=0.2), entity("red_cube_2", y=-0.2, x=0.6)
    scene = scene_of(*cubes, entity("blue_bowl", x=0.5, kind="container"))
    request = PlanRequest("put the cube in the bowl", scene=scene, replies=("the leftmost one",))
    assert build_planner(NO_MODELS).plan(request).goal == ("(in red_cube_1 blue_bowl)",)


@pytest.mark.parametrize(
    "instruction", ["put the pen away", "tidy up", "put the jar with the pen in it on the mat"]
)
def test_an_open_request_is_narrowed_to_the_plan_and_confirmed(instruction):
    offered = plan(instruction)
    assert (offered.status, offered.is_open) == ("ok", True)
    assert not any("(or " in part for part in offered.goal)
    asked = plan(instruction, confirm_open=True)
    assert (asked.status, asked.steps, asked.goal) == ("refused", (), offered.goal)
    assert offered.understood in asked.question.text
    assert plan(instruction, confirm_open=True, replies=("yes",)).steps == offered.steps


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("now the pen", "(in pen jar)"),
        ("the red bead too", "(in red_bead jar)"),
        ("put it back", "(on coin tray)"),
        ("undo that", "(on coin tray)"),
        ("put it on the mat", "(on coin mat)"),
        ("put the pen in it", "(in pen jar)"),
    ],
)
def test_a_follow_up_goes_by_the_last_task(instruction, goal):
    first = plan("put the coin in the jar")
    facts = FACTS.replace("(on coin tray)", "(in coin jar)")
    result = plan(
        instruction, facts, conversation=(Turn("put the coin in the jar", first.goal, first.steps),)
    )
    assert " ".join(result.goal) == goal, result.message


def test_a_formal_goal_and_its_rules_are_put_in_words_too():
    assert plan("", goal="(and (on pen mat) (not (open box)))").understood == (
        "Make sure that the pen is on the mat, and the box is not open."
    )
    assert plan("put the pen in the jar without touching the key").understood.startswith(
        "Make sure that the pen is in the jar. At all times, the key is not touched."
    )


def test_tidying_spares_what_must_not_be_touched_and_uses_no_bin_on_a_guess():
    result = plan("tidy up but don't touch the pen")
    assert result.status == "ok", result.message
    assert not {"pen", "bin"} & {name for step in result.steps for name in step.arguments}


def test_a_follow_up_does_not_copy_where_an_errand_happened_to_end():
    emptied = plan("empty the tin into the bin")
    facts = FACTS.replace("key tin", "key bin").replace("bead tin", "bead bin")
    turn = Turn("empty the tin into the bin", emptied.goal, emptied.steps)
    assert plan("now the box", facts, conversation=(turn,)).status == "refused"
    assert plan("now the pen", conversation=(Turn("put the key away", ("(in key tin)",), ()),)).is_open


def test_a_command_that_a_condition_skips_is_told_of():
    result = plan("if the tin is empty, put the pen in it. Put the coin on the mat")
    assert result.understood == "It is not so that the tin is empty. Make sure that the coin is on the mat."


def test_a_name_may_start_with_a_verb():
    problem = tabletop_problem("empty_can - item bin - container", "(on-table empty_can)")
    result = build_planner(NO_MODELS).plan(PlanRequest("empty can into the bin", problem=problem))
    assert result.goal == ("(in empty_can bin)",)
