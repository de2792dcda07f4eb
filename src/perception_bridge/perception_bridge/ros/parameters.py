"""The parameters that say how to read a camera, for the nodes that read one."""

from pathlib import Path

from clamp_core.errors import InputError
from clamp_core.frame import BASE_FRAME
from clamp_core.ros.lifecycle import ManagedNode
from perception_bridge.sources.mounting import Mounting


def declare_camera_parameters(node: ManagedNode) -> None:
    node.declare("base_frame", BASE_FRAME, "The robot's base, in which positions are given.")
    node.declare("calibration_file", "", "The camera's pose. Empty to take it from TF.")
    node.declare(
        "depth_unit",
        0.0,
        "Metres in one unit of depth; 0 for millimetres in 16UC1 and metres in 32FC1.",
        (0.0, 1.0),
    )


def depth_unit_of(node: ManagedNode) -> float | None:
    return float(node.setting("depth_unit")) or None


def mounting_of(node: ManagedNode, guides_arm: bool = False, calibration: Path | None = None) -> Mounting:
    """Returns the mounting that the parameters give. Their `calibration_file` replaces `calibration`."""
    if path := node.setting("calibration_file"):
        calibration = Path(path).expanduser()
    base_frame = node.setting("base_frame")
    if not base_frame:
        raise InputError("The parameter base_frame is empty. Name the robot's base.")
    # Whoever names a base frame wants positions in it, and not in the table's.
    required = guides_arm or base_frame != BASE_FRAME
    return Mounting.of(base_frame, calibration, required, strict=guides_arm)
