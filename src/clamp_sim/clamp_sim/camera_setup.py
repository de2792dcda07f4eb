"""Where the simulated camera is, and how wrong it is. Metres and radians, in the robot's base frame."""

import math
from dataclasses import dataclass

import numpy as np

from clamp_core.arrays import Floats, Vector3

USUAL_PLACE: Vector3 = (1.0, 0.0, 0.6)
USUAL_TARGET: Vector3 = (0.479, 0.0, 0.0)
WRIST_PLACE: Vector3 = (0.067, 0.0, -0.15)
"""In the tool's frame: on a bracket beside the gripper's root."""
USUAL_NOISE = 0.001
FIELD_OF_VIEW = math.radians(42.5)
"""From the bottom of the image to the top, as for the colour stream of a RealSense D435."""


@dataclass(frozen=True)
class CameraSetup:
    place: Vector3 = USUAL_PLACE
    target: Vector3 = USUAL_TARGET
    """The point in the middle of the image."""
    noise: float = USUAL_NOISE
    """The depth error's standard deviation at one metre. It grows with the square of the distance."""
    offset_error: Vector3 = (0.0, 0.0, 0.0)
    """Added to the position that the camera reports for itself."""
    rotation_error: Vector3 = (0.0, 0.0, 0.0)
    """Roll, pitch and yaw about the base's axes, added to the orientation that it reports."""
    is_on_wrist: bool = False
    """If so, all of the above is in the tool's frame."""
    artefacts: bool = False
    """Whether the depth has a stereo camera's holes and flying pixels, besides its noise."""

    def image_axes(self) -> tuple[Floats, Floats]:
        """The directions of right and up in the image, whose rows are level."""
        forward = np.subtract(self.target, self.place)
        # On the wrist, the fingers are at the bottom of the image.
        right = np.cross(forward, [1, 0, 0] if self.is_on_wrist else [0, 0, 1])
        if np.linalg.norm(right) < 1e-6:
            # Seen from straight above, the robot is at the top, as it is from the usual place.
            right = np.array([0.0, 1.0, 0.0])
        up = np.cross(right, forward)
        return right / np.linalg.norm(right), up / np.linalg.norm(up)
