"""A frame folder's camera file, in the layouts that ROS, OpenCV, Open3D and RealSense scripts write."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from xml.etree import ElementTree

import numpy as np
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, FiniteFloat, model_validator

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.files import read_text
from clamp_core.frame import Intrinsics
from clamp_core.plan import Source
from clamp_core.schemas import read_yaml
from perception_bridge.sources.depth_units import parse_depth_unit
from perception_bridge.sources.lens import Lens, checked_lens

_SECTIONS = ("color", "color_intrinsics", "intrinsic", "intrinsics")
_SDK_MODELS = {
    "0": "none",
    "1": "modified_brown_conrady",
    "2": "inverse_brown_conrady",
    "3": "ftheta",
    "4": "brown_conrady",
    "5": "kannala_brandt4",
}
_NUMPY_SCALAR = re.compile(r"np\.float\d+\((.*)\)")
# How far from the image's middle, as a share of its size, a principal point plausibly is.
_OFF_CENTRE = 0.08


def _flattened(value: object) -> object:
    """A matrix is a list, a list of rows, or a mapping with either under `data`."""
    if isinstance(value, dict):
        value = value.get("data", value)
    if isinstance(value, str):
        value = value.split()
    if not isinstance(value, list):
        return value
    items = []
    for row in value:
        items += row if isinstance(row, list) else [row]
    # NumPy 2 prints its scalars so, and scripts that format a list pass that on.
    return [_NUMPY_SCALAR.sub(r"\1", item) if isinstance(item, str) else item for item in items]


def _spelt(*keys: str) -> Any:
    """Returns an optional field that a file may give under any of the keys."""
    return Field(default=None, validation_alias=AliasChoices(*keys))


_Numbers = Annotated[list[FiniteFloat], BeforeValidator(_flattened)]


class _Contents(BaseModel):
    width: int | None = _spelt("image_width", "width", "imagewidth")
    height: int | None = _spelt("image_height", "height", "imageheight")
    matrix: _Numbers | None = _spelt("camera_matrix", "k", "intrinsic_matrix", "cameramatrix", "mtx")
    fx: FiniteFloat | None = None
    fy: FiniteFloat | None = None
    cx: FiniteFloat | None = _spelt("cx", "ppx")
    cy: FiniteFloat | None = _spelt("cy", "ppy")
    model: str | None = _spelt("distortion_model", "model")
    fisheye_model: bool = False
    distortion: _Numbers | None = _spelt(
        "distortion_coefficients",
        "d",
        "coeffs",
        "distortion_coeffs",
        "distortion",
        "dist_coeffs",
        "dist_coeff",
        "distcoeffs",
        "dist",
    )
    k1: FiniteFloat = 0.0
    k2: FiniteFloat = 0.0
    p1: FiniteFloat = 0.0
    p2: FiniteFloat = 0.0
    k3: FiniteFloat = 0.0
    depth_unit: Annotated[float, BeforeValidator(lambda text: parse_depth_unit(str(text)))] | None = None
    depth_scale: FiniteFloat | None = None
    pose_in_base: _Numbers | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_plain_keys(cls, value: object) -> object:
        """ROS 1 writes K and D in capitals, and some tools put the colour camera in a section."""
        if not isinstance(value, dict):
            return value
        keys = {str(key).lower(): item for key, item in value.items()}
        for section in _SECTIONS:
            if isinstance(keys.get(section), dict):
                keys |= {str(key).lower(): item for key, item in keys[section].items()}
        return {key: item for key, item in keys.items() if item is not None}


@dataclass(frozen=True, eq=False)
class CameraFile:
    lens: Lens
    depth_unit: float | None
    """In metres."""
    pose_in_base: Floats | None
    """The 4x4 transform from the optical frame to the robot's base."""


def read_camera_file(path: Path, size: tuple[int, int], depth_unit: float | None = None) -> CameraFile:
    """Reads the file for images of that width and height. Raises `InputError` if it does not suit them.

    A `depth_unit` given here, in metres, replaces the file's.
    """
    contents = read_yaml(Source(_as_yaml(path), str(path)), _Contents)
    intrinsics = _intrinsics(path, contents)
    _check_size(path, contents, intrinsics, size)
    model = "fisheye" if contents.fisheye_model else contents.model or ""
    distortion = contents.distortion or [contents.k1, contents.k2, contents.p1, contents.p2, contents.k3]
    lens = checked_lens(str(path), size, intrinsics, _SDK_MODELS.get(model, model), distortion)
    return CameraFile(lens, depth_unit or _depth_unit(path, contents), _pose(path, contents.pose_in_base))


def _as_yaml(path: Path) -> str:
    text = read_text(path)
    if path.suffix.lower() == ".xml":
        return _xml_as_json(path, text)
    # OpenCV's first line is no valid YAML, and Open3D indents its JSON with tabs.
    text = re.sub(r"\A\s*%YAML:.*", "", text).expandtabs(2)
    # An echo of a topic has one document for each message.
    first_key = re.search(r"^\w", text, re.MULTILINE)
    end = text.find("\n---", first_key.start()) if first_key else -1
    return text[:end] if end >= 0 else text


def _xml_as_json(path: Path, text: str) -> str:
    try:
        storage = ElementTree.fromstring(text.strip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}. Save it again.") from error
    return json.dumps({node.tag: (node.findtext("data") or node.text or "").strip() for node in storage})


def _intrinsics(path: Path, contents: _Contents) -> Intrinsics:
    if contents.matrix is None:
        if contents.fx is None or contents.fy is None or contents.cx is None or contents.cy is None:
            raise InputError(
                f"{path} has no camera matrix. Give it image_width, image_height and "
                "camera_matrix: {data: [fx, 0, cx, 0, fy, cy, 0, 0, 1]}."
            )
        return Intrinsics(contents.fx, contents.fy, contents.cx, contents.cy)
    if len(contents.matrix) != 9:
        raise InputError(
            f"{path}: the camera matrix has {len(contents.matrix)} values. "
            "Give [fx, 0, cx, 0, fy, cy, 0, 0, 1], in pixels."
        )
    matrix = np.reshape(contents.matrix, (3, 3))
    # Open3D lists the matrix column by column.
    if not matrix[:2, 2].any():
        matrix = matrix.T
    (fx, _, cx), (_, fy, cy), _ = matrix.tolist()
    return Intrinsics(fx, fy, cx, cy)


def _check_size(path: Path, contents: _Contents, intrinsics: Intrinsics, size: tuple[int, int]) -> None:
    width, height = size
    if contents.width is not None and contents.height is not None:
        if (contents.width, contents.height) != size:
            raise InputError(
                f"{path} is for {contents.width}x{contents.height} images, but these are {width}x{height}. "
                "Use a matching one."
            )
    elif max(abs(intrinsics.cx / width - 0.5), abs(intrinsics.cy / height - 0.5)) > _OFF_CENTRE:
        raise InputError(
            f"{path} gives no image size, and its principal point is far from the middle of these "
            f"{width}x{height} images. If it is for them, add image_width and image_height."
        )


def _depth_unit(path: Path, contents: _Contents) -> float | None:
    """`depth_scale` is metres in a unit for RealSense, and units in a metre for Open3D."""
    scale = contents.depth_scale
    if contents.depth_unit or scale is None:
        return contents.depth_unit
    if 0 < scale <= 0.01:
        return scale
    if scale >= 100:
        return 1 / scale
    raise InputError(
        f"{path}: tools differ on what a depth_scale of {scale:g} means. Add depth_unit, such as 1mm."
    )


def _pose(path: Path, values: list[float] | None) -> Floats | None:
    if values is None:
        return None
    if len(values) == 16:
        pose = np.reshape(values, (4, 4))
        rotation = pose[:3, :3]
        is_rotation = np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01) and np.linalg.det(rotation) > 0
        if is_rotation and np.allclose(pose[3], [0, 0, 0, 1]):
            return pose
    raise InputError(f"{path}: pose_in_base must be the four rows of a rigid 4x4 transform. Correct it.")
