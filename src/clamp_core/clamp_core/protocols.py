"""The seams between the packages."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from clamp_core.arrays import Mask, Vector3
from clamp_core.frame import Frame
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.scene import Scene

_LOWEST_YAW = -1.375 * math.pi


class FrameSource(Protocol):
    def read(self) -> Frame:
        """The newest frame."""


class Description(Protocol):
    """What an object looks like."""

    @property
    def label(self) -> str:
        """What it is, in a word or two."""

    def matches(self, phrase: str) -> bool: ...

    def resembles(self, other: "Description") -> bool:
        """Whether the two plainly look alike. It is quick, and false is no proof that they differ."""


@dataclass(frozen=True)
class KnownLabel:
    """The description of an object whose label came with its mask."""

    label: str

    def matches(self, phrase: str) -> bool:
        return phrase == self.label

    def resembles(self, other: Description) -> bool:
        return other.label == self.label


@dataclass(frozen=True, eq=False)
class Detection:
    mask: Mask
    describe: Callable[[], Description]
    """Slow, so it is called only for an object that is not being tracked yet."""


class Detector(Protocol):
    def find(self, frame: Frame) -> list[Detection]:
        """One detection for each object. Their masks do not overlap."""


class Perceiver(Protocol):
    def perceive(self, phrases: Sequence[str] = ()) -> Scene:
        """The scene in a fresh frame, with the phrases that each entity matches."""


class Planner(Protocol):
    def parse(self, instruction: str) -> tuple[str, ...]:
        """The phrases to look for: those of the instruction, and the labels that give entities a type."""

    def plan(self, request: PlanRequest) -> PlanResult:
        """A valid plan or the reason why there is none. Raises `InputError` for malformed input."""

    def check(self, request: PlanRequest, steps: Sequence[Step]) -> PlanResult:
        """Validates a plan from anywhere, and fills in its steps as `plan` does. The goal is optional."""


@dataclass(frozen=True)
class ToolPose:
    """The point between the fingertips, in the base frame, with the gripper pointing straight down."""

    position: Vector3
    yaw: float = 0.0
    """Direction, about z, of the line along which the fingers close."""


def unwound(yaw: float) -> float:
    """The same direction, within the one turn that the wrist is kept in."""
    return (yaw - _LOWEST_YAW) % math.tau + _LOWEST_YAW


def mid_range(yaw: float) -> float:
    """The fingers are alike, so of the two ways round this leaves room to turn a load either way."""
    return yaw % math.pi - math.pi


class Arm(Protocol):
    """Each call blocks until it is done, and raises `ExecutionError` if it cannot be."""

    def pose(self) -> ToolPose: ...

    def move(self, target: ToolPose, speed: float) -> None:
        """Move the tool in a straight line, at up to `speed` metres a second."""

    def grip(self, width: float) -> None:
        """Open or close the fingers to `width`, or until an object stops them."""

    def finger_gap(self) -> float: ...

    def stop(self) -> None: ...
