"""The proposals here are made of the simulator's true masks, as SAM might cut or join them."""

from dataclasses import replace

import numpy as np
import pytest

from clamp_core.cell.workspace import Workspace
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.detect.canvas import Canvas
from perception_bridge.detect.sam import Segment
from perception_bridge.detect.selection import select_objects
from perception_bridge.geometry.table import find_tabletop
from perception_bridge.masks import area
from tests.perception_bridge.clouds import Box, open_box, view


def seen(cell):
    frame = cell.camera.read()
    canvas = Canvas(frame, find_tabletop(frame, Workspace()))
    return canvas, [one.mask[:: canvas.stride, :: canvas.stride] for one in cell.fast_detector.find(frame)]


def assert_selects(things, proposals, canvas):
    masks = select_objects([Segment(mask, 0.95) for mask in proposals], canvas)
    assert len(masks) == len(things)
    for thing in things:
        assert max(area(mask & thing) / area(mask | thing) for mask in masks) > 0.8


@pytest.mark.parametrize("yaw", [np.pi / 2, -np.pi / 2])
def test_a_handle_that_is_outlined_alone_joins_its_mug_and_a_neighbour_does_not(make_cell, yaw):
    side = np.sign(yaw)
    mug = Placement("mug", objects.mug("red"), 0.5, 0, yaw)
    canvas, (mug, block) = seen(
        make_cell([mug, Placement("block", objects.block("red"), 0.5, -0.075 * side)])
    )
    handle = mug & (side * canvas.points[..., 1] > 0.047)
    assert_selects([mug, block], [mug & ~handle, handle, block], canvas)


def test_the_inside_and_the_outside_of_a_mug_are_one_thing(make_cell):
    canvas, [mug] = seen(make_cell([Placement("mug", objects.mug("red"), 0.5, 0, np.pi / 2)]))
    near_wall = mug & (canvas.points[..., 0] > 0.5)
    assert_selects([mug], [near_wall, mug & ~near_wall, mug], canvas)


@pytest.mark.parametrize("inner", [objects.apple(), objects.block("blue")])
def test_a_bowl_that_is_only_outlined_with_its_contents_comes_apart(make_cell, inner):
    placements = [
        Placement("bowl", objects.bowl("blue"), 0.45, 0),
        Placement("inner", inner, 0.45, 0, z=0.008),
    ]
    canvas, (bowl, inner) = seen(make_cell(placements))
    assert_selects([bowl, inner], [bowl | inner, inner], canvas)


@pytest.mark.parametrize(("color", "turn"), [("green", 0.0), ("blue", 0.1), ("purple", 0.5)])
def test_a_stack_comes_apart_by_its_colours_or_by_its_joint(make_cell, color, turn):
    lower = Placement("lower", objects.block("purple"), 0.45, 0, yaw=0.3)
    upper = Placement("upper", objects.block(color), 0.45, 0, yaw=0.3 + turn, z=0.046)
    canvas, (lower, upper) = seen(make_cell([lower, upper]))
    assert_selects([lower, upper], [lower | upper, upper], canvas)


def test_a_stack_that_is_seen_from_a_corner_comes_apart_though_a_box_asks_for_more(make_cell):
    lower = Placement("lower", objects.block("purple"), 0.63, 0.17, yaw=0.35)
    upper = Placement("upper", objects.block("red"), 0.63, 0.17, yaw=0.35, z=0.046)
    canvas, (lower, upper) = seen(make_cell([lower, upper]))
    straddling = upper | (lower & (canvas.points[..., 2] > 0.025))
    proposals = [Segment(mask, 0.95) for mask in (lower | upper, upper, lower)]
    masks = select_objects([*proposals, Segment(straddling, 0.92, is_boxed=True)], canvas)
    assert sorted(map(area, masks)) == pytest.approx(sorted(map(area, (lower, upper))), rel=0.1)


def test_the_faces_of_a_box_are_one_thing_whatever_their_colours():
    frame, tabletop, [box] = view(Box(0.45, 0, (0.12, 0.15, 0.12)))
    top = box & (tabletop.points[..., 2] > 0.119)
    canvas = Canvas(
        replace(frame, color=np.where(top[..., None], np.uint8([200, 0, 0]), frame.color)), tabletop
    )
    assert_selects([box], [top, box & ~top, box], canvas)


@pytest.mark.parametrize("is_whole", [True, False])
def test_what_shows_on_both_sides_of_a_post_is_one_thing_only_if_it_is_in_line(is_whole):
    halves = Box(0.4, 0.05, (0.06, 0.1, 0.06)), Box(0.4 if is_whole else 0.37, -0.05, (0.06, 0.1, 0.06))
    frame, tabletop, (left, right, post) = view(*halves, Box(0.52, 0, (0.04, 0.04, 0.25)))
    things = [left | right] if is_whole else [left, right]
    assert_selects([*things, post], [left, right, post], Canvas(frame, tabletop))


def test_the_floor_of_a_tray_is_a_part_of_it_and_a_block_in_it_is_not():
    frame, tabletop, masks = view(
        open_box(0.45, 0, 0.2, 0.04), Box(0.43, 0, (0.05, 0.05, 0.05), bottom=0.008)
    )
    canvas = Canvas(frame, tabletop)
    tray, block = (mask[:: canvas.stride, :: canvas.stride] for mask in masks)
    floor = tray & (np.abs(canvas.points[..., 2] - 0.008) < 0.001)
    assert_selects([tray, block], [floor, tray & ~floor, block], canvas)
