"""A request is read with all of its words, or refused by a message that names them."""

import re

import pytest

from clamp_core.errors import RefusalError
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from tests.support import NO_MODELS, entity, plan_tabletop, scene_of, tabletop_problem

LOOSE = "pen key eraser milk_carton red_bead blue_bead"
PROBLEM = tabletop_problem(
    f"{LOOSE} green_bead fork coin - item jar cup tin box trash_can - container tray - surface",
    " ".join(f"(on-table {name})" for name in f"{LOOSE} jar cup tin box".split())
    + " (in fork tin) (on coin tray) (on green_bead tray) (closed box) (fixed trash_can)",
)


def plan(instruction):
    return plan_tabletop(PROBLEM, instruction=instruction)


@pytest.mark.parametrize(
    ("instruction", "named"),
    [
        # Manner and time
        ("slowly put the pen in the jar", "'slowly'"),
        ("put the pen in the jar gently", "'gently'"),
        ("Carefully, put the pen in the jar", "'carefully'"),
        ("put the pen upright in the jar", "'upright'"),
        ("put the pen in the jar tomorrow", "'tomorrow'"),
        ("put the pen in the jar next week", "'week'"),
        ("put the pen in the jar afterwards", "'afterwards'"),
        ("put the pen in the jar after lunch", "'lunch'"),
        ("put the pen in the box before it closes", "'it closes'"),
        ("put the pen in the jar again and again", "'and again'"),
        # Amounts and exclusions
        ("put the pen only in the tin", "'only'"),
        ("put a couple of beads in the jar", "'a couple of'"),
        ("put any beads in the jar", "'any beads'"),
        ("put anything that is on the tray in the jar", "'anything'"),
        ("put a piece of the eraser in the jar", "piece of 'eraser'"),
        ("put everything I need in the jar", "'i need'"),
        ("put the beads you like in the jar", "'beads you like'"),
        ("put all the beads in the jar, not from the tray", "'not from the tray'"),
        ("put all the beads except the green ones that are on the tray in the jar", "'except'"),
        # Verbs that do not mean put
        ("pour the tin into the trash can", "pour"),
        ("stand the milk on the tray", "stand"),
        ("hold the pen to the tray", "hold"),
        ("fix the trash can", "fix"),
        # A place that is no destination
        ("tidy up the pen on the tray", "where things are now"),
        ("the fork in the tin has to go", "'go'"),
        ("move the fork into the tin onto the tray", "more than one place"),
        ("put the pen below the key", "below"),
        # Negations, corrections, reports and questions
        ("put the pen in the jar and don't leave the coin on the tray", "'not leave the coin on the tray'"),
        ("put the pen, the key in the jar", "'the key' adds to 'the pen' or corrects it"),
        ("put the pen. The key in the jar", "'put the pen'"),
        ("put the pen... the key in the jar", "'...'"),
        ("put the pen in the jar, sorry, the key in the jar", "'sorry'"),
        ("put the pen in the jar, in the cup", "'put in the cup'"),
        ("put the pen in the jar and", "'and'"),
        ("dropped the pen in the jar", "'dropped'"),
        ("she said put the pen in the jar", "'she said put'"),
        ("can you see that the pen is in the jar?", "see"),
        ("Please open the box. Pen in the jar?", "question"),
        ("put these in the jar", "'these'"),
    ],
)
def test_what_needs_no_scene_is_refused_when_parsed(instruction, named):
    with pytest.raises(RefusalError, match=re.escape(named)):
        build_planner(NO_MODELS).parse(instruction)


@pytest.mark.parametrize(
    ("instruction", "said"),
    [
        ("bring the pen to the key", "may mean beside it"),
        ("move the pen over to the eraser", "may mean beside it"),
        ("bring the pen on the tray", "'the pen' is not on the tray"),
        ("move the fork in the tin", "where things are now"),
        ("put everything in the tin on the table", "where things are now"),
        ("put the pen in the tin instead of the fork", "'the fork', which is there now"),
        ("the pen goes on the tray, not the coin", "'the coin', which is there now"),
        ("put a bead on the tray", "there already: green_bead"),
        ("throw away the pen on the tray", "'the pen' is not on the tray"),
        ("put the pen on the tray away", "'the pen' is not on the tray"),
        ("make sure only the box is open", "asks to take away"),
        ("put three beads on the tray", "there already: green_bead"),
        ("put the beads, the red one and the blue one, in the jar", "twice over"),
        ("put all the beads except the red bead and the pen in the jar", "'the pen' is left out or added"),
        ("put the milk in the cup", "inside milk_carton"),
        ("take the milk and put it in the cup", "inside milk_carton"),
        ("put the trash in the jar", "whether 'the trash' covers"),
        ("put the pen in the jar, then the cup", "a second place"),
        ("stack the beads in the jar", "tower"),
    ],
)
def test_a_second_reading_in_this_scene_is_refused(instruction, said):
    result = plan(instruction)
    assert result.status == "refused"
    assert said in result.message


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("just put the pen in the jar", "(in pen jar)"),
        ("ok, would you mind putting the pen in the jar now, please?", "(in pen jar)"),
        ("bring the pen to the tray", "(on pen tray)"),
        ("bring the pen to the jar", "(in pen jar)"),
        ("throw the pen away in the trash", "(in pen trash_can)"),
        ("put the fork in the tin", "(in fork tin)"),
        ("put the pen in the jar instead of the fork", "(in pen jar)"),
        ("put the pen in the jar instead of on the tray", "(in pen jar)"),
        ("put the pen, key, coin in the jar", "(in pen jar) (in key jar) (in coin jar)"),
        ("put the milk carton in the cup", "(in milk_carton cup)"),
        (
            "make sure three beads are on the tray",
            "(on red_bead tray) (on blue_bead tray) (on green_bead tray)",
        ),
        ("fill the jar with all the beads except the red one", "(in blue_bead jar) (in green_bead jar)"),
    ],
)
def test_the_plain_neighbours_of_those_are_read(instruction, goal):
    result = plan(instruction)
    assert (result.status, " ".join(result.goal)) == ("ok", goal), result.message


def test_filling_keeps_its_order():
    rules = plan("fill the jar with the pen, then the key").rules
    assert rules == ("(sometime-before (in key jar) (in pen jar))",)


@pytest.mark.parametrize("word", ["zorp", "slowly", "tomorrow", "if", "i need", "pour"])
@pytest.mark.parametrize(
    "instruction",
    [
        "put the pen and the key in the jar , then close the box",
        "move all the beads except the red one into the jar without touching the key",
        "make sure the box is open",
    ],
)
def test_a_word_with_no_reading_is_refused_wherever_it_is_put(instruction, word):
    assert plan(instruction).status == "ok"
    words = instruction.split()
    for at in range(1, len(words) + 1):
        changed = " ".join([*words[:at], word, *words[at:]])
        leads_in = word == "i need" and words[at - 1] in (",", "then", "and", "sure")
        assert leads_in or plan(changed).status == "refused", changed


def plan_in(scene, instruction):
    return build_planner(NO_MODELS).plan(PlanRequest(instruction, scene=scene))


def test_a_detector_cannot_excuse_a_word_after_a_name():
    bowl = entity("blue_bowl", x=0.5, kind="container", phrases=("bowl somehow",))
    result = plan_in(scene_of(entity("red_apple"), bowl), "put the apple in the bowl somehow")
    assert result.status == "refused"
    assert "Leave out 'somehow'" in result.message


def test_a_side_of_the_one_tray_is_no_place():
    scene = scene_of(entity("red_apple"), entity("white_tray", x=0.5, kind="surface"))
    assert "'on the left' picks out no one" in plan_in(scene, "put the apple on the tray on the left").message
