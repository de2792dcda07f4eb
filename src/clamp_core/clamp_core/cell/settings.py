"""The settings of a robot cell: its arm, its camera, and where the arm may go. Metres, in the base frame."""

import math
import os
import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from clamp_core.cell.address import Address, emulator_page
from clamp_core.cell.fixtures import Fixture
from clamp_core.cell.places import Rack, ZoneSettings
from clamp_core.cell.workspace import Workspace
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.plan import Source
from clamp_core.robot.files import DEFAULT_ROBOT, load_robot, locate_robot
from clamp_core.robot.model import Robot
from clamp_core.robot.spacer import with_tool_offset
from clamp_core.scene import TABLE
from clamp_core.schemas import LOWER_CASE, Metres, Point, Section, read_yaml

MAX_FIXTURES = 20
_LONGEST_NAME = 60
_XARMS = {"gripper": DEFAULT_ROBOT, "gripper_g2": "xarm7_g2", "keep": DEFAULT_ROBOT}
# Unless it has a limit of its own, a joint turns no faster than would give `speed` this far from its axis.
_JOINT_LEVER = 0.2


def _as_name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", text) or len(text) > _LONGEST_NAME:
        raise ValueError(
            f"a name is a letter followed by letters, digits, _ and -, up to {_LONGEST_NAME} in all"
        )
    return text.lower()


SettingName = Annotated[str, AfterValidator(_as_name)]


class Box(Section):
    low: Point
    high: Point

    @model_validator(mode="after")
    def _in_order(self) -> "Box":
        if not all(low < high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("each of low's x, y and z must be below high's")
        return self


class Limits(Section):
    speed: float = Field(default=0.1, ge=0.01, le=0.5)
    joint_speed: float | None = Field(default=None, ge=0.05, le=3.2)
    """Radians a second. `fastest_joint` is the limit that holds."""
    longest_move: float = Field(default=0.1, ge=0.02, le=0.15)
    """How far the arm may go on one command, and so after this program is gone."""
    table_height: Metres = 0.0
    tool_box: Box = Box(low=(-0.15, -0.55, -0.05), high=(0.75, 0.5, 0.55))
    keep_out: tuple[Box, ...] = ()
    viewing_pose: Point = (-0.04, -0.4, 0.2)
    """Beside the base, where neither the arm nor its load hides the table."""
    viewing_yaw: float = Field(default=-math.pi, ge=-math.tau, le=math.tau)
    """The direction in which the fingers close there. It turns the image of a camera on the wrist."""

    @property
    def fastest_joint(self) -> float:
        """Radians a second."""
        return self.speed / _JOINT_LEVER if self.joint_speed is None else self.joint_speed


SIMULATED_LIMITS = Limits.model_construct(speed=0.45, longest_move=2.0)
"""Nothing can be hurt in the simulator, so it runs at a watchable pace."""


class ArmSettings(Section):
    """The defaults are those of the xArm Gripper."""

    tool_offset: float = Field(default=0.172, ge=0, le=0.5)
    payload: float = Field(default=0.82, ge=0, le=3.5)
    payload_center: Point = (0.0, 0.0, 0.048)
    collision_sensitivity: int = Field(default=3, ge=0, le=5)
    without_collision_detection: bool = False
    self_collision_model: Annotated[Literal["gripper", "gripper_g2", "keep"], LOWER_CASE] = "gripper"
    """The tool that the controller keeps clear of the arm's links. `keep` leaves what its app has set."""

    @model_validator(mode="after")
    def _detects_collisions(self) -> "ArmSettings":
        if self.collision_sensitivity == 0 and not self.without_collision_detection:
            raise ValueError(
                "sensitivity 0 turns collision detection off; use 1 to 5, or set without_collision_detection"
            )
        return self


class CameraSettings(Section):
    calibration: Path | None = None
    serial: str = ""
    width: int = Field(default=1280, gt=0)
    height: int = Field(default=720, gt=0)
    rate: int = Field(default=15, gt=0)


class RecordSettings(Section):
    folder: Path | None = None
    warn_gigabytes: float = Field(default=2, gt=0)


def _as_mapping(value: object) -> object:
    """An empty list will do for none. Names are lowered later, so they must differ by more."""
    if isinstance(value, dict) and len({str(name).lower() for name in value}) < len(value):
        raise ValueError("two names differ only in letter case")
    return value or {}


class CellConfig(Section):
    """All that a cell's YAML file can say. config/cell.yaml explains each key."""

    version: Literal["1"] = "1"
    robot: str = ""
    """A bundled robot's name, or the path of a robot file. By default, the xArm7 of `arm`."""
    robot_ip: str = ""
    arm: ArmSettings = ArmSettings()
    limits: Limits = Limits()
    camera: CameraSettings = CameraSettings()
    workspace: Box = Box(low=Workspace.low, high=Workspace.high)
    approval: bool = True
    approval_timeout: float = Field(default=120, gt=0, le=3600)
    graspgen: str = ""
    graspgen_tool_depth: float | None = Field(default=None, ge=0, le=0.5)
    """Used only if the server's gripper is not one of GraspGen's own."""
    fixtures: Annotated[
        dict[SettingName, Fixture], BeforeValidator(_as_mapping), Field(max_length=MAX_FIXTURES)
    ] = {}
    racks: Annotated[
        dict[SettingName, Rack], BeforeValidator(_as_mapping), Field(max_length=MAX_FIXTURES)
    ] = {}
    zones: Annotated[
        dict[SettingName, ZoneSettings], BeforeValidator(_as_mapping), Field(max_length=MAX_FIXTURES)
    ] = {}
    skills: Annotated[dict[SettingName, Path], BeforeValidator(_as_mapping)] = {}
    """For each of the user's own, the Python file that has a function of that name."""
    records: RecordSettings = RecordSettings()

    @model_validator(mode="after")
    def _names_differ(self) -> "CellConfig":
        names = [*self.fixtures, *self.racks, *self.zones]
        if TABLE in names:
            raise ValueError(f"a fixture cannot be named '{TABLE}', nor can a rack or a zone")
        if len(set(names)) < len(names):
            raise ValueError(
                f"'{max(names, key=names.count)}' names two fixtures, racks or zones. Rename one"
            )
        return self

    @property
    def work_box(self) -> Workspace:
        zones = tuple(zone.named(name) for name, zone in self.zones.items())
        return Workspace(
            self.workspace.low,
            self.workspace.high,
            tuple(self.fixtures.items()),
            tuple(self.racks.items()),
            zones,
        )

    def robot_model(self) -> Robot:
        """Raises `InputError` if the robot's files are missing or faulty."""
        name = self.robot or _XARMS[self.arm.self_collision_model]
        robot = load_robot(name)
        if name.lower() in _XARMS.values():
            return with_tool_offset(robot, self.arm.tool_offset)
        return robot

    def with_robot(self, name_or_path: str) -> "CellConfig":
        """Returns a copy with that robot. An empty name keeps the configured one."""
        return self.model_copy(update={"robot": name_or_path or self.robot})

    def with_usual_viewing_pose(self, pose: Point, yaw: float) -> "CellConfig":
        """Returns a copy with that viewing pose, unless the configuration gives its own."""
        if "viewing_pose" in self.limits.model_fields_set:
            return self
        limits = self.limits.model_copy(update={"viewing_pose": pose, "viewing_yaw": yaw})
        return self.model_copy(update={"limits": limits})

    def at_simulated_speed(self) -> "CellConfig":
        """Returns a copy with the simulator's speeds and length of move, and its other limits unchanged."""
        pace = {key: getattr(SIMULATED_LIMITS, key) for key in ("speed", "joint_speed", "longest_move")}
        return self.model_copy(update={"limits": self.limits.model_copy(update=pace)})

    def with_records_in(self, folder: Path | None) -> "CellConfig":
        """Returns a copy that records runs in `folder`. None keeps the configured folder."""
        records = self.records.model_copy(update={"folder": folder or self.records.folder})
        return self.model_copy(update={"records": records})

    def with_simulated_fixtures(self, text: str) -> "CellConfig":
        """`text` is a configuration that the simulator wrote. The user's own entries come first."""
        simulated = read_yaml(Source(text, "the simulator's fixtures"), CellConfig)
        taught = {"fixtures": self.fixtures or simulated.fixtures, "zones": simulated.zones | self.zones}
        return self.model_copy(update=taught)

    def with_fixtures_of_emulator(self, address: Address) -> "CellConfig":
        return self.with_simulated_fixtures(emulator_page(address, "fixtures"))


def cell_config_from(setting: str) -> CellConfig:
    """For a parameter or a launch argument, which no shell has expanded. If it is empty, the defaults."""
    return read_cell_config(Path(os.path.expanduser(setting))) if setting else CellConfig()  # noqa: PTH111


def read_cell_config(path: Path) -> CellConfig:
    """Reads a cell's YAML file, or raises `InputError`. Paths in it are taken from the file's folder."""
    source = read_source(path)
    # A file cut short must not quietly lose its keep-out boxes.
    if not source.text.strip():
        raise InputError(f"{path} is empty. Start from config/cell.yaml.")
    config = read_yaml(source, CellConfig)

    def beside(given: Path | None) -> Path | None:
        if given is None:
            return None
        # Path.expanduser raises for an unknown user, where a shell leaves the name as it is.
        return path.parent / os.path.expanduser(given)  # noqa: PTH111

    return config.model_copy(
        update={
            "robot": locate_robot(config.robot, path.parent) if config.robot else "",
            "camera": config.camera.model_copy(update={"calibration": beside(config.camera.calibration)}),
            "records": config.records.model_copy(update={"folder": beside(config.records.folder)}),
            "skills": {name: beside(file) for name, file in config.skills.items()},
        }
    )
