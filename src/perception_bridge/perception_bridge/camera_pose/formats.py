"""The camera's pose as other tools save it: easy_handeye, easy_handeye2 and `static_transform_publisher`."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, FiniteFloat
from scipy.spatial.transform import Rotation

from clamp_core.errors import InputError
from clamp_core.plan import Source
from clamp_core.schemas import LOWER_CASE, read_yaml
from clamp_core.schemas.document import read_document
from perception_bridge.camera_pose.launch_files import PUBLISHER, publisher_arguments

_TRANSLATION = ("--x", "--y", "--z")
_QUATERNION = ("--qx", "--qy", "--qz", "--qw")
_ANGLES = ("--roll", "--pitch", "--yaw")
_FRAMES = ("--frame-id", "--child-frame-id")


class Transform(NamedTuple):
    """As a file gives it, and not yet checked."""

    parent_frame: str
    child_frame: str
    translation: Sequence[float]
    rotation: Sequence[float]
    """A quaternion x, y, z, w."""


class _Vector(BaseModel):
    x: FiniteFloat
    y: FiniteFloat
    z: FiniteFloat


class _Quaternion(_Vector):
    w: FiniteFloat


class _Pose(BaseModel):
    translation: _Vector
    rotation: _Quaternion


class _FlatPose(_Vector):
    qx: FiniteFloat
    qy: FiniteFloat
    qz: FiniteFloat
    qw: FiniteFloat


class _Frames(BaseModel):
    robot_base_frame: str = ""
    robot_effector_frame: str = ""
    tracking_base_frame: str

    def ends(self, on_hand: bool) -> tuple[str, str]:
        """Returns the parent frame and the child frame."""
        parent = self.robot_effector_frame if on_hand else self.robot_base_frame
        return parent, self.tracking_base_frame


class _EasyHandeyeParameters(_Frames):
    eye_on_hand: bool


class _EasyHandeye2Parameters(_Frames):
    calibration_type: Annotated[Literal["eye_in_hand", "eye_on_base"], LOWER_CASE]


class _EarlyEasyHandeye(_EasyHandeyeParameters):
    transformation: _FlatPose


class _EasyHandeye(BaseModel):
    parameters: _EasyHandeyeParameters
    transformation: _FlatPose


class _EasyHandeye2(BaseModel):
    parameters: _EasyHandeye2Parameters
    transform: _Pose


def foreign_transforms(source: Source) -> list[Transform] | None:
    """Returns the transforms in another tool's file, or None if it is no such file."""
    is_launch_file = source.name.lower().endswith((".py", ".launch", ".xml"))
    names_publisher = any(PUBLISHER in line.partition("#")[0] for line in source.text.splitlines())
    if is_launch_file or names_publisher:
        return [_published(source.name, words) for words in publisher_arguments(source)]
    content = read_document(source).content
    keys = content.keys() if isinstance(content, dict) else set()
    if "transformation" in keys and "parameters" in keys:
        saved = read_yaml(source, _EasyHandeye)
        return [_from_easy_handeye(saved.parameters, saved.transformation)]
    if "transformation" in keys:
        early = read_yaml(source, _EarlyEasyHandeye)
        return [_from_easy_handeye(early, early.transformation)]
    if "transform" in keys and "parameters" in keys:
        return [_from_easy_handeye2(read_yaml(source, _EasyHandeye2))]
    return None


def _from_easy_handeye(parameters: _EasyHandeyeParameters, pose: _FlatPose) -> Transform:
    parent, child = parameters.ends(parameters.eye_on_hand)
    return Transform(parent, child, (pose.x, pose.y, pose.z), (pose.qx, pose.qy, pose.qz, pose.qw))


def _from_easy_handeye2(saved: _EasyHandeye2) -> Transform:
    parent, child = saved.parameters.ends(saved.parameters.calibration_type == "eye_in_hand")
    t = saved.transform.translation
    q = saved.transform.rotation
    return Transform(parent, child, (t.x, t.y, t.z), (q.x, q.y, q.z, q.w))


def _published(name: str, words: list[str]) -> Transform:
    if "--ros-args" in words:
        words = words[: words.index("--ros-args")]
    words = [word.strip("'\"") for word in words]
    try:
        given = _flagged(words) if words and words[0].startswith("--") else _positional(words)
        numbers = {flag: float(value) for flag, value in given.items() if flag not in _FRAMES}
        rotation = _rotation(numbers)
    except ValueError as error:
        raise InputError(f"{name}: {PUBLISHER} cannot take '{' '.join(words)}': {error}.") from error
    parent, child = (given.get(flag, "") for flag in _FRAMES)
    return Transform(parent, child, [numbers.get(flag, 0.0) for flag in _TRANSLATION], rotation)


def _flagged(words: list[str]) -> dict[str, str]:
    for flag in words[::2]:
        if flag not in (*_TRANSLATION, *_QUATERNION, *_ANGLES, *_FRAMES):
            raise ValueError(f"it has no option {flag}")
    if len(words) % 2:
        raise ValueError(f"{words[-1]} has no value")
    return dict(zip(words[::2], words[1::2], strict=True))


def _positional(words: list[str]) -> dict[str, str]:
    # The program of ROS 1's tf package takes a period after the frames.
    if words and words[-1].replace(".", "", 1).isdecimal():
        words = words[:-1]
    for rotation in (_QUATERNION, _ANGLES[::-1]):
        flags = (*_TRANSLATION, *rotation, *_FRAMES)
        if len(words) == len(flags):
            return dict(zip(flags, words, strict=True))
    raise ValueError("give x y z, then qx qy qz qw or yaw pitch roll, then the two frames")


def _rotation(numbers: dict[str, float]) -> list[float]:
    if not numbers.keys() & _ANGLES:
        return [numbers.get(flag, default) for flag, default in zip(_QUATERNION, (0, 0, 0, 1), strict=True)]
    if numbers.keys() & _QUATERNION:
        raise ValueError("give a quaternion or angles, not both")
    angles = [numbers.get(flag, 0.0) for flag in _ANGLES]
    return [float(value) for value in Rotation.from_euler("xyz", angles).as_quat()]
