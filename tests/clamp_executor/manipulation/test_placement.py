import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from clamp_core.robot.poses import tilted
from clamp_core.scene import Opening, Relation
from clamp_executor.belief import Load
from clamp_executor.manipulation.destination import Destination
from clamp_executor.manipulation.placement import releases
from clamp_executor.motion.gripper import lowest_height
from tests.clamp_executor.motion.rig import XARM, box, mover_among, pointing_down
from tests.perception_bridge.blocks import looking_from
from tests.support import entity, scene_of

CUBE = (0.045,) * 3


def test_in_a_full_bowl_the_load_goes_between_things_and_not_squarely_on_one():
    bowl = replace(
        entity("blue_bowl", 0.4, 0, "container", 0.06),
        extent=(0.2, 0.2, 0.06),
        opening=Opening((0.4, 0), 0.1, 0.005),
    )
    blocks = [
        box(f"red_block_{turn}", 0.4 + 0.048 * math.cos(angle), 0.048 * math.sin(angle), CUBE)
        for turn, angle in enumerate(np.radians([0, 90, 180, 270]))
    ]
    mover, _, _ = mover_among(
        scene=scene_of(bowl, *blocks, relations=[Relation("in", b.name, bowl.name) for b in blocks])
    )
    load = Load(box("green_block", 0.4, 0.3, CUBE), pointing_down(0.4, 0.3, 0.025), 0.06)
    tried = []
    for _ in range(3):
        best = next(releases(load, Destination(bowl, True), mover.around, mover.workspace, tried))
        tried.append(best.entity.position[:2])
    assert min(math.dist(spot, b.position[:2]) for spot in tried for b in blocks) > 0.015


@pytest.mark.parametrize(("height", "fits"), [(0.09, True), (0.01, False)])
def test_a_load_that_is_held_from_the_side_stays_upright_and_the_gripper_off_the_table(height, fits):
    held = tilted(pointing_down(0.4, 0.3, height), "y", math.pi / 2)
    load = Load(box("red_can", 0.4, 0.3, (0.04, 0.04, 0.12)), held, 0.06)
    mover, _, _ = mover_among()
    options = list(releases(load, Destination(xy=np.array([0.5, 0])), mover.around, mover.workspace))
    assert bool(options) == fits
    for release in options:
        assert release.pose[2] == pytest.approx(held[2], abs=0.005)
        assert lowest_height(XARM, release.pose, 0.06) > 0


def test_a_loads_corners_are_not_pressed_on_a_sloping_wall():
    radii, angles = np.meshgrid(np.arange(0, 0.09, 0.002), np.radians(np.arange(0, 360, 3)))
    heights = np.maximum(0.004, 1.5 * (radii - 0.05))
    points = np.dstack([0.4 + radii * np.cos(angles), radii * np.sin(angles), heights]).reshape(-1, 3)
    bowl = replace(entity("blue_bowl", 0.4, 0, "container", 0.06), extent=(0.18, 0.18, 0.06), points=points)
    bowl = replace(bowl, opening=Opening((0.4, 0), 0.088, 0.004))
    load = Load(box("green_block", 0.4, 0.3, CUBE), pointing_down(0.4, 0.3, 0.04), 0.06)
    mover, _, _ = mover_among(bowl)
    for release in islice(releases(load, Destination(bowl, True), mover.around, mover.workspace), 60):
        farthest = np.linalg.norm(release.entity.points[:, :2] - (0.4, 0), axis=1).max()
        assert release.pose[2, 3] - load.hang > 1.5 * (farthest - 0.05) - 0.002


def test_a_fall_to_a_floor_that_is_not_seen_is_told_wherever_the_load_is_let_go():
    turns, heights = np.meshgrid(np.radians(np.arange(0, 360, 4)), np.arange(0.08, 0.14, 0.003))
    radii = 0.03 + (heights - 0.08)
    wall = np.column_stack(
        [(0.4 + radii * np.cos(turns)).ravel(), (radii * np.sin(turns)).ravel(), heights.ravel()]
    )
    basket = entity("brown_basket", 0.4, 0, "container", 0.14)
    basket = replace(basket, extent=(0.18, 0.18, 0.14), opening=Opening((0.4, 0), 0.09, 0.08), points=wall)
    mover, _, _ = mover_among(scene=replace(scene_of(basket), camera_pose=looking_from((1.3, 0, 0.45))))
    load = Load(box("green_block", 0.4, 0.3, (0.04, 0.04, 0.12)), pointing_down(0.4, 0.3, 0.1), 0.06)
    options = islice(releases(load, Destination(basket, True), mover.around, mover.workspace), 30)
    assert min(release.fall for release in options) > 0.07
