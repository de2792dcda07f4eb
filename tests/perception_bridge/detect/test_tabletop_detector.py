from types import SimpleNamespace
from unittest.mock import Mock

from clamp_core.cell.workspace import Workspace
from perception_bridge.geometry import ground
from perception_bridge.perceiver import CameraPerceiver
from tests.perception_bridge.clouds import Box, view
from tests.perception_bridge.depth_blobs import DepthBlobs

FRAME, _, _ = view(Box(0.5, 0.1, (0.06,) * 3), Box(0.5, -0.1, (0.06,) * 3))


def test_the_table_is_found_once_for_each_look(monkeypatch):
    large_planes = Mock(wraps=ground.large_planes)
    monkeypatch.setattr(ground, "large_planes", large_planes)
    perceiver = CameraPerceiver(SimpleNamespace(read=lambda: FRAME), DepthBlobs(), Workspace())
    assert len(perceiver.perceive().entities) == 2
    assert large_planes.call_count == 1


def test_by_itself_a_detector_finds_the_table_within_its_own_workspace():
    one_half = Workspace(low=(0.2, 0.0, -0.05))
    assert len(DepthBlobs(workspace=one_half).find(FRAME)) == 1
