"""An executor keeps to the arm that it is built for."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from clamp_core.cell.settings import ArmSettings, CellConfig
from clamp_executor.build import build_executor
from clamp_planner.build import build_planner
from tests.clamp_executor.motion.test_guard import Witness
from tests.support import NO_MODELS, entity, scene_of


def pick_at(x, config=None):
    """The witness asserts that each move is within the limits of a real arm."""
    points = np.random.default_rng(0).uniform((x - 0.02, -0.02, 0), (x + 0.02, 0.02, 0.05), (2000, 3))
    block, arm = replace(entity("red_block", x), points=points), Witness()
    perceiver = SimpleNamespace(perceive=lambda _: scene_of() if arm.gap == 0.04 else scene_of(block))
    executor = build_executor(perceiver, build_planner(NO_MODELS), arm, config)
    return executor.run("pick up the block")


def test_the_default_speed_is_a_real_arms():
    assert pick_at(0.5).status == "ok"


@pytest.mark.parametrize(("tool_offset", "status"), [(0.172, "ok"), (0.45, "failed")])
def test_a_longer_tool_reaches_less_far(tool_offset, status):
    result = pick_at(0.66, CellConfig(arm=ArmSettings(tool_offset=tool_offset)))
    assert (result.status, "reach" in result.message.replace("reached", "")) == (status, status == "failed")
