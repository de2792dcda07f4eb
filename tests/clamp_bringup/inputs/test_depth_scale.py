import pytest

from clamp_core.cell.workspace import Workspace
from perception_bridge.geometry.table import find_tabletop
from perception_bridge.sources.folder import FolderSource
from tests.perception_bridge import blocks
from tests.perception_bridge.blocks import CAMERA, SIDE, camera_rows, looking_from, render, write_folder
from tests.perception_bridge.messages import write_bag
from tests.support import outside_data

COLOR, DEPTH = render()
# The same scene at a third of its size, as a close-range camera sees small parts.
CLOSE = COLOR, DEPTH / 3
CLOSEST = COLOR, render(looking_from((0.6, 0, 0.4), at=(0.42, 0, 0)))[1] / 3


def heights(result):
    return [entity["extent"][2] for entity in result["entities"]]


@pytest.mark.parametrize(
    ("view", "unit", "stated", "side"),
    [(CLOSE, 0.0001, "0.1mm", SIDE / 3), (None, 0.00025, "0.00025", SIDE), (None, 0.0002, "200 um", SIDE)],
)
def test_another_unit_is_refused_until_it_is_given(clamp, tmp_path, view, unit, stated, side):
    folder = write_folder(tmp_path / "frame", view=view, unit=unit)
    for path in (folder, write_bag(tmp_path / "bag", camera_rows(view, unit))):
        code, result = clamp("perceive", path)
        assert code != 0
        assert "--depth-unit" in result["message"]
        assert heights(clamp("perceive", path, "--depth-unit", stated)[1]) == pytest.approx(
            [side] * 3, abs=0.003
        )


def test_centimetres_are_refused(clamp, tmp_path):
    code, result = clamp("perceive", write_folder(tmp_path / "frame", unit=0.01))
    assert (code, "--depth-unit" in result["message"]) == (1, True)


@pytest.mark.parametrize("key", ["depth_unit: 0.1 mm", "depth_scale: 1e-4", "depth_scale: 10000"])
def test_the_camera_file_may_give_the_unit(clamp, tmp_path, key):
    _, result = clamp("perceive", write_folder(tmp_path / "frame", CAMERA + key, CLOSE, 0.0001))
    assert heights(result) == pytest.approx([SIDE / 3] * 3, abs=0.003)


@pytest.mark.parametrize(
    ("key", "words", "cause"),
    [
        ("depth_unit: 1000", (), "is no depth unit"),
        ("depth_scale: 0.1", (), "tools differ"),
        ("", ("--depth-unit", "inch"), "is no depth unit"),
        ("", ("--depth-unit", "1m"), "which is no tabletop"),
    ],
)
def test_a_unit_that_makes_no_sense_is_an_error(clamp, tmp_path, key, words, cause):
    code, result = clamp("perceive", write_folder(tmp_path / "frame", CAMERA + key), *words)
    assert code == 2
    assert cause in result["message"]


def test_a_pose_shows_a_wrong_unit_up(clamp, tmp_path):
    bag = write_bag(tmp_path / "bag", [*camera_rows(unit=0.0005), blocks.DRIVER_TF, blocks.MOUNT_TF])
    code, result = clamp("perceive", bag)
    assert code == 1
    assert "outside the workspace" in result["message"]
    assert "--depth-unit" in result["message"]


@pytest.mark.parametrize(
    ("view", "side"),
    [(CLOSE, SIDE / 3), (CLOSEST, SIDE / 3), (render(looking_from((1.6, 0, 1.9))), SIDE)],
    ids=["close", "closest", "far"],
)
def test_true_close_and_far_frames_need_no_unit(tmp_path, view, side):
    tabletop = find_tabletop(FolderSource(write_folder(tmp_path, view=view)).read())
    assert tabletop.points[tabletop.raised][:, 2].max() == pytest.approx(side, abs=0.003)


@pytest.mark.parametrize("name", ["frames", "real-frames"])
def test_frames_from_real_cameras_need_no_unit(name):
    folders = [depth.parent for depth in outside_data(name).glob("*/depth.png")]
    assert folders
    for folder in folders:
        assert find_tabletop(FolderSource(folder).read(), Workspace()).raised.any(), folder
