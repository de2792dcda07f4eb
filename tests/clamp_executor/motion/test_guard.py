"""Whatever perception reports, no command outside the limits reaches the arm."""

import math
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from clamp_core.cell.settings import Box, Limits
from clamp_core.cell.workspace import Workspace
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose
from clamp_executor.belief import Belief
from clamp_executor.manipulation.grasps.geometric import GeometricGrasps
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.clearance import Surroundings
from clamp_executor.motion.guard import GuardedArm, Waypoint
from clamp_executor.motion.mover import Mover
from clamp_executor.observer import Observer
from clamp_executor.primitives import Primitives
from clamp_executor.records.writing import Record
from clamp_sim.build import build_cell
from clamp_sim.tasks import TASKS
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS

FORBIDDEN = Box(low=(0.3, 0.42, 0), high=(0.5, 0.5, 0.4))
LIMITS = Limits(keep_out=(FORBIDDEN,))
WILD = [math.nan, math.inf, -math.inf, 1000.0, -0.3, 0.0, 1e30]


class Witness:
    """An arm that does as it is told, and checks each command against the limits on its own."""

    def __init__(self):
        self.at, self.gap, self.moves = ToolPose(LIMITS.viewing_pose, -math.pi), 0.085, 0

    def pose(self):
        return self.at

    def move(self, target, speed):
        box, position = LIMITS.tool_box, np.array(target.position)
        assert np.all((position >= box.low) & (position <= box.high))
        assert position[2] > LIMITS.table_height
        assert not np.all((position > FORBIDDEN.low) & (position < FORBIDDEN.high))
        assert 0.15 < math.hypot(*position[:2]) < 0.72
        assert math.dist(position, self.at.position) <= LIMITS.longest_move + 0.002
        assert 0 < speed <= LIMITS.speed
        assert math.isfinite(target.yaw)
        self.at, self.moves = target, self.moves + 1

    def grip(self, width):
        assert 0 <= width <= 0.085
        self.gap = width or 0.04

    def finger_gap(self):
        return self.gap

    def stop(self):
        pass


@pytest.fixture(scope="module")
def scene():
    cell = build_cell(TASKS["apple-bowl"](0).placements)
    yield build_perceiver(cell.camera, NO_MODELS, Workspace(), cell.fast_detector).perceive(())
    cell.camera.view.close()


def corrupted(entity, rng):
    scale, shift = np.ones(3), np.zeros(3)
    match rng.integers(6):
        case 0:
            scale *= rng.choice([1000, 0.001, -1])
        case 1:
            shift[2] = -rng.uniform(0, 0.3)
        case 2:
            shift = rng.normal(size=3) * 0.3
        case 3:
            shift[rng.integers(3)] = rng.choice(WILD)
        case 4:
            field = rng.choice(["position", "extent"])
            return replace(entity, **{field: tuple(rng.choice(WILD, 3))}, yaw=rng.choice(WILD))
    position, extent = tuple(scale * entity.position + shift), tuple(scale * entity.extent)
    return replace(entity, position=position, extent=extent, points=scale * entity.points + shift)


def primitives_for(arm, perceiver):
    belief = Belief()
    mover = Mover(GuardedArm(arm, LIMITS), belief, Workspace())
    hand = Hand(mover, belief, GeometricGrasps())
    return Primitives(belief, mover, hand, Observer(perceiver, mover, hand, belief, (), Record(None)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_no_report_of_perception_takes_the_arm_past_its_limits(scene):
    rng, finished = np.random.default_rng(0), 0
    for _ in range(80):
        entities = tuple(corrupted(e, rng) if rng.random() < 0.25 else e for e in scene.entities)
        table = rng.choice(WILD) if rng.random() < 0.1 else scene.table_height
        seen, arm = replace(scene, entities=entities, table_height=table), Witness()
        perceiver = SimpleNamespace(perceive=lambda _, seen=seen: seen)
        robot = primitives_for(arm, perceiver)
        with suppress(ExecutionError):
            robot.look()
            robot.put_first_on_second("red_apple", rng.choice(["yellow_bowl", "white_plate", "table"]))
            robot.look()
            finished += 1
    assert 8 < finished < 72


def test_no_path_takes_the_arm_past_its_limits():
    rng, arm = np.random.default_rng(1), Witness()
    for _ in range(2000):
        values = np.where(rng.random(5) < 0.05, rng.choice(WILD, 5), rng.uniform(-0.7, 0.8, 5))
        with suppress(ExecutionError):
            waypoint = Waypoint(ToolPose(tuple(values[:3]), values[3]), values[4])
            GuardedArm(arm, LIMITS).follow([waypoint], Surroundings())
    assert arm.moves > 300


@pytest.mark.parametrize(
    ("target", "around", "cause"),
    [
        ((0.4, 0.4, 0.2), Surroundings(), "keep-out box 1"),
        ((0.4, -0.2, -0.01), Surroundings(), "under it"),
        ((0.74, -0.3, 0.2), Surroundings(), "reach"),
        ((0.4, -0.4, 0.2), Surroundings(points=np.array([[0.3, -0.37, 0.25]])), "in the way"),
        ((0.4, -0.4, 0.2), Surroundings(0, np.array([[0.3, -0.4, 0.1]]), 0.03, 0.12), "in the way"),
        ((0.4, -0.4, 0.2), Surroundings(table_height=0.2), "calibration"),
    ],
)
def test_a_path_that_ends_badly_is_never_begun(target, around, cause):
    path, arm = [Waypoint(ToolPose(point), 1) for point in ((0.1, -0.4, 0.2), target)], Witness()
    with pytest.raises(ExecutionError, match=cause):
        GuardedArm(arm, LIMITS).follow(path, around)
    assert arm.moves == 0
