"""Where things are looked for and put."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from clamp_core.arrays import Floats, Mask, Vector3, vector3
from clamp_core.errors import InputError

if TYPE_CHECKING:
    from clamp_core.cell.fixtures import Fixture
    from clamp_core.cell.places import Rack
    from clamp_core.scene import Zone


@dataclass(frozen=True)
class Workspace:
    """The box, in the robot's base frame, where things are looked for and put. The robot is outside it."""

    low: Vector3 = (0.2, -0.42, -0.05)
    high: Vector3 = (0.72, 0.42, 0.45)
    fixtures: tuple[tuple[str, "Fixture"], ...] = ()
    """Each with its name."""
    racks: tuple[tuple[str, "Rack"], ...] = ()
    zones: tuple["Zone", ...] = ()

    @staticmethod
    def from_corners(values: Sequence[float]) -> "Workspace":
        """Takes the lowest corner's x, y and z, then the highest's, in metres. Raises `InputError`."""
        low = np.array(values[:3])
        high = np.array(values[3:])
        if len(values) != 6 or not (low < high).all():
            raise InputError(
                "A workspace is six numbers: the lowest x, y and z, then the highest, in metres."
            )
        return Workspace(vector3(low), vector3(high))

    def contains(self, points: Floats) -> Mask:
        return np.asarray(((points >= self.low) & (points <= self.high)).all(axis=-1))
