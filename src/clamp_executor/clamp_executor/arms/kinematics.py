"""The xArm7's links, joint limits and reach."""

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
NEAREST_REACH = 0.17

_OFFSETS = (
    (0, 0, 0.267),
    (0, 0, 0),
    (0, -0.293, 0),
    (0.0525, 0, 0),
    (0.0775, -0.3425, 0),
    (0, 0, 0),
    (0.076, 0.097, 0),
)
_QUARTER_ROLLS = (0, -1, 1, 1, 1, 1, -1)
# The upper arm and forearm in line span 0.649 m; near that the joints would race.
_LONGEST_SPAN = 0.64
_SPARE_SPAN = 0.004
_GRIPPER_LENGTH = 0.172
# Less the shoulder's height.
_WRIST_OVER_TOOL = _GRIPPER_LENGTH + _OFFSETS[6][1] - _OFFSETS[0][2]


def link_transforms(joints: Sequence[float]) -> list[Floats]:
    """Each of `link1` to `link7` in the link before it."""
    transforms: list[Floats] = []
    for angle, offset, roll in zip(joints, _OFFSETS, _QUARTER_ROLLS, strict=True):
        cos, sin, level = math.cos(angle), math.sin(angle), 1 - abs(roll)
        transform = np.eye(4)
        transform[:3, :3] = np.array([[1, 0, 0], [0, level, -roll], [0, roll, level]]) @ [
            [cos, -sin, 0],
            [sin, cos, 0],
            [0, 0, 1],
        ]
        transform[:3, 3] = offset
        transforms.append(transform)
    return transforms


def within_reach(position: Sequence[float]) -> bool:
    """For a tool that points down."""
    radius = math.hypot(position[0], position[1])
    wrist = (radius - _OFFSETS[6][0], position[2] + _WRIST_OVER_TOOL)
    return radius >= NEAREST_REACH and math.hypot(*wrist) <= _LONGEST_SPAN


def highest_at(radius: float) -> float:
    """Within reach by a little, since the arm never stops exactly where it is sent."""
    return _other_side(radius - _OFFSETS[6][0]) - _WRIST_OVER_TOOL


def farthest_at(height: float) -> float:
    return _other_side(height + _WRIST_OVER_TOOL) + _OFFSETS[6][0]


def _other_side(side: float) -> float:
    return math.sqrt(max(0, (_LONGEST_SPAN - _SPARE_SPAN) ** 2 - side**2))
