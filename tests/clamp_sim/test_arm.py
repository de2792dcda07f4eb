import math

import numpy as np
import pytest

from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.tasks import apple_in_bowl
from clamp_sim.truth import true_center, true_relations
from clamp_sim.world import World


@pytest.fixture
def cell(make_cell):
    return make_cell([Placement("block", objects.block("red"), 0.45, -0.1)])


def lift_block(cell):
    cell.arm.grip(0.08)
    for height in (0.2, 0.025):
        cell.arm.move(ToolPose((0.45, -0.1, height)), 0.3)
    cell.arm.grip(0)
    cell.arm.move(ToolPose((0.45, -0.1, 0.2)), 0.3)


def test_a_grasp_holds_by_friction_alone(cell):
    lift_block(cell)
    cell.world.wait(3)
    assert true_relations(cell.world) == {Relation("held", "block")}
    assert cell.arm.finger_gap() == pytest.approx(0.045, abs=0.002)
    cell.world.model.geom_friction[:] = 1e-4
    cell.world.wait(1)
    assert true_center(cell.world, "block")[2] < 0.05


def test_the_tool_arrives_where_it_is_sent(cell):
    cell.arm.move(ToolPose((0.5, -0.2, 0.15), 0.7), 0.4)
    assert math.dist(cell.arm.pose().position, (0.5, -0.2, 0.15)) < 0.002
    assert math.sin(cell.arm.pose().yaw - 0.7) == pytest.approx(0, abs=0.01)


def test_an_unreachable_target_moves_nothing(cell):
    before = cell.world.data.qpos.copy()
    with pytest.raises(ExecutionError, match="reach"):
        cell.arm.move(ToolPose((1.2, -0.3, 0.2)), 0.3)
    np.testing.assert_array_equal(cell.world.data.qpos, before)


def test_a_move_into_the_table_is_reported(cell):
    with pytest.raises(ExecutionError, match="blocked"):
        cell.arm.move(ToolPose((0.2, -0.35, -0.06)), 0.2)


def test_stop_ends_a_move(cell):
    cell.world.on_tick.append(lambda: cell.world.data.time > 0.8 and cell.arm.stop())
    with pytest.raises(ExecutionError, match="stopped"):
        cell.arm.move(ToolPose((0.5, -0.2, 0.2)), 0.1)
    assert cell.arm.pose().position[0] < 0.1


def test_layouts_differ_by_seed_and_start_at_rest():
    spots = {(p.x, p.y) for seed in range(300) for p in apple_in_bowl(seed).placements if p.name == "apple"}
    assert len(spots) == 300
    world = World(apple_in_bowl(3).placements)
    assert true_relations(world) == {Relation("on", name, "table") for name in world.things}
