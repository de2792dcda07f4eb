"""From configuration to a perceiver."""

from clamp_core.cell.workspace import Workspace
from clamp_core.config import NO_MODEL, Models
from clamp_core.protocols import Detector, FrameSource
from perception_bridge.detect.depth_detector import DepthDetector
from perception_bridge.detect.pointing_detector import PointingDetector
from perception_bridge.perceiver import CameraPerceiver
from perception_bridge.taught.recognizer import Recognizer


def build_perceiver(
    source: FrameSource, models: Models, workspace: Workspace | None = None, detector: Detector | None = None
) -> CameraPerceiver:
    """Returns a perceiver for the source's frames. Without a `detector`, the models load at the first look.

    The workspace applies to frames that know the camera's pose. In other frames the whole table counts.
    """
    return CameraPerceiver(
        source, detector or build_detector(models, workspace), workspace, Recognizer.of(models)
    )


def build_detector(models: Models, workspace: Workspace | None = None) -> DepthDetector | PointingDetector:
    """Returns the detector that points if the models include a pointer, else the one that depth guides."""
    if models.pointer.lower() == NO_MODEL:
        return DepthDetector(models, workspace)
    return PointingDetector(models, workspace)


def loaded_detector(models: Models, workspace: Workspace) -> Detector:
    """Returns a detector whose models are loaded already. Raises `SetupError` if one cannot be."""
    detector = build_detector(models, workspace)
    detector.load()
    return detector
