"""From configuration to a perceiver."""

from clamp_core.config import Models, Workspace
from clamp_core.protocols import Detector, FrameSource
from perception_bridge.detect.depth_detector import DepthDetector
from perception_bridge.perceiver import CameraPerceiver


def build_perceiver(
    source: FrameSource, models: Models, workspace: Workspace | None = None, detector: Detector | None = None
) -> CameraPerceiver:
    """The workspace applies to frames that know the camera's pose; in others the whole table counts."""
    return CameraPerceiver(source, detector or DepthDetector(models, workspace), workspace)
