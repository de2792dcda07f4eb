import numpy as np
import pytest

from clamp_core.cell.workspace import Workspace
from clamp_sim import objects
from clamp_sim.mjcf import Placement
from perception_bridge.detect.sam import Segment
from perception_bridge.detect.selection import select_objects
from perception_bridge.geometry.table import find_tabletop


@pytest.mark.parametrize("yaw", [np.pi / 2, -np.pi / 2])
def test_a_handle_that_is_outlined_alone_joins_its_mug_and_a_neighbour_does_not(make_cell, yaw):
    side = np.sign(yaw)
    cell = make_cell(
        [
            Placement("mug", objects.mug("red"), 0.5, 0, yaw),
            Placement("block", objects.block("red"), 0.5, -0.075 * side),
        ]
    )
    frame = cell.camera.read()
    tabletop, (mug, block) = (
        find_tabletop(frame, Workspace()),
        (d.mask for d in cell.fast_detector.find(frame)),
    )
    handle = mug & (side * tabletop.points[..., 1] > 0.047)
    masks = select_objects([Segment(mask, 0.9) for mask in (mug & ~handle, handle, block)], frame, tabletop)
    assert [(mask[mug].mean() > 0.9, mask[handle].mean() > 0.7) for mask in masks] == [
        (True, True),
        (False, False),
    ]
