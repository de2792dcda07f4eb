"""Why a motion could not be done. Each kind is a value whose text is written for the user."""

from dataclasses import dataclass

from clamp_core.arrays import Vector3
from clamp_core.errors import ExecutionError


@dataclass(frozen=True)
class Blocked:
    """Something stands where the gripper, its load or a link would go."""

    by: str | None
    """The entity, unless it is depth that none explains."""
    near: tuple[float, float]
    of_unknown_height: bool = False

    def __str__(self) -> str:
        told = f"{self.by or 'something'} is in the way near ({self.near[0]:.2f}, {self.near[1]:.2f})"
        if not self.of_unknown_height:
            return told
        cause = "Its top is outside the image, so it may be of any height."
        return f"{told}. {cause} Move it, or tilt the camera up."


@dataclass(frozen=True)
class OutOfReach:
    position: Vector3

    def __str__(self) -> str:
        x, y, z = self.position
        return f"({x:.2f}, {y:.2f}, {z:.2f}) is out of the arm's reach"


@dataclass(frozen=True)
class NoGrasp:
    thing: str

    def __str__(self) -> str:
        return f"there is no room for the fingers around {self.thing}"


@dataclass(frozen=True)
class NoRoom:
    thing: str
    where: str
    """In words: `in blue_bowl`, `on the table`."""

    def __str__(self) -> str:
        return f"there is no room for {self.thing} {self.where}"


@dataclass(frozen=True)
class MissedGrasp:
    thing: str

    def __str__(self) -> str:
        return f"the fingers closed without {self.thing} between them"


@dataclass(frozen=True)
class Slipped:
    thing: str

    def __str__(self) -> str:
        return f"{self.thing} slipped out of the fingers"


@dataclass(frozen=True)
class OtherFailure:
    """Any other `ExecutionError`, such as one from a driver or a user's skill."""

    reason: str

    def __str__(self) -> str:
        return self.reason


Failure = Blocked | OutOfReach | NoGrasp | NoRoom | MissedGrasp | Slipped | OtherFailure


class FailureError(ExecutionError):
    """Carries a failure up to the loop."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure
