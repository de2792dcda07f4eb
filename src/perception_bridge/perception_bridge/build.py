"""From configuration to a perceiver."""

from clamp_core.cell.workspace import Workspace
from clamp_core.config import NO_MODEL, Models
from clamp_core.protocols import Detector, FrameSource
from perception_bridge.detect.depth_detector import DepthDetector
from perception_bridge.detect.pointing_detector import PointingDetector
from perception_bridge.perceiver import CameraPerceiver


def build_perceiver(
    source: FrameSource, models: Models, workspace: Workspace | None = None, detector: Detector | None = None
) -> CameraPerceiver:
    """The workspace applies to frames that know the camera's pose; in others the whole table counts."""
    return CameraPerceiver(source, detector or build_detector(models, workspace), workspace)


def build_detector(models: Models, workspace: Workspace | None = None) -> DepthDetector | PointingDetector:
    return (DepthDetector if models.pointer.lower() == NO_MODEL else PointingDetector)(models, workspace)


def loaded_detector(models: Models, workspace: Workspace) -> Detector:
    """With its models loaded now, and not at the first look."""
    detector = build_detector(models, workspace)
    detector.load()
    return detector
