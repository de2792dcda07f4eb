"""Bins, shelves, edges, shapes for the arm, and several views. The frames are of boxes, with true masks."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from clamp_core.cell.workspace import Workspace
from clamp_core.config import Models
from clamp_core.errors import RefusalError
from clamp_core.protocols import Detection, KnownLabel
from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.build import build_perceiver
from perception_bridge.geometry.outline import Outline
from perception_bridge.geometry.table import find_tabletop
from perception_bridge.merging import merge_scenes
from tests.perception_bridge.blocks import looking_from
from tests.perception_bridge.clouds import CAMERA, Box, open_box, view

BLOCK = Box(0.45, 0.0, (0.06, 0.06, 0.06))
ABOVE = looking_from((0.55, 0.0, 0.6))


def perceived(camera=CAMERA, **things):
    frame, _, masks = view(*things.values(), camera=camera)
    labelled = zip(things, masks, strict=True)
    found = [Detection(mask, partial(KnownLabel, label)) for label, mask in labelled if mask.any()]
    detector = SimpleNamespace(find=lambda _: found)
    return build_perceiver(SimpleNamespace(read=lambda: frame), Models(), Workspace(), detector).perceive()


def share_raised(tabletop, mask):
    return tabletop.raised[mask].mean()


@pytest.mark.parametrize("is_posed", [True, False])
def test_in_a_bin_the_contents_stand_and_the_walls_do_not(is_posed):
    frame, _, (walls, block) = view(open_box(0.48, 0, 0.42, 0.35), BLOCK, camera=ABOVE)
    tabletop = find_tabletop(frame if is_posed else replace(frame, camera_pose=None))
    assert share_raised(tabletop, block) > 0.8
    assert share_raised(tabletop, walls) < 0.05


def test_a_thing_on_a_shelf_stands_on_its_board():
    board = Box(0.3, 0, (0.25, 0.7, 0.02), bottom=0.13)
    upper = Box(0.33, 0.1, (0.06, 0.06, 0.06), bottom=0.15)
    frame, _, (board_mask, *things) = view(board, upper, replace(BLOCK, x=0.55))
    tabletop = find_tabletop(frame, Workspace())
    assert all(share_raised(tabletop, mask) > 0.7 for mask in things)
    assert share_raised(tabletop, board_mask) < 0.05
    assert perceived(board=board, block=upper).entity("gray_block").bottom == pytest.approx(0.15, abs=0.005)


def test_a_long_opening_has_its_true_outline():
    walls = [Box(0.45 + side, 0, (0.008, 0.24, 0.05)) for side in (-0.05, 0.05)]
    walls += [Box(0.45, side, (0.1, 0.008, 0.05)) for side in (-0.116, 0.116)]
    [tray] = perceived(ABOVE, tray=[Box(0.45, 0, (0.1, 0.24, 0.008)), *walls]).entities
    rectangle = Outline(np.array(tray.opening.outline)).smallest_rectangle()
    assert tray.kind == "container"
    assert (rectangle.length, rectangle.width) == pytest.approx((0.24, 0.108), abs=0.02)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_mug_has_a_handle_and_a_bowl_has_none(make_cell, side):
    placements = [
        Placement("mug", objects.mug("red"), 0.5, 0.1, side * np.pi / 2),
        Placement("bowl", objects.bowl("blue"), 0.5, -0.15),
    ]
    cell = make_cell(placements)
    scene = build_perceiver(cell.camera, Models(), Workspace(), cell.fast_detector).perceive()
    assert scene.entity("blue_bowl").handle is None
    assert scene.entity("red_mug").handle.pose.position[:2] == pytest.approx(
        (0.5, 0.1 + side * 0.06), abs=0.02
    )


def test_a_thing_is_marked_if_another_or_the_border_cuts_it():
    scene = perceived(
        near=Box(0.55, 0.03, (0.04, 0.06, 0.12)),
        far=Box(0.43, 0.0, (0.08, 0.1, 0.05)),
        aside=Box(0.45, 0.33, (0.1, 0.14, 0.04)),
    )
    assert {entity.label for entity in scene.entities if entity.partly_hidden} == {"far"}
    assert {entity.label for entity in scene.entities if entity.clipped} == {"aside"}


def test_opposite_views_give_each_thing_once_and_what_only_one_of_them_shows():
    things = {
        "wall": Box(0.45, 0.0, (0.05, 0.16, 0.16)),
        "hidden": Box(0.37, 0.0, (0.05, 0.05, 0.04)),
        "base": Box(0.45, 0.18, (0.09, 0.09, 0.05)),
        "load": Box(0.45, 0.18, (0.05, 0.05, 0.05), bottom=0.05),
    }
    front, back = (perceived(looking_from((x, 0, 0.45)), **things) for x in (0.8, 0.1))
    assert front.entity("gray_hidden") is None
    scene = merge_scenes([front, back])
    assert sorted(entity.label for entity in scene.entities) == sorted(things)
    assert Relation("on", "gray_load", "gray_base") in scene.relations
    assert scene.entity("gray_wall").position == pytest.approx((0.45, 0, 0.08), abs=0.005)


def test_twins_from_separate_views_get_their_own_names():
    views = [perceived(block=replace(BLOCK, y=y)) for y in (-0.1, 0.1)]
    assert [entity.name for entity in merge_scenes(views).entities] == ["gray_block_1", "gray_block_2"]


def test_views_that_disagree_about_the_table_are_refused():
    scene = perceived(block=BLOCK)
    with pytest.raises(RefusalError, match="camera's pose"):
        merge_scenes([scene, replace(scene, table_height=0.05)])


def test_the_front_of_a_table_is_no_wall():
    table = Box(0.3, 0, (0.5, 0.7, 0.2))
    frame, _, (_, block) = view(
        table, replace(BLOCK, x=0.35, bottom=0.2), camera=looking_from((1.0, 0, 0.6), (0.4, 0, 0.2))
    )
    assert share_raised(find_tabletop(replace(frame, camera_pose=None)), block) > 0.8


def test_a_thing_stands_where_the_table_gives_no_depth():
    frame, truth, (block,) = view(replace(BLOCK, x=0.3))
    is_dark = (truth.points[..., 0] < 0.42) & ~block
    frame = replace(frame, depth=np.where(is_dark, np.nan, frame.depth), camera_pose=None)
    assert share_raised(find_tabletop(frame), block) > 0.8
