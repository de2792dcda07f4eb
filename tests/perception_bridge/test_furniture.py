"""A chest of drawers and a hot plate, which nobody has taught."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from clamp_core.cell.workspace import Workspace
from clamp_core.plan import PlanRequest
from clamp_core.protocols import Detection, KnownLabel
from clamp_core.scene import Relation
from clamp_executor.loop.remedies import under_drawers
from clamp_planner.build import build_planner
from perception_bridge.geometry.boxes import SPACING, find_boxes
from perception_bridge.perceiver import CameraPerceiver
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import Box, view
from tests.support import NO_MODELS, lines

PLANNER = build_planner(NO_MODELS)
CAMERA = looking_from((0.82, 0.2, 0.52), at=(0.47, 0, 0.08))
FACE = 0.5
STOREY = 0.07


def handle(storey, face=FACE):
    z = (storey + 0.5) * STOREY + 0.005
    posts = [Box(face + 0.015, y, (0.03, 0.01, 0.01), z - 0.005) for y in (-0.03, 0.03)]
    return [*posts, Box(face + 0.034, 0, (0.012, 0.09, 0.012), z - 0.006)]


def chest(top_out=0.0):
    boxes = [Box(0.4, 0, (0.2, 0.24, 3 * STOREY + 0.01)), *handle(0), *handle(1), *handle(2, FACE + top_out)]
    if top_out:
        x, low, height = FACE + top_out / 2, 2 * STOREY + 0.004, STOREY - 0.004
        boxes += [Box(x, y, (top_out, 0.008, height), low) for y in (-0.11, 0.11)]
        boxes += [
            Box(x, 0, (top_out, 0.22, 0.008), low),
            Box(FACE + top_out - 0.005, 0, (0.01, 0.228, height), low),
        ]
    return boxes


class Eye:
    """It outlines the named things truly, and nothing else."""

    def __init__(self):
        source = SimpleNamespace(read=lambda: self.frame)
        self.perceiver = CameraPerceiver(source, self, Workspace())

    def find(self, frame):
        return self.detections

    def see(self, furniture, instruction="", **things):
        self.frame, _, masks = view(*things.values(), *furniture, camera=CAMERA)
        labelled = zip(things, masks, strict=False)
        self.detections = [Detection(mask, partial(KnownLabel, label)) for label, mask in labelled]
        return self.perceiver.perceive(PLANNER.parse(instruction) if instruction else ())


def planned(instruction, furniture, **things):
    return PLANNER.plan(PlanRequest(instruction, scene=Eye().see(furniture, instruction, **things)))


BLOCK = Box(0.45, 0.22, (0.04, 0.04, 0.04))


@pytest.mark.parametrize(("cut", "boxes"), [(0.06, 1), (0.11, 0)])
def test_a_top_with_two_hidden_corners_is_a_box_if_it_is_fuller_than_a_round_one(cut, boxes):
    x, y = np.mgrid[0:0.2:SPACING, 0:0.24:SPACING].reshape(2, -1)
    is_seen = (x + y > cut) & (x + 0.24 - y > cut)
    top = np.column_stack([x, y, np.full_like(x, 0.2)])[is_seen]
    assert len(list(find_boxes(top, table_height=0))) == boxes


def test_each_drawer_of_a_chest_is_a_fixture_and_the_chest_is_a_surface():
    scene = Eye().see([chest()])
    kinds = {entity.name: entity.kind for entity in scene.entities}
    assert kinds.pop("gray_cabinet") == "surface"
    assert kinds == dict.fromkeys(["top_drawer", "middle_drawer", "bottom_drawer"], "fixture")
    assert set(scene.states) == {Relation("closed", name) for name in kinds}
    assert scene.entity("middle_drawer").handle.pose.position == pytest.approx((0.534, 0, 0.11), abs=0.006)


def test_a_drawer_that_is_open_at_the_first_look_is_found_with_its_contents():
    scene = Eye().see([chest(top_out=0.14)], block=Box(0.56, 0, (0.04, 0.04, 0.04), bottom=0.152))
    assert Relation("open", "top_drawer") in scene.states
    assert Relation("in", "gray_block", "top_drawer") in scene.relations


def test_a_drawer_that_an_open_one_hides_stays_shut():
    eye = Eye()
    eye.see([chest()])
    states = {
        state.subject: state.kind for state in eye.see([chest(top_out=0.16)]).states if not state.target
    }
    assert states == {"top_drawer": "open", "middle_drawer": "closed", "bottom_drawer": "closed"}


def test_an_open_drawer_is_shut_before_one_under_it_is_opened():
    eye = Eye()
    eye.see([chest()])
    result = PLANNER.plan(PlanRequest("open the middle drawer", scene=eye.see([chest(top_out=0.16)])))
    assert lines(result) == ["(close-container top_drawer)", "(open-container middle_drawer)"]


def test_a_low_thing_blocks_only_the_drawer_at_its_height():
    scene = Eye().see([chest()], block=Box(0.62, 0, (0.04, 0.04, 0.04)))
    assert [state.target for state in scene.states if state.kind == "blocks"] == ["bottom_drawer"]


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        ("open the middle drawer", "(open middle_drawer)"),
        ("open the middle drawer of the wooden cabinet", "(open middle_drawer)"),
        ("open the lower drawer of the dresser", "(open bottom_drawer)"),
        ("open the top layer of the chest", "(open top_drawer)"),
        ("put the block on top of the chest of drawers", "(on gray_block gray_cabinet)"),
        ("put the block in the top drawer and close it", "(in gray_block top_drawer) (closed top_drawer)"),
    ],
)
def test_the_ways_to_name_them(instruction, goal):
    result = planned(instruction, [chest()], block=BLOCK)
    assert " ".join(result.goal) == goal, result.message


@pytest.mark.parametrize(("place", "is_searched"), [("tray", True), ("rack", False), ("stove", False)])
def test_no_drawer_is_searched_for_furniture(place, is_searched):
    result = planned(f"put the block on the {place}", [chest()], block=BLOCK)
    assert (result.status, bool(result.hiding_places)) == ("refused", is_searched)


def test_the_drawer_alone_is_a_question():
    assert len(planned("open the drawer", [chest()]).question.options) == 4


def knob(x):
    return [Box(x, 0, (0.07, 0.07, 0.015)), Box(x, 0, (0.07, 0.02, 0.05))]


STOVE = Box(0.42, 0, (0.19, 0.19, 0.025))


@pytest.mark.parametrize(("words", "skill"), [("on", "turn_anticlockwise"), ("off", "turn_clockwise")])
def test_a_hot_plate_is_turned_by_the_knob_beside_it(words, skill):
    result = planned(f"turn {words} the stove", [], stove=STOVE, knob=knob(0.565))
    assert lines(result) == [f"(turn-{words} gray_stove gray_knob)"]
    assert result.steps[0].skill.name == skill


@pytest.mark.parametrize("other", [knob(0.65), Box(0.565, 0, (0.07, 0.02, 0.05))], ids=["far", "no base"])
def test_nothing_else_is_turned_for_it(other):
    assert planned("turn on the stove", [], stove=STOVE, knob=other).status == "no_plan"


def test_a_thing_under_a_drawer_is_taken_away_before_that_is_opened():
    scene = Eye().see([chest()], block=Box(0.62, 0, (0.04, 0.04, 0.04)))
    fixtures = {entity.name: entity.fixture for entity in scene.entities if entity.fixture}
    request = PlanRequest(goal="(in gray_block top_drawer)", scene=scene)
    hindrance = under_drawers(PLANNER.plan(request).steps, scene, fixtures)
    better = PLANNER.plan(replace(request, handle_first=hindrance.handle_first))
    assert lines(better)[:3] == ["(pick gray_block)", "(put-down gray_block)", "(open-container top_drawer)"]
    assert under_drawers(better.steps, scene, fixtures) is None
