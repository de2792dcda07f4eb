"""Where an xArm7 can take a tool that points down, and the space that its links then fill."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from clamp_core.arrays import Floats, Mask
from clamp_core.cell.settings import ArmSettings

_NEAREST_REACH = 0.17
_SHOULDER_HEIGHT = 0.267
# From the wrist's centre, the flange is this far out and this far down.
_FLANGE_OUT = 0.076
_FLANGE_DOWN = 0.097
_UPPER_ARM = 0.2977
_FOREARM = 0.3512
# In line, those two span 0.649 m; near that the joints would race.
_LONGEST_SPAN = 0.64
_SPARE_SPAN = 0.004
# With a margin. The links bend away from the straight lines between the joints only on their upper side.
_LINK_RADIUS = 0.065
_SAMPLES_A_LINK = 16
_SAMPLES_A_SIGHT_LINE = 50


@dataclass(frozen=True)
class ArmEnvelope:
    """Positions are the tool's, in metres in the base frame. A radius is a distance from the base's axis."""

    tool_offset: float = ArmSettings().tool_offset
    """From the flange to the fingertips."""

    def within_reach(self, position: Sequence[float] | Floats) -> bool:
        radius = math.hypot(position[0], position[1])
        span = math.hypot(radius - _FLANGE_OUT, position[2] + self._wrist_rise)
        return radius >= _NEAREST_REACH and span <= _LONGEST_SPAN

    def highest_at(self, radius: float) -> float:
        """The greatest height there, less a little, since the arm never stops exactly where it is sent."""
        return _other_side(radius - _FLANGE_OUT) - self._wrist_rise

    def farthest_at(self, height: float) -> float:
        """The greatest radius at that height, less as much."""
        return _other_side(height + self._wrist_rise) + _FLANGE_OUT

    def links(self, tool: Sequence[float] | Floats) -> Floats:
        """N x 3 points along the middle of the arm, from the shoulder to the flange, with the elbow up."""
        radius = math.hypot(tool[0], tool[1])
        shoulder = np.array([0, _SHOULDER_HEIGHT])
        flange = np.array([radius, tool[2] + self.tool_offset])
        wrist = flange + np.array([-_FLANGE_OUT, _FLANGE_DOWN])
        joints = [shoulder, _elbow(shoulder, wrist), wrist, np.array([radius, wrist[1]]), flange]
        out, up = np.concatenate([np.linspace(*link, _SAMPLES_A_LINK) for link in pairwise(joints)]).T
        bearing = math.atan2(tool[1], tool[0])
        return np.column_stack([out * math.cos(bearing), out * math.sin(bearing), up])

    def hides(self, tool: Sequence[float] | Floats, points: Floats, camera: Floats) -> bool:
        """Whether the links or the gripper may stand between the camera's position and any of the points."""
        gripper = np.linspace(tool, np.add(tool, [0, 0, self.tool_offset]), _SAMPLES_A_LINK)
        sight_lines = np.linspace(points, camera, _SAMPLES_A_SIGHT_LINE).reshape(-1, 3)
        return bool(cdist(sight_lines, np.concatenate([self.links(tool), gripper])).min() < _LINK_RADIUS)

    def touches(self, tool: Sequence[float] | Floats, points: Floats) -> Mask:
        """Which points a link would meet. What is seen at a point is taken to stand on the table."""
        links = self.links(tool)
        touched = points[:, 2] > links[:, 2].min() - _LINK_RADIUS
        offsets = links - points[touched, None]
        offsets[..., 2] = np.maximum(offsets[..., 2], 0)
        touched[touched] = np.linalg.norm(offsets, axis=-1).min(axis=1) < _LINK_RADIUS
        return np.asarray(touched)

    @property
    def _wrist_rise(self) -> float:
        """The wrist's height over the shoulder when the tool is at z = 0."""
        return self.tool_offset + _FLANGE_DOWN - _SHOULDER_HEIGHT


def _elbow(shoulder: Floats, wrist: Floats) -> Floats:
    """In the arm's upright plane, by the law of cosines."""
    out, up = wrist - shoulder
    span = math.hypot(out, up)
    cosine = (_UPPER_ARM**2 + span**2 - _FOREARM**2) / (2 * _UPPER_ARM * span)
    elevation = math.atan2(up, out) + math.acos(np.clip(cosine, -1, 1))
    return np.asarray(shoulder + _UPPER_ARM * np.array([math.cos(elevation), math.sin(elevation)]))


def _other_side(side: float) -> float:
    """Of the right triangle whose hypotenuse is the arm at full stretch."""
    return math.sqrt(max(0, (_LONGEST_SPAN - _SPARE_SPAN) ** 2 - side**2))
