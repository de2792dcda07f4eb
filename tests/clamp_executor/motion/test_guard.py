"""Whatever perception reports, no command outside the limits reaches the arm."""

import math
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from clamp_core.cell.settings import Box, Limits
from clamp_core.cell.workspace import Workspace
from clamp_core.errors import ExecutionError
from clamp_executor.belief import Belief
from clamp_executor.manipulation.destination import Destination
from clamp_executor.manipulation.grasps.geometric import GeometricGrasps
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.guard import GuardedArm, checked
from clamp_executor.motion.mover import Mover
from clamp_sim.build import build_cell
from clamp_sim.tasks import TASKS
from perception_bridge.build import build_perceiver
from tests.clamp_executor.motion.rig import XARM, ObedientArm, box, mover_among, pointing_down, posture_at
from tests.support import NO_MODELS, scene_of

FORBIDDEN = Box(low=(0.3, 0.42, 0), high=(0.5, 0.5, 0.4))
LIMITS = Limits(keep_out=(FORBIDDEN,))
WILD = [math.nan, math.inf, -math.inf, 1000.0, -0.3, 0.0, 1e30]


class Witness(ObedientArm):
    """It checks each command against the limits on its own."""

    def follow(self, trajectory, watch):
        postures, periods = trajectory.positions, np.diff(trajectory.times)
        tools = XARM.tool_pose(postures)[:, :3, 3]
        assert postures[0] == pytest.approx(self.at)
        assert np.all((postures > XARM.lower) & (postures < XARM.upper))
        assert np.all(
            (tools > np.array(LIMITS.tool_box.low) - 0.002) & (tools < np.add(LIMITS.tool_box.high, 0.002))
        )
        assert not np.all((tools > FORBIDDEN.low) & (tools < FORBIDDEN.high), axis=1).any()
        assert tools[:, 2].min() > LIMITS.table_height - 0.012, (
            "open fingertips end 1 cm above the tool point"
        )
        assert np.all(np.linalg.norm(np.diff(tools, axis=0), axis=1) <= LIMITS.speed * periods)
        assert np.all(np.abs(np.diff(postures, axis=0)).max(axis=1) <= LIMITS.fastest_joint * periods)
        super().follow(trajectory, watch)

    def grip(self, width):
        assert 0 <= width <= XARM.hand.max_gap
        super().grip(width)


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


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_no_report_of_perception_takes_the_arm_past_its_limits(scene):
    rng, finished = np.random.default_rng(0), 0
    for _ in range(30):
        entities = tuple(corrupted(e, rng) if rng.random() < 0.15 else e for e in scene.entities)
        table = rng.choice(WILD) if rng.random() < 0.1 else scene.table_height
        seen, belief = replace(scene, entities=entities, table_height=table), Belief()
        arm = GuardedArm(Witness(posture_at(*LIMITS.viewing_pose)), LIMITS)
        hand = Hand(Mover(arm, belief, Workspace(), lambda: None), belief, GeometricGrasps())
        places = [Destination(seen.entity("yellow_bowl"), True), Destination(seen.entity("white_plate"))]
        with suppress(ExecutionError):
            belief.update(seen)
            hand.pick(seen.entity("red_apple"))
            hand.place([*places, Destination()][rng.integers(3)])
            finished += 1
    assert 3 < finished < 27


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_no_path_takes_the_arm_past_its_limits():
    rng, witness = np.random.default_rng(1), Witness(XARM.home)
    mover, _, _ = mover_among(limits=LIMITS)
    for _ in range(150):
        end = np.where(rng.random(7) < 0.02, rng.choice(WILD, 7), XARM.home + rng.uniform(-1, 1, 7))
        with suppress(ExecutionError):
            move = checked(np.array([witness.at, end]), mover.hand, mover.around)
            GuardedArm(witness, LIMITS).follow(move, lambda _: None)
    assert 15 < len(witness.followed) < 135


@pytest.mark.parametrize(
    ("end", "seen", "cause"),
    [
        ((0.4, 0.38, 0.2), scene_of(), "keep-out box 1"),
        ((0.4, -0.2, -0.02), scene_of(), "under it"),
        ((0.4, 0.2, 0.15), scene_of(box("red_wire", 0.47, 0, (0.002, 0.002, 0.2))), "red_wire is in the way"),
        ((0.4, 0.2, 0.15), scene_of(box("red_post", 0.3, 0, (0.02, 0.02, 0.5))), "red_post is in the way"),
        ((0.4, 0.2, 0.15), replace(scene_of(), table_height=0.2), "calibration"),
    ],
)
def test_a_path_that_a_planner_got_wrong_is_never_begun(end, seen, cause):
    mover, arm, _ = mover_among(scene=seen, limits=LIMITS)
    with pytest.raises(ExecutionError, match=cause):
        checked(np.array([arm.at, posture_at(*end)]), mover.hand, mover.around)


def test_a_move_is_not_sent_to_an_arm_that_has_been_moved_since():
    mover, arm, _ = mover_among()
    move = mover.plan_to(pointing_down(0.4, 0.3, 0.15))
    arm.at = XARM.home
    with pytest.raises(ExecutionError, match="no longer where its path begins"):
        mover.follow(move)
    assert not arm.followed
