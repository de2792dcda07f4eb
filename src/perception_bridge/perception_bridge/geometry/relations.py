"""What each shape rests on or in."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from clamp_core.scene import TABLE
from perception_bridge.geometry.lift import Shape

_GAP = 0.012
# The camera does not see under the widest part of a round thing, so its underside may be this much lower.
_HIDDEN_UNDERSIDE = 0.6


class Support(NamedTuple):
    kind: Literal["on", "in"]
    shape: int | None
    """An index, or None for `ground`."""
    height: float
    ground: str = TABLE


def supports(shapes: Sequence[Shape], table_height: float) -> list[Support]:
    """The highest thing underneath, else the table. In a container, a heap is no stack."""
    found: dict[int, Support] = {}
    for index, shape in enumerate(shapes):
        options = [
            support
            for other in range(len(shapes))
            if other != index and (support := _support(shape, shapes[other], other, table_height))
            if not _rests_on(other, index, found)
        ]
        if any(option.kind == "in" for option in options):
            options = [s for s in options if s.kind == "in" or is_squarely_on(shape, shapes[s.shape or 0])]
        on_table = Support("on", None, table_height)
        found[index] = max(options, key=lambda s: shapes[s.shape or 0].lowest, default=on_table)
    return list(found.values())


def is_squarely_on(shape: Shape, base: Shape) -> bool:
    return bool(np.linalg.norm(shape.center - base.center) < _GAP and abs(shape.lowest - base.top) < _GAP / 2)


def carries(base: Shape, shape: Shape) -> bool:
    """Whether `shape` lies in the container, or on the surface, `base`."""
    if (
        base.opening is None
        or base.kind == "object"
        or shape.top <= max(base.opening.floor, base.lowest + _GAP)
    ):
        return False
    if base.kind == "surface":
        return bool(base.outline.depth_of(shape.center) > 0) and shape.lowest > base.opening.floor - _GAP
    if shape.width > 0.95 * base.width or shape.lowest < base.lowest - _GAP / 2:
        return False
    offset = float(np.linalg.norm(shape.center - base.opening.center))
    inside = offset < base.opening.radius or base.outline.depth_of(shape.center) > base.opening.radius / 2
    return bool(inside) and shape.lowest < base.top + _HIDDEN_UNDERSIDE * shape.width / 2


def _support(shape: Shape, base: Shape, index: int, table_height: float) -> Support | None:
    if base.opening and carries(base, shape):
        height = min(max(base.opening.floor, table_height + 0.001), shape.lowest)
        return Support("in" if base.kind == "container" else "on", index, height)
    gap = shape.lowest - base.top
    above = -_GAP < gap < _GAP + _HIDDEN_UNDERSIDE * shape.width and shape.top > base.top + _GAP / 2
    # What rests on a thing hides its top, so the outline of the part seen may fall short of the centre.
    over = base.outline.depth_of(shape.center) > -_GAP or shape.outline.depth_of(base.center) > 0
    return Support("on", index, min(base.top, shape.lowest)) if above and over else None


def _rests_on(upper: int | None, lower: int, found: dict[int, Support]) -> bool:
    while upper is not None and upper != lower:
        upper = found[upper].shape if upper in found else None
    return upper == lower
