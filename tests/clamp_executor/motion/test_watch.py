"""Depth that changes while the arm moves, drawn by casting rays at solids."""

from dataclasses import replace

import numpy as np
import pytest

from clamp_core.convex import Convex
from clamp_core.depth_view import DepthView
from clamp_core.frame import Intrinsics
from clamp_core.scene import Relation
from clamp_executor.motion.watch import IntrusionError
from tests.clamp_executor.motion.rig import XARM, box, mover_among, pointing_down
from tests.support import scene_of

CAMERA = np.array([[0, 0.755, -0.656, 1], [1, 0, 0, 0], [0, -0.656, -0.755, 0.6], [0, 0, 0, 1]])
LENS = Intrinsics(70, 70, 48, 27)
TARGET = pointing_down(0.45, 0.3, 0.12)


def view_of(solids):
    rays = (LENS.rays((54, 96)) @ CAMERA[:3, :3].T).reshape(-1, 3)
    depth = CAMERA[2, 3] / -rays[:, 2]
    for solid in solids:
        enters, leaves = solid.crossings(CAMERA[:3, 3], rays)
        depth = np.where(enters < leaves, np.minimum(depth, enters), depth)
    return DepthView(depth.reshape(54, 96), LENS, CAMERA)


def hand_at(x, y, z):
    return Convex.around(box("pink_hand", x, y, (0.18, 0.09, 0.03), bottom=z).points)


def cross_the_table(newcomers=(), known=(), lag=0, let_go=(), relations=()):
    """The camera shows the arm where it was `lag` peeks ago. Returns where the tool ended."""
    standing = [Convex.around(thing.points) for thing in known]
    history = []

    def peek():
        history.append(arm.at)
        if len(history) % 5:
            return None
        shown = history[max(0, len(history) - 1 - lag)]
        return view_of([*XARM.solids(shown, arm.gap), *standing, *newcomers])

    scene = replace(scene_of(*known, relations=relations), camera_pose=CAMERA, view=view_of(standing))
    mover, arm, _ = mover_among(scene=scene, start=(0.45, -0.3, 0.12), peek=peek)
    mover.touching = frozenset(let_go)
    try:
        mover.follow(mover.plan_to(TARGET))
    except IntrusionError:
        assert len(mover.around.points), "it is an obstacle from now on"
    return XARM.tool_pose(arm.at)[:3, 3]


@pytest.mark.parametrize("lag", [0, 8])
def test_the_arm_itself_and_known_things_do_not_stop_it(lag):
    end = cross_the_table(known=[box("red_block", 0.55, 0, (0.05, 0.05, 0.08))], lag=lag)
    assert end == pytest.approx(TARGET[:3, 3], abs=0.001)


def test_a_hand_on_the_path_stops_it_far_ahead():
    assert cross_the_table([hand_at(0.52, 0.1, 0.12)])[1] < -0.2


def test_a_hand_well_away_from_the_path_does_not():
    assert cross_the_table([hand_at(0.78, 0, 0.05)]) == pytest.approx(TARGET[:3, 3], abs=0.001)


@pytest.mark.parametrize(("let_go", "arrives"), [(["yellow_lemon"], True), ([], False)])
def test_a_thing_that_rolls_a_little_stops_it_unless_it_was_just_let_go(let_go, arrives):
    lemon, rolled = (box("yellow_lemon", 0.45, y, (0.06, 0.06, 0.08)) for y in (-0.3, -0.245))
    end = cross_the_table([Convex.around(rolled.points)], [lemon], let_go=let_go)
    assert (end[1] > 0.29) == arrives


@pytest.mark.parametrize(("holder", "arrives"), [("bowl", True), ("cup", False)])
def test_a_pushed_thing_stops_it_unless_the_load_went_into_the_same_container(holder, arrives):
    block = box("red_block", 0.45, -0.38, (0.04, 0.04, 0.04))
    lemon, pushed = (box("yellow_lemon", 0.45, y, (0.06, 0.06, 0.08)) for y in (-0.3, -0.245))
    relations = (Relation("in", "red_block", "bowl"), Relation("in", "yellow_lemon", holder))
    end = cross_the_table(
        [Convex.around(pushed.points)], [block, lemon], let_go=["red_block"], relations=relations
    )
    assert (end[1] > 0.29) == arrives
