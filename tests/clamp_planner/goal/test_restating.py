"""A restatement is acted on only if it says what the request did, whatever the model writes."""

import numpy as np
import pytest

from clamp_core.config import Models
from clamp_core.plan import PlanRequest
from clamp_planner.build import build_planner
from clamp_planner.goal.reader import GoalReader
from clamp_planner.limits import MAX_RESTATED_LENGTH
from clamp_planner.planner import ConstrainedPlanner
from tests.support import NO_MODELS, entity, scene_of, tabletop_problem

LOOSE = "pen key apple lemon red_bead blue_bead green_bead"
PROBLEM = tabletop_problem(
    f"{LOOSE} - item jar trash_can - container tray - surface",
    " ".join(f"(on-table {name})" for name in [*LOOSE.split(), "jar"]) + " (fixed trash_can)",
)


class Scripted:
    """Writes one line, and gives every question the same odds."""

    def __init__(self, line, share=0.01):
        self.line = line
        self.share = share
        self.lines_written = 0

    def finish_line(self, lead, line, words, source):
        self.lines_written += 1
        return self.line

    def shares(self, lead, lines, options):
        return np.tile([self.share, *[1 - self.share] * (len(options) - 1)], (len(lines), 1))


def plan(instruction, model, problem=PROBLEM, **request):
    plain = build_planner(NO_MODELS)
    reader = GoalReader(plain.domain, {}, model)
    planner = ConstrainedPlanner(plain.domain, plain.binding, reader, None, plain.decoding)
    return planner.plan(PlanRequest(instruction, problem=problem, **request))


@pytest.mark.parametrize(
    "instruction",
    [
        "right, um, the pen, that goes in the jar I think",
        "put the key in the jar, no wait, the pen",
    ],
)
def test_a_faithful_restatement_is_acted_on(instruction):
    result = plan(instruction, Scripted("put the pen in the jar"))
    assert result.status == "ok", result.message
    assert result.understood == "Make sure that the pen is in the jar."


@pytest.mark.parametrize(
    ("instruction", "restated", "said"),
    [
        ("um, put the pen and the key in the jar?", "put the pen in the jar", "'key'"),
        ("um, put the apple juice in the jar?", "put the apple in the jar", "'juice'"),
        ("slowly put the pen in the jar", "put the pen in the jar", "'slowly'"),
        ("put the pen in the jar tomorrow", "put the pen in the jar", "'tomorrow'"),
        ("put some beads in the jar", "put the beads in the jar", "'some'"),
        ("um, put two beads in the jar?", "put the beads in the jar", "how many"),
        ("um, put the beads in the jar?", "put two beads in the jar", "how many"),
        ("beads in the jar, bar the red, yeah?", "put the beads in the jar", "ruled out"),
        ("put the pen in the jar, never mind", "put the pen in the jar", "taken back"),
        ("put the pen, sorry, the key in the jar", "put the pen and the key in the jar", "taken back"),
        ("put the pen, the key in the jar", "put the pen and the key in the jar", "corrects it"),
        ("I don't want the pen in the jar", "put the pen in the jar", "ruled out"),
        ("the pen shouldn't go in the jar", "put the pen in the jar", "ruled out"),
        ("no need to put the pen in the jar", "put the pen in the jar", "ruled out"),
        ("stop putting the pen in the jar", "put the pen in the jar", "ruled out"),
        ("um, put the pen next to the jar?", "put the pen in the jar", "'next to'"),
        ("put the pen in the jar when I tell you", "put the pen in the jar", "'when'"),
        ("put the pen in the jar in an hour", "put the pen in the jar", "'hour'"),
        ("um, put the pen in the jar, then the key?", "put the pen and the key in the jar", "'then'"),
        ("is the pen in the jar?", "put the pen in the jar", "question"),
        ("wait, put the pen and the quill in the jar", "put the pen in the jar", "'quill'"),
        ("put the pen in the jar, no wait, the tray", "put the pen in the jar", "taken back"),
        ("put the pen upside down in the jar", "put the pen in the jar", "'upside down'"),
        ("put every bead in a container", "put the beads in a container", "one place or several"),
        ("put the pen on the tray and the jar", "put the pen and the jar on the tray", "second place"),
        ("beads that are lying on the table go in the jar", "put the beads in the jar", "'table'"),
        ("he says put the pen in the jar, but I disagree", "put the pen in the jar", "disagree"),
        ("the pen should be the only thing in the jar", "put only the pen in the jar", "'only'"),
        ("that pen really suits the tray", "put the pen on the tray", "'suits'"),
        ("slice the lemon and put it on the tray", "put the lemon on the tray", "'slice'"),
        ("squeeze the lemon into the jar", "put the lemon in the jar", "'squeeze'"),
    ],
)
def test_a_restatement_that_loses_something_is_put_to_the_person(instruction, restated, said):
    result = plan(instruction, Scripted(restated))
    assert (result.status, result.steps) == ("refused", ())
    assert said in result.message
    assert result.understood in result.question.text
    assert plan(instruction, Scripted(restated), replies=("yes",)).status == "ok"


@pytest.mark.parametrize("line", ["", "nothing", "put put the", "wash the pen"])
def test_a_useless_restatement_is_a_refusal(line):
    result = plan("is the pen in the jar?", Scripted(line))
    assert (result.status, result.question) == ("refused", None)


def test_a_broken_model_matches_nothing():
    assert plan("put the lime in the jar", Scripted("", share=float("nan"))).status == "refused"


def test_a_long_request_is_not_restated():
    model = Scripted("put the pen in the jar")
    assert plan("um, " * (MAX_RESTATED_LENGTH // 3) + "pen in jar?", model).status == "refused"
    assert model.lines_written == 0


@pytest.fixture(scope="module")
def reader():
    return build_planner(Models(planner="none"))


@pytest.mark.models
@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("ok robot, be a star and pop the pen in the jar, cheers", "(in pen jar)"),
        ("put the red bead on the tray, no wait, the blue one", "(on blue_bead tray)"),
        ("put the lemmon in the dustbin", "(in lemon trash_can)"),
        ("put all the fruit on the tray", "(on apple tray) (on lemon tray)"),
        ("put the lime on the tray", ""),
        ("put the limes on the tray and the beads in the jar", ""),
        ("peel the apple", ""),
        ("who put the pen in the jar?", ""),
    ],
)
def test_the_default_reader(reader, instruction, goal):
    result = reader.plan(PlanRequest(instruction, problem=PROBLEM))
    assert " ".join(result.goal) == goal, result.message


@pytest.mark.parametrize(
    ("phrase", "name", "is_taken"),
    [
        ("the wooden tray", "tray", True),
        ("the wooden tray", "steel_tray", False),
        ("the red tray", "navy_tray", False),
        ("the red tray", "serving_tray", False),
        ("the glass tray", "ceramic_tray", False),
        ("the small tray", "large_tray", False),
        ("the big tray", "large_tray", True),
    ],
)
def test_a_word_for_looks_is_passed_over_only_where_nothing_speaks_against_it(phrase, name, is_taken):
    problem = tabletop_problem(f"pen - item {name} - surface", "(on-table pen)")
    result = plan(f"put the pen on {phrase}", Scripted(""), problem)
    assert (result.status == "ok") == is_taken
    assert is_taken or name in result.question.options


@pytest.mark.parametrize(("typed", "status"), [("lemmon", "ok"), ("demon", "refused")])
def test_a_real_word_is_never_taken_for_a_typing_error(typed, status):
    class CallsAllTypos(Scripted):
        def shares(self, lead, lines, options):
            self.share = 0.99 if options[0] == "misspelling" else 0.01
            return super().shares(lead, lines, options)

    assert plan(f"put the {typed} in the jar", CallsAllTypos("")).status == status


@pytest.mark.parametrize(("verb", "status"), [("push", "refused"), ("put", "ok")])
def test_a_push_to_where_a_thing_already_is_does_not_count_as_done(verb, status):
    scene = scene_of(entity("blue_bowl", 0.6, kind="container"), entity("red_block", 0.2))
    model = Scripted("put the block in front of the bowl")
    result = plan(f"{verb} the block to the front of the bowl", model, problem=None, scene=scene)
    assert result.status == status, result.message
    assert ("does not say how far" in result.message) == (verb == "push")
