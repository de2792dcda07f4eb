"""Geometry and tracking on rendered frames. Masks come from the fast detector unless a test is marked."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.errors import RefusalError
from clamp_core.robot import ik
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.camera_setup import CameraSetup
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_center
from perception_bridge.build import build_perceiver
from perception_bridge.detect.depth_detector import DepthDetector
from perception_bridge.sources.folder import FolderSource
from tests.support import outside_data

NESTED = [
    Placement("bowl", objects.bowl("blue"), 0.45, -0.2),
    Placement("apple", objects.apple(), 0.45, -0.2, z=0.008),
    Placement("plate", objects.plate(), 0.52, 0.15),
    Placement("banana", objects.banana(), 0.52, 0.15, yaw=2, z=0.01),
    Placement("lower", objects.block("purple"), 0.33, 0.0, yaw=0.3),
    Placement("upper", objects.block("green"), 0.33, 0.0, yaw=0.4, z=0.046),
]
TWINS = [
    Placement(name, objects.block("red"), 0.45, y) for name, y in (("a", -0.15), ("b", 0.0), ("c", 0.15))
]


def fast_perceiver(cell):
    return build_perceiver(cell.camera, Models(), Workspace(), cell.fast_detector)


def name_of(body, cell, scene):
    """By place and size, since a bowl and its apple have nearly the same centre."""
    truth = (*true_center(cell.world, body), cell.world.things[body].radius)
    return min(scene.entities, key=lambda e: math.dist((*e.position, e.extent[0] / 2), truth)).name


def assert_nested_scene(cell, scene):
    names = {placed.name: name_of(placed.name, cell, scene) for placed in NESTED} | {"table": "table"}
    expected = [
        "bowl on table",
        "apple in bowl",
        "plate on table",
        "banana on plate",
        "lower on table",
        "upper on lower",
    ]
    assert set(scene.relations) == {
        Relation(kind, names[a], names[b]) for a, kind, b in map(str.split, expected)
    }
    assert [scene.entity(names[body]).kind for body in ("bowl", "plate", "banana")] == [
        "container",
        "surface",
        "object",
    ]


def test_relations_kinds_positions_and_sizes(make_cell):
    cell = make_cell(NESTED)
    scene = fast_perceiver(cell).perceive()
    assert_nested_scene(cell, scene)
    block = scene.entity("green_block")
    assert math.dist(block.position, true_center(cell.world, "upper")) < 0.005
    assert block.extent == pytest.approx((0.045,) * 3, abs=0.006)


def test_without_a_pose_the_table_defines_up(make_cell):
    cell = make_cell(NESTED)
    source = SimpleNamespace(read=lambda: replace(cell.camera.read(), camera_pose=None))
    scene = build_perceiver(source, Models(), detector=cell.fast_detector).perceive()
    assert scene.entity("green_block").top == pytest.approx(0.09, abs=0.004)
    assert scene.entity("blue_bowl").position[1] == pytest.approx(0.2, abs=0.01)


def test_twins_keep_their_names_as_they_vanish_and_move(make_cell):
    cell = make_cell(TWINS)
    perceiver = fast_perceiver(cell)
    first = perceiver.perceive()
    names = {body: name_of(body, cell, first) for body in "abc"}
    assert sorted(names.values()) == ["red_block_1", "red_block_2", "red_block_3"]
    for body in "ca":
        cell.world.take_away(body)
        perceiver.perceive()
    # It comes back nearer to where another twin was last seen.
    cell.world.set_down("a", 0.55, 0.2)
    scene = perceiver.perceive()
    assert [name_of(body, cell, scene) for body in "ab"] == [names["a"], names["b"]]


def test_a_newcomer_does_not_take_a_missing_things_name(make_cell):
    cell = make_cell(
        [
            Placement("apple", objects.apple(), 0.4, 0.1),
            Placement("block", objects.block("red"), 2, 2, z=-0.74),
        ]
    )
    perceiver = fast_perceiver(cell)
    perceiver.perceive()
    cell.world.take_away("apple")
    cell.world.set_down("block", 0.5, -0.1)
    assert [entity.name for entity in perceiver.perceive().entities] == ["red_block"]


def robot_solids(cell):
    world = cell.world
    return [solid.grown(0.015) for solid in world.robot.solids(world.arm_positions(), world.finger_gap())]


def test_the_simulated_arm_over_the_table_leaves_only_what_it_hides_as_obstacles(make_cell):
    cell = make_cell(TWINS)
    perceiver = fast_perceiver(cell)
    first = perceiver.perceive((), robot_solids(cell))
    start = cell.world.arm_positions()
    before_the_middle_twin = ToolPose((0.55, 0.04, 0.1), 0.0).matrix
    cell.world.drive_arm(ik.solutions(cell.world.robot, before_the_middle_twin, start)[0])
    cell.world.wait(3)
    scene = perceiver.perceive((), robot_solids(cell))
    assert {entity.name for entity in scene.entities} == {name_of(body, cell, first) for body in "ac"}
    assert len(scene.obstacles) > 0
    assert np.linalg.norm(scene.obstacles - true_center(cell.world, "b"), axis=1).max() < 0.045


def test_a_frame_with_no_table_is_refused(make_cell):
    frame = make_cell([]).camera.read()
    blind = replace(frame, depth=np.full_like(frame.depth, np.nan))
    with pytest.raises(RefusalError, match="No table"):
        build_perceiver(SimpleNamespace(read=lambda: blind), Models()).perceive()


@pytest.mark.models
def test_the_real_models_separate_stacks_and_contents(make_cell):
    cell = make_cell(NESTED)
    scene = build_perceiver(cell.camera, Models(), Workspace()).perceive(
        ["banana", "apple", "hammer", "blue apple"]
    )
    assert_nested_scene(cell, scene)
    matches = {phrase: entity.name for entity in scene.entities for phrase in entity.phrases}
    assert matches == {body: name_of(body, cell, scene) for body in ("banana", "apple")}


@pytest.mark.models
@pytest.mark.parametrize(("name", "count"), [("apple-and-mug", 8), ("bottles", 6)])
def test_each_object_in_a_real_frame_is_one_detection(name, count):
    folder = outside_data("frames") / name
    masks = [detection.mask for detection in DepthDetector(Models()).find(FolderSource(folder).read())]
    assert len(masks) == count
    labelled = np.array(Image.open(folder / "mask.png").convert("L")) > 0
    assert (np.any(masks, axis=0) & labelled).sum() > 0.85 * labelled.sum()


def with_artefacts(make_cell, placements):
    return make_cell(placements, camera=CameraSetup(artefacts=True))


def test_flying_pixels_do_not_make_a_block_larger(make_cell):
    blocks = fast_perceiver(with_artefacts(make_cell, TWINS)).perceive().entities
    np.testing.assert_allclose([block.extent for block in blocks], np.full((3, 3), 0.045), atol=0.005)


@pytest.mark.models
@pytest.mark.parametrize(("lower", "upper"), [("blue", "yellow"), ("blue", "purple"), ("red", "green")])
def test_a_half_hidden_block_is_no_part_of_the_one_on_it(make_cell, lower, upper):
    stack = [
        Placement("lower", objects.block(lower), 0.5, 0.05, yaw=0.7),
        Placement("upper", objects.block(upper), 0.5, 0.05, yaw=0.8, z=0.046),
    ]
    scene = build_perceiver(with_artefacts(make_cell, stack).camera, Models(), Workspace()).perceive()
    assert Relation("on", f"{upper}_block", f"{lower}_block") in scene.relations


def test_flying_pixels_and_the_band_with_no_depth_are_no_obstacles(make_cell):
    cell = with_artefacts(make_cell, NESTED)
    assert len(fast_perceiver(cell).perceive((), robot_solids(cell)).obstacles) == 0


@pytest.mark.models
def test_a_blue_plate_is_a_plate_and_a_blue_rim_makes_none(make_cell):
    plates = [
        Placement(color, objects.plate(color), 0.5, y) for color, y in (("white", -0.12), ("blue", 0.12))
    ]
    scene = build_perceiver(make_cell(plates).camera, Models(), Workspace()).perceive(["blue plate"])
    assert {e.name: e.phrases for e in scene.entities} == {"white_plate": (), "blue_plate": ("blue plate",)}
