"""The file that says where the camera is."""

import math
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat, field_validator

from clamp_core.arrays import Floats
from clamp_core.files import read_source
from clamp_core.schemas import read_yaml
from clamp_core.transforms import matrix, quaternion_of

BASE_FRAME, FLANGE_FRAME = "link_base", "link_eef"

_MAX_DISTANCE = 10


class Calibration(BaseModel):
    """The pose of `child_frame`, a frame of the camera, in `parent_frame`, a frame of the robot."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal["1"] = "1"
    parent_frame: str
    child_frame: str
    translation: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]

    @field_validator("translation")
    @classmethod
    def _in_metres(cls, value: tuple[float, ...]) -> tuple[float, ...]:
        if math.hypot(*value) > _MAX_DISTANCE:
            raise ValueError(f"it is over {_MAX_DISTANCE} m; give it in metres")
        return value

    @field_validator("rotation")
    @classmethod
    def _unit(cls, value: tuple[float, ...]) -> tuple[float, ...]:
        if abs(math.hypot(*value) - 1) > 0.01:
            raise ValueError("give a unit quaternion x, y, z, w")
        return value

    @staticmethod
    def of(parent: str, child: str, pose: Floats) -> "Calibration":
        values = {"translation": pose[:3, 3].tolist(), "rotation": quaternion_of(pose)}
        return Calibration.model_validate({"parent_frame": parent, "child_frame": child, **values})

    @property
    def pose(self) -> Floats:
        return matrix(self.translation, self.rotation)


def read_calibration(path: Path) -> Calibration:
    return read_yaml(read_source(path), Calibration)
