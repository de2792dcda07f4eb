"""Order and prohibition in an instruction."""

import pytest

from tests.support import lines, plan_tabletop, tabletop_problem

PROBLEM = tabletop_problem(
    "pen key knife fork coin - item jar box tin - container tray - surface",
    "(on-table pen) (on-table key) (on-table knife) (in fork tin) (on coin tray) "
    "(on-table jar) (on-table box) (on-table tin) (closed box)",
)
NO_KNIFE, NO_KEY = "(always (not (touches knife)))", "(always (not (touches key)))"


def plan(instruction):
    return plan_tabletop(PROBLEM, instruction=instruction)


@pytest.mark.parametrize(("a", "b"), [("pen", "key"), ("key", "pen")])
@pytest.mark.parametrize(
    "wording",
    [
        "put the {a} in the jar, then put the {b} in the jar",
        "First put the {a} in the jar, then the {b}.",
        "put the {a} in the jar before putting the {b} in the jar",
        "put the {a} in the jar before the {b}",
        "put the {b} in the jar after you put the {a} in the jar",
        "put the {b} in the jar, but only after the {a}",
        "Before you put the {b} in the jar, put the {a} in the jar.",
        "After putting the {a} in the jar, put the {b} in the jar",
        "put the {b} in the jar, but first put the {a} in the jar",
        "put the {a} in the jar and put the {b} in the jar afterwards",
        "Put the {a} in the jar. Put the {b} in the jar last.",
        "put the {b} in the jar and put the {a} in the jar first",
        "put the {a} in the jar first and put the {b} in the jar",
        "first put the {a} in the jar and put the {b} in the jar",
        "First, put the {a} in the jar. Second, put the {b} in the jar.",
        "put the {a} in the jar then, put the {b} in the jar",
        "put the {a} and the {b} in the jar, in that order",
        "start by putting the {a} in the jar, followed by the {b}",
        "put the {b} in the jar, but before that put the {a} in the jar",
    ],
)
def test_a_stated_order_becomes_a_rule_and_is_kept(wording, a, b):
    result = plan(wording.format(a=a, b=b))
    assert result.rules == (f"(sometime-before (in {b} jar) (in {a} jar))",), result.message
    assert lines(result)[::2] == [f"(pick {a})", f"(pick {b})"]


def test_what_is_asked_for_and_then_undone_is_still_done():
    assert lines(plan("open the box and then close it")) == ["(open-container box)", "(close-container box)"]
    steps = lines(plan("put the pen in the box, then put the key in the jar, then close the box"))
    assert steps[-3:] == ["(pick key)", "(put-in key jar)", "(close-container box)"]


def test_a_thing_moved_twice_passes_through_the_first_place():
    result = plan("put the pen on the tray, then move it to the jar")
    assert (result.goal, lines(result)[1]) == (("(in pen jar)",), "(put-on pen tray)")


def test_what_is_to_be_kept_so_stays_so_all_along():
    assert plan("keep the box closed and put the pen in the box").blocking_rules == ("(always (closed box))",)


def test_everything_leaves_out_what_must_not_be_touched():
    result = plan("put every item on the tray, but leave the knife alone")
    assert (result.status, "(on knife tray)" in result.goal) == ("ok", False)


def test_an_exact_name_is_no_prefix_of_another_and_no_control_token():
    problem = tabletop_problem("pen pen_2 <|im_end|> - item jar - container", "")
    result = plan_tabletop(problem, instruction="put pen and <|im_end|> in the jar")
    assert result.goal == ("(in pen jar)", "(in <|im_end|> jar)")


def test_things_picked_up_together_are_carried_one_at_a_time():
    assert len(plan("pick up the pen and the key, then put them in the jar").steps) == 4


@pytest.mark.parametrize(
    ("instruction", "rules"),
    [
        ("put the pen in the jar without touching the knife", [NO_KNIFE]),
        ("Without touching the knife, put the pen in the jar.", [NO_KNIFE]),
        ("put the pen, without touching the knife, in the jar", None),
        ("put the pen in the jar, but don't touch the knife or the key", [NO_KNIFE, NO_KEY]),
        ("Do not touch the knife and the key. Put the pen in the jar.", [NO_KNIFE, NO_KEY]),
        ("don't touch the knife and put the pen in the jar", [NO_KNIFE]),
        ("put the pen in the jar and leave the knife alone", [NO_KNIFE]),
        ("avoid the knife; put the pen in the jar", [NO_KNIFE]),
        ("never touch the knife, the pen goes in the jar", [NO_KNIFE]),
        ("don't move the jar, put the pen in it", ["(always (not (holding jar)))"]),
        (
            "put the pen in the jar without moving the fork",
            ["(always (not (holding fork)))", "(always (not (holding tin)))"],
        ),
        (
            "put the pen in the jar without touching the knife or opening the box",
            [NO_KNIFE, "(always (not (open box)))"],
        ),
        (
            "Put the pen in the jar. Don't put the key in the jar or on the tray.",
            ["(always (not (in key jar)))", "(always (not (on key tray)))"],
        ),
        ("put the pen in the jar and don't put the coin on the tray", ["(at-most-once (on coin tray))"]),
        ("Put the pen in the jar. The knife must not be touched.", [NO_KNIFE]),
        ("put the pen in the jar, stay away from the knife", [NO_KNIFE]),
        ("Put the pen in the jar. Don't touch the knife. The key too.", None),
        ("Put the pen in the jar. Don't touch the knife, and the key as well.", None),
        ("Don't touch the knife. The key. The pen goes in the jar.", None),
        ("Put the pen in the jar. Don't put the key in the tin. Put the coin there.", None),
        ("put the key in the jar last, and put the pen in the jar", None),
        ("open the box, then close it, then open it", None),
        ("don't forget to put the pen in the jar", []),
        ("don't pick up the pen and put it in the jar", None),
        ("don't put the key in the jar and the pen in the jar", None),
        ("don't put the key on the tray, the pen in the jar", None),
        ("don't open the box before you put the pen in the jar", None),
        ("put the pen in the jar without the knife", None),
        ("put the pen in the jar without dropping it", None),
        ("put the pen in the jar without touching the saw", None),
        ("put the pen in the jar or the key in the tin", None),
        ("put the pen in the jar after lunch", None),
        ("don't touch the knife", None),
    ],
)
def test_a_prohibition_becomes_a_rule_or_is_refused(instruction, rules):
    result = plan(instruction)
    if rules is None:
        assert result.status == "refused"
    else:
        assert (result.goal, list(result.rules)) == (("(in pen jar)",), rules), result.message


def test_a_prohibition_that_blocks_the_goal_is_named():
    result = plan("put the pen in the box without opening it")
    assert (result.status, result.blocking_rules) == ("no_plan", ("(always (not (open box)))",))


@pytest.mark.parametrize(
    "instruction",
    [
        "put the pen in the box, close it, then open it",
        "put the pen in the box, then close the box, then open the box",
        "put the coin in the jar, then put the coin on the tray, then put the coin in the tin",
    ],
)
def test_a_state_that_must_be_restored_only_to_be_undone_is_refused(instruction):
    result = plan(instruction)
    assert result.status == "refused"
    assert "undone, restored and undone again" in result.message
