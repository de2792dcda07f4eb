"""The xArm7's links and joint limits."""

import math
from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats

# The narrower of the two revisions' ranges.
JOINT_LIMITS = (
    (-math.tau, math.tau),
    (-2.042, 2.025),
    (-math.tau, math.tau),
    (-0.105, 3.927),
    (-math.tau, math.tau),
    (-1.693, math.pi),
    (-math.tau, math.tau),
)

_OFFSETS = (
    (0, 0, 0.267),
    (0, 0, 0),
    (0, -0.293, 0),
    (0.0525, 0, 0),
    (0.0775, -0.3425, 0),
    (0, 0, 0),
    (0.076, 0.097, 0),
)
# How many quarter turns each joint's frame is rolled about x, from the link before it.
_QUARTER_ROLLS = (0, -1, 1, 1, 1, 1, -1)


def link_transforms(joints: Sequence[float]) -> list[Floats]:
    """From the seven joint angles, the 4x4 pose of each of `link1` to `link7` in the link before it."""
    transforms: list[Floats] = []
    for angle, offset, roll in zip(joints, _OFFSETS, _QUARTER_ROLLS, strict=True):
        cos, sin = math.cos(angle), math.sin(angle)
        roll_cos, roll_sin = (1, 0) if roll == 0 else (0, roll)
        about_x = np.array([[1, 0, 0], [0, roll_cos, -roll_sin], [0, roll_sin, roll_cos]])
        about_z = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        transform = np.eye(4)
        transform[:3, :3] = about_x @ about_z
        transform[:3, 3] = offset
        transforms.append(transform)
    return transforms
