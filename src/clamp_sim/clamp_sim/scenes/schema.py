"""The keys of a scene file. Metres, radians and kilograms, in the robot's base frame."""

import math
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, model_validator

from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.places import HoleCount, ZoneSettings
from clamp_core.cell.settings import MAX_FIXTURES, SettingName
from clamp_core.schemas import LOWER_CASE, Point, Section
from clamp_sim.camera_setup import USUAL_NOISE, USUAL_PLACE, USUAL_TARGET, WRIST_PLACE, CameraSetup

MAX_THINGS = 40
MAX_ZONES = 20
SMALLEST_SIDE = 0.002
LARGEST_SIDE = 1.0
_FURTHEST = 2.0
_LOWEST_CAMERA = 0.05
_NEAREST_TARGET = 0.1
_LONGEST_BRACKET = 0.4

ThingKind = Literal["apple", "orange", "lemon", "banana", "donut", "block", "bowl", "mug", "plate"]
ShapeName = Literal["box", "cylinder", "sphere", "bin", "tube", "shelf", "rack"]
ColorName = Literal[
    "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "gray", "grey", "white"
]


def _as_side(length: float) -> float:
    if not SMALLEST_SIDE <= length <= LARGEST_SIDE:
        raise ValueError(f"give it in metres, from {SMALLEST_SIDE:g} to {LARGEST_SIDE:g}, not {length:g}")
    return length


def _as_coordinate(value: float) -> float:
    if abs(value) > _FURTHEST:
        raise ValueError(f"{value:g} is far off the table. Give it in metres")
    return value


def _as_radians(angle: float) -> float:
    if abs(angle) > math.tau + 0.01:
        raise ValueError(f"give it in radians: {angle:g} degrees are {math.radians(angle):.3f}")
    return angle


def _as_mapping(value: object) -> object:
    """Names are lowered later, so they must differ by more than letter case."""
    if not isinstance(value, dict):
        return value or {}
    spellings: dict[str, str] = {}
    for name in value:
        first = spellings.setdefault(name.lower(), name)
        if first != name:
            raise ValueError(f"'{first}' and '{name}' differ only in letter case. Rename one")
    return value


Side = Annotated[FiniteFloat, AfterValidator(_as_side)]
Coordinate = Annotated[FiniteFloat, AfterValidator(_as_coordinate)]
Radians = Annotated[FiniteFloat, AfterValidator(_as_radians)]
SmallError = Annotated[FiniteFloat, Field(ge=-0.2, le=0.2)]
_NAMED = BeforeValidator(_as_mapping)


class ThingEntry(Section):
    kind: Annotated[ThingKind, LOWER_CASE] | None = None
    shape: Annotated[ShapeName, LOWER_CASE] | None = None
    size: tuple[Side, Side, Side] | None = None
    holes: tuple[HoleCount, HoleCount] | None = None
    hole_width: Side | None = None
    mesh: Path | None = None
    scale: Annotated[FiniteFloat, Field(gt=0)] | None = None
    at: tuple[Coordinate, Coordinate] | None = None
    yaw: Radians | None = None
    atop: Annotated[str, LOWER_CASE] | None = None
    inside: Annotated[str, LOWER_CASE] | None = None
    color: Annotated[ColorName, LOWER_CASE] | None = None
    mass: Annotated[FiniteFloat, Field(ge=0.001, le=50)] | None = None
    fixed: bool = False

    @property
    def base(self) -> str | None:
        """The name of what it starts on or in, unless that is the table."""
        return self.inside if self.atop is None else self.atop

    @property
    def base_key(self) -> str:
        return "inside" if self.atop is None else "atop"

    @model_validator(mode="after")
    def _keys_fit_together(self) -> "ThingEntry":
        self._require_one_of("kind", "shape", "mesh")
        self._require_one_of("at", "atop", "inside")
        self._require_only_with("size", "a shape", self.shape is not None)
        self._require_only_with("holes", "a rack", self.shape == "rack")
        self._require_only_with("hole_width", "a rack", self.shape == "rack")
        if self.scale is not None and self.mesh is None:
            raise ValueError("only a mesh takes 'scale'. Remove it")
        return self

    def _require_one_of(self, *keys: str) -> None:
        given = [f"'{key}'" for key in keys if getattr(self, key) is not None]
        if not given:
            raise ValueError(f"give it '{keys[0]}', '{keys[1]}' or '{keys[2]}'")
        if len(given) > 1:
            raise ValueError(f"it has {' and '.join(given)}. Keep only one")

    def _require_only_with(self, key: str, owner: str, is_owner: bool) -> None:
        is_given = getattr(self, key) is not None
        if is_owner and not is_given:
            raise ValueError(f"{owner} needs '{key}'. Add it")
        if is_given and not is_owner:
            raise ValueError(f"only {owner} takes '{key}'. Remove it")


class CalibrationErrorEntry(Section):
    offset: tuple[SmallError, SmallError, SmallError] = (0.0, 0.0, 0.0)
    rotation: tuple[SmallError, SmallError, SmallError] = (0.0, 0.0, 0.0)

    @model_validator(mode="before")
    @classmethod
    def _from_offset_alone(cls, value: object) -> object:
        """A list is the offset. One number is its length, shared evenly among the axes."""
        if isinstance(value, str):
            try:
                value = [float(value) / math.sqrt(3)] * 3
            except ValueError:
                raise ValueError("give a length in metres, [x, y, z], or 'offset' and 'rotation'") from None
        return {"offset": value} if isinstance(value, list) else value


class CameraEntry(Section):
    on: Annotated[Literal["stand", "wrist"], LOWER_CASE] = "stand"
    at: Point | None = None
    looks_at: Point | None = None
    noise: float = Field(default=USUAL_NOISE, ge=0, le=0.05)
    artefacts: bool = False
    calibration_error: CalibrationErrorEntry = CalibrationErrorEntry()

    @property
    def setup(self) -> CameraSetup:
        is_on_wrist = self.on == "wrist"
        x, y, z = self.at or (WRIST_PLACE if is_on_wrist else USUAL_PLACE)
        # On the wrist, it looks the way the fingers point.
        target = self.looks_at or ((x, y, z + 1) if is_on_wrist else USUAL_TARGET)
        error = self.calibration_error
        return CameraSetup(
            (x, y, z), target, self.noise, error.offset, error.rotation, is_on_wrist, self.artefacts
        )

    @model_validator(mode="after")
    def _can_see(self) -> "CameraEntry":
        setup = self.setup
        if setup.is_on_wrist and math.hypot(*setup.place) > _LONGEST_BRACKET:
            raise ValueError(
                f"on the wrist, 'at' is in the tool's frame, within {_LONGEST_BRACKET} m of the fingertips"
            )
        if not setup.is_on_wrist and setup.place[2] < _LOWEST_CAMERA:
            raise ValueError(f"'at' must be at least {_LOWEST_CAMERA} m above the table, whose top is z = 0")
        if math.dist(setup.place, setup.target) < _NEAREST_TARGET:
            raise ValueError(f"'at' and 'looks_at' must be at least {_NEAREST_TARGET} m apart")
        return self


class ZoneEntry(ZoneSettings):
    x: tuple[Coordinate, Coordinate]
    y: tuple[Coordinate, Coordinate]


class FixtureEntry(Fixture):
    taught: bool = True
    """If not, the robot must find out by looking how it opens."""


class SceneFile(Section):
    version: Literal["1"] = "1"
    instruction: str = ""
    goal: str = ""
    robot: str = ""
    things: Annotated[dict[SettingName, ThingEntry], _NAMED, Field(max_length=MAX_THINGS)]
    fixtures: Annotated[dict[SettingName, FixtureEntry], _NAMED] = Field(default={}, max_length=MAX_FIXTURES)
    zones: Annotated[dict[SettingName, ZoneEntry], _NAMED] = Field(default={}, max_length=MAX_ZONES)
    camera: CameraEntry = CameraEntry()
