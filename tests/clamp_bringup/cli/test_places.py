"""Teaching racks, zones and flaps, and the example that uses its own zone."""

import io
import math

import numpy as np
import pytest
import yaml

from clamp_bringup.hardware.teaching import teach
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.settings import read_cell_config
from clamp_core.robot.poses import ToolPose
from clamp_executor.arms.xarm.driver import XArm7
from tests.clamp_bringup.cli.test_teach import HAND, guided
from tests.support import ROOT

WEIGHING = ROOT / "examples" / "weighing"
CHEST = """
goal: (in block chest)
things:
  block: {kind: block, color: red, at: [0.5, -0.2]}
fixtures:
  chest:
    kind: hinge
    hinge: [0.42, 0.15, 0.077]
    shut: [0.595, 0.15, 0.077]
    open: [0.3747, 0.15, 0.246]
    yaw: 1.571
    body: {center: [0.49, 0.15, 0.04], size: [0.14, 0.18, 0.08]}
    inside: {center: [0.49, 0.15, 0.04], size: [0.126, 0.166, 0.066]}
"""
SIZES = ("--holes", 4, 2, "--hole-width", 0.03, "--depth", 0.03)


@pytest.fixture
def show(clamp, emulator, monkeypatch):
    def run(name, kind, places, *options):
        flanges = (ToolPose((x, y, z + HAND.tip_reach(0) + 0.172)).matrix for x, y, z in places)
        monkeypatch.setattr(XArm7, "flange_pose", lambda _: next(flanges))
        monkeypatch.setattr("sys.stdin", io.StringIO("\n" * len(places)))
        return clamp("teach", name, "--kind", kind, "--config", emulator.config, *options)

    return run


def test_a_zone_and_a_rack_are_taught(show, emulator):
    assert show("inbox", "zone", [(0.5, 0.2, 0.05), (0.5, 0.2, 0.05), (0.4, 0.3, 0.05)])[0] == 0
    corners = [(0.4, 0.0, 0.035), (0.4, 0.02, 0.035), (0.4, 0.15, 0.035), (0.45, 0.0, 0.035)]
    assert show("cold_block", "rack", corners, *SIZES)[0] == 0
    assert "something else called" in show("inbox", "rack", corners, *SIZES)[1]["message"]
    assert "--hole-width" in show("other", "rack", corners)[1]["message"]

    workspace = read_cell_config(emulator.config).work_box
    assert [(zone.name, zone.x, zone.y) for zone in workspace.zones] == [("inbox", (0.4, 0.5), (0.2, 0.3))]
    last = dict(workspace.racks)["cold_block"].all_holes[-1]
    assert (*last.center, last.floor) == pytest.approx((0.45, 0.15, 0.005), abs=0.001)
    assert emulator.wire() == []


def test_a_hinge_that_lies_flat_is_taught():
    chest = Fixture.model_validate(yaml.safe_load(CHEST)["fixtures"]["chest"])
    flanges = guided(chest, np.random.default_rng(0))
    poses = (ToolPose(tuple(f[:3, 3] - [0, 0, 0.172]), math.atan2(f[1, 1], f[0, 1])) for f in flanges)
    taught = teach("hinge", False, 0, lambda _: next(poses), HAND)
    assert taught["hinge"] == pytest.approx(chest.hinge, abs=0.006)


def test_a_block_goes_into_a_chest(clamp, tmp_path):
    code, result = clamp("demo", "--fast", "--out", tmp_path, scene=CHEST)
    assert (code, result["contacts"], result["replans"]) == (0, [], 0), result


def test_the_weighing_example(clamp, tmp_path):
    files = {"--scene": "scene.yaml", "--domain": "weighing.pddl", "--config": "cell.yaml"}
    options = [word for option, name in files.items() for word in (option, WEIGHING / name)]
    code, result = clamp("demo", "--fast", "--out", tmp_path, *options)
    assert (code, len(result["steps"]), result["contacts"]) == (0, 6, []), result
