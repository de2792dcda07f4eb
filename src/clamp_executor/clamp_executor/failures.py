"""Why a motion could not be done. Each kind is a value, in metres, whose text is written for the user."""

import math
from dataclasses import dataclass
from typing import Literal

from clamp_core.arrays import Vector3
from clamp_core.errors import ExecutionError

MAX_STOPS = 10
"""A task ends once something has come near the arm's path this often in a row."""


@dataclass(frozen=True)
class Blocked:
    """Something stands where the gripper, its load or a link would go."""

    by: str | None
    """The entity, unless it is depth that none explains."""
    near: tuple[float, float]
    of_unknown_height: bool = False
    behind: str = ""
    """If nothing is seen there, what hides the place."""

    def __str__(self) -> str:
        if self.behind:
            return (
                f"the arm would have to pass behind {self.behind}, where the camera cannot see. "
                "Move that. Or, if nothing stands there, let a person vouch for it by approving the plan."
            )
        told = f"{self.by or 'something'} is in the way near ({self.near[0]:.2f}, {self.near[1]:.2f})"
        if not self.of_unknown_height:
            return told
        cause = "Its top is outside the image, so it may be of any height."
        return f"{told}. {cause} Move it, or tilt the camera up."


@dataclass(frozen=True)
class OutOfReach:
    position: Vector3

    def __str__(self) -> str:
        distance = in_cm(math.hypot(*self.position))
        return f"{_point(self.position)} is out of the arm's reach, {distance} from its base"


@dataclass(frozen=True)
class NoPath:
    """Both ends of a move are free, but no way between them was found."""

    position: Vector3
    obstacle: "Failure | None" = None
    """What stands on the straight way."""

    def __str__(self) -> str:
        if isinstance(self.obstacle, Blocked | KeptOut):
            return f"no way round was found: {self.obstacle}"
        return f"no way to {_point(self.position)} was found within the arm's limits"


@dataclass(frozen=True)
class Intruded:
    """The arm stopped, since the camera showed something new near the rest of its path."""

    position: Vector3

    def __str__(self) -> str:
        return f"something came near the arm's path at {_point(self.position)}"


@dataclass(frozen=True)
class OutOfBounds:
    """The cell's limits do not let the tool go there."""

    position: Vector3
    bound: Literal["workspace", "tool's box", "table"]

    def __str__(self) -> str:
        if self.bound == "table":
            return f"{_point(self.position)} is too close to the table, or under it"
        return f"{_point(self.position)} is outside the {self.bound}"


@dataclass(frozen=True)
class KeptOut:
    box: int
    """Counted from 1, in the order of the cell's file."""
    name: str = ""
    """If it is another program's obstacle."""

    def __str__(self) -> str:
        return f"the arm or its load would enter {self.name or f'keep-out box {self.box}'}"


@dataclass(frozen=True)
class TooWideToGrasp:
    thing: str
    width: float
    limit: float

    def __str__(self) -> str:
        return f"{self.thing} is {in_cm(self.width)} wide, and the gripper takes {in_cm(self.limit)}"


@dataclass(frozen=True)
class DoesNotFit:
    thing: str
    container: str
    size: float
    limit: float
    dimension: Literal["length", "height"]

    def __str__(self) -> str:
        if self.dimension == "height":
            limit = in_cm(self.limit)
            return f"{self.thing} is {in_cm(self.size)} tall, and {self.container} closes over {limit}"
        return f"{self.thing} ({in_cm(self.size)}) does not fit in {self.container} ({in_cm(self.limit)})"


@dataclass(frozen=True)
class DoesNotFitTurned:
    """An opening that is not round is too small, however the thing is turned."""

    thing: str
    container: str
    size: tuple[float, ...]
    limit: tuple[float, ...]

    def __str__(self) -> str:
        size, limit = in_cm(*self.size), in_cm(*self.limit)
        return f"{self.thing} ({size}) does not fit in {self.container} ({limit}), however it is turned"


@dataclass(frozen=True)
class Unsuitable:
    """A thing's shape, as it is seen, rules it out."""

    thing: str
    shape: Literal["no hollow", "not flat", "cut off"]

    def __str__(self) -> str:
        if self.shape == "no hollow":
            return f"{self.thing} shows no hollow that opens upward"
        if self.shape == "not flat":
            return f"the top of {self.thing} is not flat, so nothing would stay on it"
        return f"the top of {self.thing} is outside the image. Move it into view, or tilt the camera up."


@dataclass(frozen=True)
class Jammed:
    """A lid, a drawer or a door would hit something."""

    fixture: str
    by: str | None
    from_inside: bool = False

    def __str__(self) -> str:
        if self.from_inside:
            return f"{self.by} stands too tall in {self.fixture} for it to close"
        return f"{self.by or 'something'} is in the way of {self.fixture}"


@dataclass(frozen=True)
class NoGrasp:
    thing: str
    neighbour: str = ""
    gap: float = 0.0

    def __str__(self) -> str:
        cause = f": {self.neighbour} stands {in_cm(self.gap)} from it" if self.neighbour else ""
        return f"there is no room for the fingers around {self.thing}{cause}"


@dataclass(frozen=True)
class NoRoom:
    thing: str
    where: str
    """In words: `in blue_bowl`, `on the table`."""
    measures: str = ""
    """The sizes that show why, as a clause."""

    def __str__(self) -> str:
        cause = f": {self.measures}" if self.measures else ""
        return f"there is no room for {self.thing} {self.where}{cause}"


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
class HalfDone:
    """A motion that is counted from where the last left off, as a knob's turn is, must not be repeated."""

    reason: str

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class OtherFailure:
    """Any other `ExecutionError`, such as one from a driver or a user's skill."""

    reason: str

    def __str__(self) -> str:
        return self.reason


Failure = (
    Blocked
    | OutOfReach
    | NoPath
    | Intruded
    | OutOfBounds
    | KeptOut
    | TooWideToGrasp
    | DoesNotFit
    | DoesNotFitTurned
    | Unsuitable
    | Jammed
    | NoGrasp
    | NoRoom
    | MissedGrasp
    | Slipped
    | HalfDone
    | OtherFailure
)


@dataclass(frozen=True)
class Fall:
    """The gripper cannot go low enough to set a thing down. That is no failure if a person agrees."""

    thing: str
    container: str
    height: float
    is_avoidable: bool = False
    """Put down and grasped from straight above, it might go lower."""

    def __str__(self) -> str:
        return f"{self.thing} will fall up to {in_cm(self.height)} into {self.container}"


class FailureError(ExecutionError):
    """Carries a failure up to the loop."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(str(failure))
        self.failure = failure


class PlacingError(FailureError):
    """A thing could be picked up, but with no grasp could it then be put where it is to go."""


def culprit_of(failure: Failure) -> str | None:
    """The entity that is in the way, if the failure names one."""
    cause = failure.obstacle if isinstance(failure, NoPath) else failure
    return cause.by if isinstance(cause, Blocked | Jammed) else None


def is_of_size_or_shape(failure: Failure) -> bool:
    """Whether the cause would stay, however the thing were held."""
    return isinstance(failure, NoRoom | DoesNotFit | DoesNotFitTurned | Unsuitable | OutOfBounds)


def _point(position: Vector3) -> str:
    x, y, z = position
    return f"({x:.2f}, {y:.2f}, {z:.2f})"


def in_cm(*metres: float) -> str:
    """One length, or several, as in 13.0 by 2.0 cm."""
    return " by ".join(f"{100 * length:.1f}" for length in metres) + " cm"
