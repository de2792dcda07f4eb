"""All that a robot file can say. docs/reference/robots.md explains each key. Metres and radians."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from clamp_core.robot.controllers import Controllers
from clamp_core.schemas import LOWER_CASE, Point, Section

Positive = Annotated[FiniteFloat, Field(gt=0)]
Size = Annotated[FiniteFloat, Field(ge=0.001, le=0.5)]
Angle = Annotated[FiniteFloat, Field(ge=-6.3, le=6.3)]
_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Placement(Section):
    """A frame, given from a link's."""

    link: str
    xyz: Point = (0.0, 0.0, 0.0)
    rpy: tuple[Angle, Angle, Angle] = (0.0, 0.0, 0.0)


LinkOrPlacement = Annotated[
    Placement | None, BeforeValidator(lambda value: {"link": value} if isinstance(value, str) else value)
]


class ExtraShape(Placement):
    """Something on a link that the description lacks, such as a camera. It is centred on the frame."""

    shape: Annotated[Literal["box", "cylinder", "sphere"], LOWER_CASE] = "box"
    size: tuple[Size, Size, Size]

    @model_validator(mode="after")
    def _is_round(self) -> "ExtraShape":
        equal_sides = {"box": 1, "cylinder": 2, "sphere": 3}[self.shape]
        if len(set(self.size[:equal_sides])) > 1:
            raise ValueError(f"the first {equal_sides} values of a {self.shape}'s size are its diameter")
        return self


class GripperSettings(Section):
    """Of a gripper that the description has. What is left out is inferred."""

    fingers: tuple[str, str] | None = None
    joint: str = ""
    open: FiniteFloat | None = None
    shut: FiniteFloat | None = None
    mimic: dict[str, FiniteFloat] = Field(default_factory=dict)
    """Joints that follow `joint`, each with its multiplier, where the description does not say so."""
    max_gap: Size | None = None
    """Makes fixed fingers slide, and opens others no further than this."""


class PlainGripper(Section):
    """A parallel gripper for a bare arm: a box with two sliding fingers, along the z axis of `mount`."""

    mount: Annotated[
        Placement, BeforeValidator(lambda value: {"link": value} if isinstance(value, str) else value)
    ]
    body: tuple[Size, Size, Size]
    finger: tuple[Size, Size, Size]
    max_gap: Size
    mass: Positive = 1.0


class LimitSettings(Section):
    position: dict[str, tuple[FiniteFloat, FiniteFloat]] = Field(default_factory=dict)
    velocity: Annotated[tuple[Positive, ...], _ONE_OR_MORE] = ()
    acceleration: Annotated[tuple[Positive, ...], _ONE_OR_MORE] = ()


class ControllerSettings(Section):
    arm_action: str = Controllers.arm_action
    gripper_action: str = Controllers.gripper_action
    gripper_joint: str = ""
    open: FiniteFloat | None = None
    shut: FiniteFloat | None = None
    max_effort: Annotated[FiniteFloat, Field(ge=0)] = Controllers.max_effort

    @model_validator(mode="after")
    def _both_or_neither(self) -> "ControllerSettings":
        if (self.open is None) != (self.shut is None) or (self.open is not None and self.open == self.shut):
            raise ValueError("give both open and shut, with different values, or neither")
        return self


class RobotFile(Section):
    version: Literal["1"] = "1"
    extends: Annotated[str, LOWER_CASE] = ""
    """A bundled robot, whose keys hold unless this file gives them."""
    name: str = ""
    urdf: Path | None = None
    srdf: Path | None = None
    mjcf: Path | None = None
    packages: dict[str, Path] = Field(default_factory=dict)
    base: str = ""
    tool: LinkOrPlacement = None
    gripper: GripperSettings | None = None
    plain_gripper: PlainGripper | None = None
    shapes: tuple[ExtraShape, ...] = ()
    origins: dict[str, Point] = Field(default_factory=dict)
    """Where links sit on their parents, in place of what the description says."""
    home: Annotated[tuple[str, ...], _ONE_OR_MORE] = ()
    """A position for each joint, or one name of a posture."""
    limits: LimitSettings = LimitSettings()
    never_colliding: dict[str, tuple[str, ...]] | None = None
    controllers: ControllerSettings = ControllerSettings()

    @model_validator(mode="after")
    def _has_one_description(self) -> "RobotFile":
        if len([given for given in (self.urdf, self.mjcf, self.extends) if given]) != 1:
            raise ValueError("give exactly one of 'urdf', 'mjcf' and 'extends'")
        return self
