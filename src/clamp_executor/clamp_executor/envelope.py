"""Where an xArm7 can take a tool that points down, and the space that its links then fill."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from clamp_core.arrays import Floats
from clamp_core.cell import ArmSettings

_NEAREST_REACH = 0.17
_SHOULDER_HEIGHT = 0.267
# From the wrist's centre, the flange is this far out and this far down.
_FLANGE_OUT, _FLANGE_DOWN = 0.076, 0.097
# The upper arm and forearm in line span 0.649 m; near that the joints would race.
_LONGEST_SPAN = 0.64
_SPARE_SPAN = 0.004


@dataclass(frozen=True)
class ArmEnvelope:
    tool_offset: float = ArmSettings().tool_offset
    """From the flange to the fingertips."""

    def within_reach(self, position: Sequence[float] | Floats) -> bool:
        radius = math.hypot(position[0], position[1])
        span = math.hypot(radius - _FLANGE_OUT, position[2] + self._wrist_rise)
        return radius >= _NEAREST_REACH and span <= _LONGEST_SPAN

    def highest_at(self, radius: float) -> float:
        """Within reach by a little, since the arm never stops exactly where it is sent."""
        return _other_side(radius - _FLANGE_OUT) - self._wrist_rise

    def farthest_at(self, height: float) -> float:
        return _other_side(height + self._wrist_rise) + _FLANGE_OUT

    @property
    def _wrist_rise(self) -> float:
        """The wrist's height over the shoulder when the tool is at z = 0."""
        return self.tool_offset + _FLANGE_DOWN - _SHOULDER_HEIGHT


def _other_side(side: float) -> float:
    return math.sqrt(max(0, (_LONGEST_SPAN - _SPARE_SPAN) ** 2 - side**2))
