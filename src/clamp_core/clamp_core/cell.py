"""The settings of a robot cell: its arm, its camera, and where the arm may go. Metres, in the base frame."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from clamp_core.config import Workspace
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.schemas import read_yaml

Metres = Annotated[FiniteFloat, Field(ge=-2, le=2)]
Point = tuple[Metres, Metres, Metres]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Box(_Section):
    low: Point
    high: Point

    @model_validator(mode="after")
    def _in_order(self) -> "Box":
        if not all(low < high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("each of low's x, y and z must be below high's")
        return self


class Limits(_Section):
    speed: float = Field(default=0.1, ge=0.01, le=0.5)
    longest_move: float = Field(default=0.1, ge=0.02, le=0.15)
    """How far the arm may go on one command, and so after this program is gone."""
    table_height: Metres = 0.0
    tool_box: Box = Box(low=(-0.15, -0.55, -0.05), high=(0.75, 0.5, 0.55))
    keep_out: tuple[Box, ...] = ()
    viewing_pose: Point = (-0.04, -0.4, 0.2)
    """Beside the base, where neither the arm nor its load hides the table."""


SIMULATED_LIMITS = Limits.model_construct(speed=0.45, longest_move=2.0)
"""Nothing can be hurt in the simulator, so it runs at a watchable pace."""


class ArmSettings(_Section):
    """The defaults are those of the xArm Gripper."""

    tool_offset: float = Field(default=0.172, ge=0, le=0.5)
    payload: float = Field(default=0.82, ge=0, le=3.5)
    payload_center: Point = (0.0, 0.0, 0.048)
    collision_sensitivity: int = Field(default=3, ge=0, le=5)
    without_collision_detection: bool = False

    @model_validator(mode="after")
    def _detects_collisions(self) -> "ArmSettings":
        if self.collision_sensitivity == 0 and not self.without_collision_detection:
            raise ValueError(
                "sensitivity 0 turns collision detection off; use 1 to 5, or set without_collision_detection"
            )
        return self


class CameraSettings(_Section):
    calibration: Path | None = None
    serial: str = ""
    width: int = Field(default=1280, gt=0)
    height: int = Field(default=720, gt=0)
    rate: int = Field(default=15, gt=0)


class CellConfig(_Section):
    version: Literal["1"] = "1"
    robot_ip: str = ""
    arm: ArmSettings = ArmSettings()
    limits: Limits = Limits()
    camera: CameraSettings = CameraSettings()
    workspace: Box = Box(low=Workspace.low, high=Workspace.high)
    approval: bool = True
    approval_timeout: float = Field(default=120, gt=0, le=3600)
    graspgen: str = ""
    graspgen_tool_depth: float = Field(default=0.105, ge=0, le=0.5)

    @property
    def work_box(self) -> Workspace:
        return Workspace(self.workspace.low, self.workspace.high)


def read_cell_config(path: Path) -> CellConfig:
    """A calibration's path is taken from the file's folder."""
    # A file cut short must not quietly lose its keep-out boxes.
    if not (source := read_source(path)).text.strip():
        raise InputError(f"{path} is empty. Start from config/cell.yaml.")
    config = read_yaml(source, CellConfig)
    if config.camera.calibration is None:
        return config
    camera = config.camera.model_copy(
        update={"calibration": path.parent / config.camera.calibration.expanduser()}
    )
    return config.model_copy(update={"camera": camera})
