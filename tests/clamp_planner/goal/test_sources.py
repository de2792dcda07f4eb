"""A request for a motion is never met by the place where the thing is already."""

import pytest

from tests.support import plan_tabletop, tabletop_problem

PROBLEM = tabletop_problem(
    "pen key coin - item red_jar blue_jar tin - container red_mat blue_mat - surface",
    "(in pen blue_jar) (on coin blue_mat) (on tin blue_mat) (closed tin) (on-table key) "
    "(on-table red_jar) (on-table blue_jar)",
)


def plan(instruction):
    return plan_tabletop(PROBLEM, instruction=instruction)


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("take the pen out of the blue jar and put it in a jar", "(in pen red_jar)"),
        ("take the pen out of the blue jar and put it in another jar", "(in pen red_jar)"),
        ("move the pen to another jar", "(in pen red_jar)"),
        ("move the pen from the blue jar to a jar", "(in pen red_jar)"),
        ("move the pen from the blue jar to the other jar", "(in pen red_jar)"),
        ("move the pen that is in the blue jar into any jar", "(in pen red_jar)"),
        ("pick up the pen from the blue jar and put it in a jar", "(in pen red_jar)"),
        ("remove the pen, then leave it in a jar", "(in pen red_jar)"),
        ("take the pen out and put it in a container", "(or (in pen red_jar) (in pen tin))"),
        ("take the coin off the blue mat and put it on a mat", "(on coin red_mat)"),
    ],
)
def test_an_indefinite_place_is_not_the_one_that_is_left(instruction, goal):
    result = plan(instruction)
    assert (result.goal, len(result.steps)) == ((goal,), 2), result.message


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        ("move the pen to a jar", "may or may not count blue_jar"),
        ("take the pen and put it in a jar", "may or may not count blue_jar"),
        ("put the key on the red mat, then move it to a mat", "may or may not count red_mat"),
        ("take the pen out of the blue jar and put it in the blue jar", "taken from"),
        ("move the pen from the blue jar to a blue jar", "taken from"),
        ("take the key off the table and put it on the table", "taken from"),
        ("put the key into a jar and move the pen from the blue jar there", "taken from"),
    ],
)
def test_a_motion_that_could_be_met_with_none_is_refused(instruction, reason):
    result = plan(instruction)
    assert result.status == "refused"
    assert reason in result.message


@pytest.mark.parametrize(
    ("instruction", "steps"),
    [
        ("make sure the pen is in a jar", 0),
        ("put the pen in the blue jar", 0),
        ("put the pen and the key in a jar", 2),
        ("pick up the pen from the blue jar, then put it back in the blue jar", 2),
    ],
)
def test_the_present_place_counts_where_the_words_allow_it(instruction, steps):
    result = plan(instruction)
    assert (result.status, len(result.steps)) == ("ok", steps), result.message
