"""Calibration views in a folder: `NAME.png`, and `NAME.yaml` with the lens and the flange's pose."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel, PositiveFloat

from clamp_core.arrays import Floats, Pixels
from clamp_core.files import read_source, write_text
from clamp_core.frame import Intrinsics
from clamp_core.pictures import read_picture, write_picture
from clamp_core.schemas import read_yaml
from perception_bridge.camera_pose.calibration import BASE_FRAME, FLANGE_FRAME, Calibration


class CalibrationView(NamedTuple):
    color: Pixels
    lens: Intrinsics
    flange: Floats
    """Its 4x4 pose in the robot's base."""


class _Notes(BaseModel):
    lens: tuple[PositiveFloat, PositiveFloat, PositiveFloat, PositiveFloat]
    """fx, fy, cx, cy."""
    flange: Calibration


def save_view(view: CalibrationView, folder: Path) -> None:
    """Writes the view under the first free number."""
    names = (f"view-{number:02}" for number in count(1))
    name = next(name for name in names if not any(folder.glob(f"{name}.*")))
    path = folder / f"{name}.png"
    lens = view.lens
    notes = _Notes(
        lens=(lens.fx, lens.fy, lens.cx, lens.cy),
        flange=Calibration.of(BASE_FRAME, FLANGE_FRAME, view.flange),
    )
    # The notes come first, since a picture without them would spoil every later solve.
    write_text(path.with_suffix(".yaml"), yaml.safe_dump(notes.model_dump(mode="json")))
    write_picture(path, Image.fromarray(view.color))


def read_views(folder: Path) -> Iterator[CalibrationView]:
    """Yields the views in the order of their names. Raises `InputError` for one that cannot be read."""
    for path in sorted(folder.glob("*.png")):
        notes = read_yaml(read_source(path.with_suffix(".yaml")), _Notes)
        yield CalibrationView(
            np.array(read_picture(path).convert("RGB")), Intrinsics(*notes.lens), notes.flange.pose
        )
