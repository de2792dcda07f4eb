"""Places that a person has shown the arm: zones of the table, and the holes of racks."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat, model_validator

from clamp_core.scene import Hole, Zone
from clamp_core.schemas import Metres, Point, Section

_SHORTEST_SIDE = 0.002
_LEVEL = 0.01

HoleCount = Annotated[int, Field(ge=1, le=24)]


class ZoneSettings(Section):
    """A rectangle on the table, with its sides along x and y."""

    x: tuple[Metres, Metres]
    y: tuple[Metres, Metres]

    @model_validator(mode="after")
    def _has_an_area(self) -> "ZoneSettings":
        if min(abs(first - second) for first, second in (self.x, self.y)) < _SHORTEST_SIDE:
            raise ValueError("'x' and 'y' each take two different ends, as in x: [0.3, 0.5]")
        return self

    def named(self, name: str) -> Zone:
        return Zone(name, (min(self.x), max(self.x)), (min(self.y), max(self.y)))


class RackSizes(Section):
    holes: tuple[HoleCount, HoleCount]
    """How many are in a row, and how many in a column."""
    hole_width: Annotated[FiniteFloat, Field(ge=0.005, le=0.2)]
    depth: Annotated[FiniteFloat, Field(ge=0.005, le=0.3)]


class Rack(RackSizes):
    """Rows of round holes. Each point is the middle of a hole's mouth."""

    corner: Point
    row_end: Point
    """The other end of the corner's row."""
    column_end: Point
    """The other end of its column. With one row, the corner again."""

    @model_validator(mode="after")
    def _holes_are_apart(self) -> "Rack":
        for end, count in zip((self.row_end, self.column_end), self.holes, strict=True):
            if math.dist(self.corner[:2], end[:2]) < (count - 1) * self.hole_width:
                raise ValueError(
                    f"{count} holes that are {self.hole_width:g} m wide do not fit between those ends"
                )
            if abs(end[2] - self.corner[2]) > _LEVEL:
                raise ValueError("the mouths of the holes must be at one height")
        return self

    @property
    def all_holes(self) -> list[Hole]:
        corner = np.array(self.corner[:2])
        along_row = np.linspace(corner, self.row_end[:2], self.holes[0])
        along_column = np.linspace(corner, self.column_end[:2], self.holes[1]) - corner
        centers = (along_row[:, None] + along_column).reshape(-1, 2).tolist()
        return [Hole((x, y), self.hole_width / 2, self.corner[2] - self.depth) for x, y in centers]
