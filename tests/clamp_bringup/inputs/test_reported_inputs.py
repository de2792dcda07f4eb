"""Inputs modelled on other projects' bug reports. Each folder holds a command, in `cmd`."""

import math
import shlex

import pytest

from tests.support import ROOT

CASES = ROOT.parent / "shared" / "cases"
APPLE = (0.358, 0.304)
# For those that are read, the frame of the positions and the words of any warning.
READ = {
    "bag-empty-storage-id": ("link_base", []),
    "bag-info-frame-differs": ("link_base", ["robot/link_base/rgbd"]),
    "bag-killed-recording": ("link_base", []),
    "bag-lossy-depth-twin": ("link_base", []),
    "bag-ros1": ("link_base", []),
    "bag-unknown-definition": ("link_base", []),
    "calib-base-link": ("base_link", []),
    "calib-easy-handeye2": ("link_base", []),
    "calib-moveit-launch": ("link_base", []),
    "frame-camera-info-echo": ("table", []),
    "frame-opencv-yaml": ("table", []),
    "tf-two-parents": ("link_base", ["two parents", "'camera_link'", "'link_base'"]),
    "tf-two-parents-nominal": ("link_base", ["two parents", "'camera_link'", "'link_base'"]),
}
REFUSED = {
    "calib-wxyz": (1, ["wxyz.yaml", "A table is seen", "not level"]),
    "frame-tenth-mm-depth": (1, ["0.1 mm", "--depth-unit"]),
    "tf-base-frame-unknown": (2, ["Did you mean 'link_base'"]),
}


@pytest.fixture
def run_case(clamp, monkeypatch):
    def run(name, *more):
        if not (CASES / name).is_dir():
            pytest.skip(f"no {name} case beside the checkout")
        monkeypatch.chdir(CASES / name)
        return clamp(*shlex.split((CASES / name / "cmd").read_text())[1:], *more)

    return run


@pytest.mark.parametrize("name", READ)
def test_a_case_is_read(run_case, name):
    frame, words = READ[name]
    code, result = run_case(name)
    assert (code, result["frame"]) == (0, frame)
    assert len(result["warnings"]) == (1 if words else 0)
    assert all(word in result["warnings"][0] for word in words)
    if frame == "table":
        assert min(abs(entity["extent"][2] - 0.067) for entity in result["entities"]) < 0.003
    else:
        assert min(math.dist(entity["position"][:2], APPLE) for entity in result["entities"]) < 0.003


@pytest.mark.parametrize("name", REFUSED)
def test_a_case_is_refused_with_its_cause(run_case, name):
    code, result = run_case(name)
    assert code == REFUSED[name][0]
    assert all(word in result["message"] for word in REFUSED[name][1]), result["message"]


def test_the_close_frame_is_read_once_its_unit_is_given(run_case):
    code, result = run_case("frame-tenth-mm-depth", "--depth-unit", "0.1mm")
    assert code == 0
    assert 0.015 < max(entity["extent"][2] for entity in result["entities"]) < 0.04
