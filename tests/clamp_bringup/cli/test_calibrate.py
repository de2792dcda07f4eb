import io
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from clamp_core.frame import Frame
from clamp_executor.arms.xarm.driver import XArm7
from perception_bridge.calibrate.views import save_view
from perception_bridge.camera_pose.calibration import read_calibration
from tests.perception_bridge.rendered_boards import pose, views

CAMERAS = {"fixed": pose((0.9, 0.1, 0.6), (-135, 3, 95)), "wrist": pose((0.07, -0.02, 0.03), (2, -8, 90))}


def calibrate(clamp, folder, mount, told=None, seed=0, **options):
    for view in views(CAMERAS[mount], mount == "wrist", np.random.default_rng(seed), **options):
        save_view(view, folder)
    return clamp("calibrate", "--mount", told or mount, "--views", folder, "--out", folder / "camera.yaml")


@pytest.mark.parametrize(("mount", "parent"), [("fixed", "link_base"), ("wrist", "link_eef")])
def test_the_pose_is_found_within_3_mm_and_half_a_degree(clamp, tmp_path, mount, parent):
    code, result = calibrate(clamp, tmp_path, mount)
    assert code == 0, result
    found = read_calibration(tmp_path / "camera.yaml")
    error = np.linalg.inv(CAMERAS[mount]) @ found.pose
    assert found.parent_frame == parent
    assert np.linalg.norm(error[:3, 3]) < 0.003
    assert np.degrees(Rotation.from_matrix(error[:3, :3]).magnitude()) < 0.5
    assert "never overwritten" in calibrate(clamp, tmp_path, mount, count=0)[1]["message"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"count": 3}, "8 are needed"),
        ({"count": 8, "tilt": 1}, "too alike"),
        ({"count": 8, "told": "wrist"}, "--mount"),
    ],
)
def test_views_that_cannot_fix_the_pose_give_no_file(clamp, tmp_path, options, cause):
    code, result = calibrate(clamp, tmp_path, "fixed", **options)
    assert (code, (tmp_path / "camera.yaml").exists()) == (1, False)
    assert cause in result["message"]


def test_the_board_prints_at_its_true_size(clamp, tmp_path):
    from PIL import Image

    assert clamp("calibrate", "--board", tmp_path / "board.png", "--square", 0.025)[0] == 0
    with Image.open(tmp_path / "board.png") as picture:
        assert 0.0254 * picture.width / picture.info["dpi"][0] == pytest.approx(8 * 0.025, abs=1e-4)


def test_views_are_taken_at_each_enter_and_a_hidden_board_is_skipped(clamp, emulator, tmp_path, monkeypatch):
    shown = list(views(CAMERAS["fixed"], False, np.random.default_rng(3), count=9))
    flanges = iter([view.flange for view in (*shown, shown[0]) for _ in range(2)])
    frames = iter(
        [Frame(v.color, None, v.lens) for v in shown] + [Frame(0 * shown[0].color, None, shown[0].lens)]
    )
    camera = SimpleNamespace(read=frames.__next__, close=lambda: None)
    monkeypatch.setattr("clamp_bringup.hardware.wiring.open_camera", lambda *_, **__: camera)
    monkeypatch.setattr(XArm7, "flange_pose", lambda _: next(flanges))
    monkeypatch.setattr("sys.stdin", io.StringIO("\n" * 10 + "q\n"))
    files = ("--views", tmp_path / "views", "--out", tmp_path / "camera.yaml")
    code, result = clamp("calibrate", "--mount", "fixed", "--config", emulator.config, *files)
    assert (code, result["views"], emulator.wire()) == (0, 9, []), result
    assert read_calibration(tmp_path / "camera.yaml").pose == pytest.approx(CAMERAS["fixed"], abs=0.005)


def test_a_square_measured_2_percent_too_long_gives_no_file(clamp, tmp_path):
    """It would put things 7 mm from where they are."""
    for view in views(CAMERAS["fixed"], False, np.random.default_rng(0), count=10):
        save_view(view, tmp_path)
    files = ("--views", tmp_path, "--out", tmp_path / "camera.yaml")
    code, result = clamp("calibrate", "--mount", "fixed", "--square", 0.0306, *files)
    assert (code, "--square" in result["message"], (tmp_path / "camera.yaml").exists()) == (1, True, False)
