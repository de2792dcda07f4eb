"""The file that says where the camera is."""

import math
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError, field_validator

from clamp_core import frame
from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.schemas import read_yaml
from clamp_core.transforms import matrix, quaternion_of
from perception_bridge.camera_pose.formats import Transform, foreign_transforms

BASE_FRAME = frame.BASE_FRAME
FLANGE_FRAME = "link_eef"

_MAX_DISTANCE = 10


class Calibration(BaseModel):
    """The pose of `child_frame`, a frame of the camera, in `parent_frame`, a frame of the robot."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal["1"] = "1"
    parent_frame: str
    child_frame: str
    translation: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]

    @field_validator("parent_frame", "child_frame")
    @classmethod
    def _named(cls, value: str) -> str:
        # ROS 1 allowed a slash before a frame's name.
        name = value.strip().lstrip("/")
        if not name:
            raise ValueError("give the frame's name")
        return name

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
        """Takes the pose as a 4x4 transform, in metres."""
        values = {"translation": pose[:3, 3].tolist(), "rotation": quaternion_of(pose)}
        return Calibration.model_validate({"parent_frame": parent, "child_frame": child, **values})

    @property
    def pose(self) -> Floats:
        """The 4x4 transform from `child_frame` to `parent_frame`."""
        return matrix(self.translation, self.rotation)


def read_calibration(path: Path) -> Calibration:
    """Returns the camera's pose, or raises `InputError` if the file gives no single one.

    The file is our own, one of easy_handeye or easy_handeye2, or one that publishes static transforms.
    """
    source = read_source(path)
    transforms = foreign_transforms(source)
    if transforms is None:
        return _camera_last(read_yaml(source, Calibration))
    return _chained(path, [_camera_last(_checked(path, transform)) for transform in transforms])


def names_a_base(name: str) -> bool:
    """Whether a frame stays put when the arm moves, as far as its name tells."""
    return not _names_a_camera(name) and any(word in name.lower() for word in ("base", "world", "link0"))


def _names_a_camera(name: str) -> bool:
    return any(word in name.lower() for word in ("cam", "optical"))


def _checked(path: Path, transform: Transform) -> Calibration:
    try:
        return Calibration.model_validate(transform._asdict())
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{path}: {fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}."
        ) from error


def _camera_last(given: Calibration) -> Calibration:
    """Some publish the robot as the camera's child, so that no frame gets a second parent."""
    if _names_a_camera(given.parent_frame) and names_a_base(given.child_frame):
        return Calibration.of(given.child_frame, given.parent_frame, np.linalg.inv(given.pose))
    return given


def _chained(path: Path, links: list[Calibration]) -> Calibration:
    """A launch file may publish other frames too, and may reach the camera in several steps."""
    if not links:
        raise InputError(f"{path} starts no static_transform_publisher. Give the file that does.")
    by_child = {link.child_frame: link for link in links}
    parents = {link.parent_frame for link in links}
    ends = [link.child_frame for link in links if link.child_frame not in parents]
    ends = [name for name in ends if _names_a_camera(name)] or ends
    if len(ends) != 1 or len(by_child) < len(links):
        listed = ", ".join(f"{link.parent_frame} to {link.child_frame}" for link in links)
        raise InputError(f"{path} publishes {listed}. Give a file with only the camera's transform.")
    # Walk from the camera towards the robot.
    last = by_child.pop(ends[0])
    first = last
    pose = last.pose
    while first.parent_frame in by_child and not _is_on_robot(first.parent_frame):
        first = by_child.pop(first.parent_frame)
        pose = first.pose @ pose
    if first is last:
        return last
    return _checked(
        path, Transform(first.parent_frame, last.child_frame, pose[:3, 3].tolist(), quaternion_of(pose))
    )


def _is_on_robot(name: str) -> bool:
    return name in (BASE_FRAME, FLANGE_FRAME, "base_link")
