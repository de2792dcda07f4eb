import math

import numpy as np
import pytest

from clamp_core.frame import Intrinsics
from clamp_sim.depth_artefacts import BASELINE, with_artefacts
from clamp_sim.scenes.reading import read_scene

FOCAL = 900
LENS = Intrinsics(FOCAL, FOCAL, 199.5, 149.5)
WALL = np.ones((300, 400))


def measure(depth, seed=0, color=None):
    return with_artefacts(depth, LENS, np.random.default_rng(seed), color)


def post_before_wall(distance):
    depth = WALL.copy()
    depth[:, 200:300] = distance
    return depth


def hole_share(depth):
    return np.isnan(depth).mean()


@pytest.mark.parametrize("distance", [0.5, 1, 2])
def test_a_wall_loses_a_band_one_baseline_wide_and_a_few_specks(distance):
    measured = measure(WALL * distance)
    band = int(FOCAL * BASELINE / distance)
    assert hole_share(measured[:, : band - 5]) == 1
    assert 0 < hole_share(measured[:, band + 1 :]) < 0.01
    assert np.nanmax(np.abs(measured - distance)) < 1e-5


def test_a_near_thing_casts_a_shadow_to_its_left_only():
    measured = measure(post_before_wall(0.5))
    width = round(FOCAL * BASELINE * (1 / 0.5 - 1))
    assert hole_share(measured[:, 205 - width : 200]) == 1
    for beside in (np.s_[60 : 199 - width], np.s_[206:294], np.s_[306:]):
        assert hole_share(measured[:, beside]) < 0.01


def test_flying_pixels_lie_between_the_two_sides_and_only_at_edges():
    measured = measure(post_before_wall(0.95))
    is_between = (measured > 0.951) & (measured < 0.999)
    assert 0.3 < is_between[:, 296:304].mean() < 0.8
    assert not is_between[:, 205:295].any() and not is_between[:, 305:].any()
    assert np.nanmin(measured) > 0.9499 and np.nanmax(measured) < 1.0001


@pytest.mark.parametrize(("degrees", "least", "most"), [(60, 0, 0.02), (85, 0.2, 0.5)])
def test_a_surface_drops_out_when_seen_at_a_grazing_angle(degrees, least, most):
    downward = (np.arange(300)[:, None] - LENS.cy) / FOCAL
    floor = WALL / np.maximum(1 + math.tan(math.radians(degrees)) * downward, 0.1)
    assert least <= hole_share(measure(floor)[130:170, 80:]) < most


def test_black_drops_out_and_deep_blue_does_not():
    color = np.full((300, 400, 3), 10, np.uint8)
    color[150:, :, 2] = 90
    measured = measure(WALL, color=color)[:, 60:]
    assert 0.2 < hole_share(measured[:150]) < 0.5
    assert hole_share(measured[150:]) < 0.01


def test_the_seed_picks_the_artefacts():
    depth = post_before_wall(0.8)
    np.testing.assert_array_equal(measure(depth, seed=1), measure(depth, seed=1))
    assert not np.array_equal(measure(depth, seed=1), measure(depth, seed=2), equal_nan=True)


@pytest.mark.parametrize(("camera", "has_holes"), [("{}", False), ("{artefacts: true}", True)])
def test_a_scene_file_turns_them_on_for_every_kind_of_reading(tmp_path, cell_of, camera, has_holes):
    path = tmp_path / "scene.yaml"
    path.write_text(f"things:\n  bowl: {{kind: bowl, at: [0.45, 0.2]}}\ncamera: {camera}\n")
    simulated = cell_of(read_scene(path)).camera
    for depth in (simulated.read().depth, simulated.read_depth(), simulated.peek().depth):
        assert (0.03 < hole_share(depth) < 0.1) if has_holes else (hole_share(depth) == 0)
    assert hole_share(simulated.true_depth().depth) == 0
