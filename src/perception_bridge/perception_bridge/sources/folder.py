"""A frame stored as a folder: `color.png` or `color.jpg`, `depth.png` and `camera.yaml`."""

from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.files import read_source
from clamp_core.frame import Frame, Intrinsics
from clamp_core.pictures import read_picture
from clamp_core.schemas import read_yaml

PLAUSIBLE_DEPTH = (0.05, 3.0)


class _Matrix(BaseModel):
    data: list[FiniteFloat] = Field(min_length=9, max_length=9)


class _Calibration(BaseModel):
    image_width: int
    image_height: int
    camera_matrix: _Matrix


class FolderSource:
    """Reads and checks the folder at once."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(
                f"{folder} is not a folder. A frame is a bag, or a folder with color.png, depth.png "
                "and camera.yaml."
            )
        color = read_picture(_file(folder, "color.png", "color.jpg", "color.jpeg"))
        depth = _depth(_file(folder, "depth.png"), color.size)
        intrinsics = _intrinsics(_file(folder, "camera.yaml", "camera.yml"), color.size)
        self._frame = Frame(np.array(color.convert("RGB")), depth, intrinsics)

    def read(self) -> Frame:
        return self._frame


def _file(folder: Path, *names: str) -> Path:
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if not found:
        raise InputError(f"{folder} has no {' or '.join(names[:2])}. Add it to the frame.")
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0]


def _depth(path: Path, size: tuple[int, int]) -> Floats:
    image = read_picture(path)
    if not image.mode.startswith("I"):
        raise InputError(
            f"{path} is not a 16-bit grey image (mode {image.mode}). Save raw depth in millimetres."
        )
    if image.size != size:
        raise InputError(
            f"{path} is {_size(image.size)} but the colour image is {_size(size)}. Align depth to colour."
        )
    metres = np.asarray(image, dtype=np.float32) / 1000
    if not metres.any():
        raise InputError(f"{path} holds no depth: every pixel is zero. Take the frame again.")
    typical = float(np.median(metres[metres > 0]))
    if not PLAUSIBLE_DEPTH[0] <= typical <= PLAUSIBLE_DEPTH[1]:
        raise InputError(
            f"{path} puts the scene {typical:.3g} m away, which is no tabletop. Save depth in millimetres."
        )
    return np.where(metres > 0, metres, np.nan)


def _intrinsics(path: Path, size: tuple[int, int]) -> Intrinsics:
    calibration = read_yaml(read_source(path), _Calibration)
    calibrated = (calibration.image_width, calibration.image_height)
    if calibrated != size:
        raise InputError(
            f"{path} is for {_size(calibrated)} images, but these are {_size(size)}. Use a matching one."
        )
    fx, _, cx, _, fy, cy, *_ = calibration.camera_matrix.data
    if not (fx > 1 and fy > 1 and 0 < cx < size[0] and 0 < cy < size[1]):
        raise InputError(f"{path}: camera_matrix.data must be [fx, 0, cx, 0, fy, cy, 0, 0, 1], in pixels.")
    return Intrinsics(fx, fy, cx, cy)


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
