import pytest
from scipy.spatial.transform import Rotation

from clamp_core.scene import Relation
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from clamp_sim.truth import true_relations


@pytest.mark.parametrize("roll", [0, 90, 180])
@pytest.mark.parametrize(("height", "inside"), [(0.06, True), (0.09, False)])
def test_a_lemon_is_in_the_bowl_or_above_it_however_it_has_rolled(make_cell, roll, height, inside):
    world = make_cell(
        [
            Placement("bowl", objects.large_bowl("blue"), 0.45, 0),
            Placement("lemon", objects.lemon(), 0.45, 0.3),
        ]
    ).world
    turn = Rotation.from_euler("x", roll, degrees=True)
    origin = (0.45, 0, height) - turn.apply(world.model.body("lemon").ipos.copy())
    world.data.joint("lemon").qpos[:] = [*origin, *turn.as_quat()[[3, 0, 1, 2]]]
    world.tick()
    assert (Relation("in", "lemon", "bowl") in true_relations(world)) == inside
