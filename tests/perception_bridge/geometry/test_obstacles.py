from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from clamp_core.cell.workspace import Workspace
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.build import build_perceiver
from tests.support import NO_MODELS


@pytest.mark.parametrize("mug", ["seen", "missed", "clear"])
def test_what_no_entity_explains_is_an_obstacle(make_cell, mug):
    cell = make_cell(
        [Placement("mug", objects.mug("red"), 0.45, 0.1), Placement("apple", objects.apple(), 0.5, -0.2)]
    )
    frame = cell.camera.read()
    found = sorted(cell.fast_detector.find(frame), key=lambda detection: detection.describe().label)
    if mug == "clear":
        frame = replace(frame, depth=np.where(found[1].mask, np.nan, frame.depth))
    detector = SimpleNamespace(find=lambda _: found if mug == "seen" else found[:1])
    scene = build_perceiver(SimpleNamespace(read=lambda: frame), NO_MODELS, Workspace(), detector).perceive(
        ()
    )
    beyond_the_robot = scene.obstacles[scene.obstacles[:, 0] > 0.15]
    if mug == "seen":
        assert len(beyond_the_robot) == 0
    else:
        distances = np.linalg.norm(beyond_the_robot[:, :2] - (0.45, 0.1), axis=1)
        assert beyond_the_robot[distances < 0.05, 2].max() > 0.07
        assert distances.max() < 0.25
