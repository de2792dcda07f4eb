"""The file in which taught things are kept."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.files import read_text, state_path, write_text

MAX_THINGS = 40
MAX_VIEWS = 5
NAME_PATTERN = r"^[a-z][a-z0-9]*(_[a-z0-9]+)*$"
MAX_NAME = 60

_MOST_POINTS = 2000
_FEWEST_POINTS = 20
_Millimetres = Annotated[int, Field(ge=-1000, le=1000)]
_Share = Annotated[float, Field(ge=-1, le=1)]


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class View(_Stored):
    points: list[tuple[_Millimetres, _Millimetres, _Millimetres]] = Field(
        min_length=_FEWEST_POINTS, max_length=_MOST_POINTS
    )
    """Of the surface that was seen, about its middle, with z up."""
    color: tuple[_Share, _Share, _Share]
    matcher: str = ""
    picture: list[_Share] = Field(default_factory=list)
    """The close-up as that matcher embeds it. Empty if there was none."""

    @staticmethod
    def of(points: Floats, color: Floats, matcher: str, picture: Floats | None) -> "View":
        """`points` are N x 3 metres in random order."""
        millimetres = np.round(1000 * (points[:_MOST_POINTS] - points.mean(axis=0))).astype(int)
        embedding = [] if picture is None else picture.astype(float).round(4).tolist()
        rgb = color.round(3).tolist()
        return View(points=millimetres.tolist(), color=rgb, matcher=matcher, picture=embedding)


_Name = Annotated[str, Field(pattern=NAME_PATTERN, max_length=MAX_NAME)]
_Views = Annotated[list[View], Field(min_length=1, max_length=MAX_VIEWS)]


class _Versioned(BaseModel):
    version: int


class _Things(_Stored):
    version: Literal[1]
    things: dict[_Name, _Views] = Field(max_length=MAX_THINGS)


def things_path(chosen: str) -> Path:
    """Returns the file that was chosen, or else this user's own."""
    return Path(chosen) if chosen else state_path("things") / "things.json"


def read_things(path: Path) -> dict[str, list[View]]:
    """Returns the views by name. Raises `InputError`."""
    text = read_text(path)
    try:
        version = _Versioned.model_validate_json(text).version
        if version > 1:
            raise InputError(f"{path} is of version {version}, and this CLAMP reads version 1. Update CLAMP.")
        return _Things.model_validate_json(text).things
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(
            f"{path} is no file of taught things ({place or 'its text'}: {first['msg']}). "
            "Name one that 'clamp teach --kind thing' wrote."
        ) from error


def write_things(path: Path, things: dict[str, list[View]]) -> None:
    write_text(path, _Things(version=1, things=things).model_dump_json())
