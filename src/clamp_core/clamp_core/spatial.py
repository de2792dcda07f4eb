"""What "next to", "left of" and "between" mean. The planner sees by this table, and the arm places by it.

Left, right, in front and behind are as the camera sees them. Lengths are in metres.
To add a relation, give it an entry in `SPATIAL_RELATIONS`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from clamp_core.arrays import Floats
    from clamp_core.scene import Entity, Scene


IN_ZONE = "in-zone"
"""The relation of a thing to a zone in which its middle lies."""

NEXT_TO = 0.08
"""The widest gap between two things that are next to each other."""

# How far a thing that is between two others may be from the line that joins them.
_LEAST_OFF_LINE = 0.04
_SHARE_OFF_LINE = 0.2


class SpatialRelation(NamedTuple):
    anchors: int
    """How many other things it takes."""
    margin: Callable[[Entity, Sequence[Entity], Floats], float]
    """How far a thing could move and still stand so to the anchors, seen from a camera's 4x4 pose.

    It is negative if the thing does not stand so.
    """


def gap_between(first: Entity, second: Entity) -> float:
    """Roughly, seen from above. Negative if they overlap."""
    between_axes = min(_from_axis(first, second), _from_axis(second, first))
    return between_axes - (first.extent[1] + second.extent[1]) / 2


def _offset(thing: Entity, origin: Entity) -> tuple[float, float]:
    return thing.position[0] - origin.position[0], thing.position[1] - origin.position[1]


def _from_axis(thing: Entity, other: Entity) -> float:
    """From the middle of the thing to the line along which the other is longer than it is wide."""
    x, y = _offset(thing, other)
    along = abs(x * math.cos(other.yaw) + y * math.sin(other.yaw))
    across = y * math.cos(other.yaw) - x * math.sin(other.yaw)
    return math.hypot(max(0, along - (other.extent[0] - other.extent[1]) / 2), across)


def _next_to(thing: Entity, anchors: Sequence[Entity], _camera: Floats) -> float:
    return NEXT_TO - gap_between(thing, anchors[0])


def _to_one_side(turn: float, thing: Entity, anchors: Sequence[Entity], camera: Floats) -> float:
    """Within 45 degrees of the direction that is `turn` degrees anticlockwise from the camera's right."""
    x, y = _offset(thing, anchors[0])
    direction = math.atan2(camera[1, 0], camera[0, 0]) + math.radians(turn)
    along = x * math.cos(direction) + y * math.sin(direction)
    across = y * math.cos(direction) - x * math.sin(direction)
    return float(along - abs(across)) / math.sqrt(2)


def _between(thing: Entity, anchors: Sequence[Entity], _camera: Floats) -> float:
    start, end = anchors
    ahead_x, ahead_y = _offset(end, start)
    length = math.hypot(ahead_x, ahead_y)
    if length < _LEAST_OFF_LINE:
        return -math.inf
    x, y = _offset(thing, start)
    along = (x * ahead_x + y * ahead_y) / length
    across = (y * ahead_x - x * ahead_y) / length
    return min(along, length - along, max(_LEAST_OFF_LINE, _SHARE_OFF_LINE * length) - abs(across))


SPATIAL_RELATIONS = {
    "next-to": SpatialRelation(1, _next_to),
    "right-of": SpatialRelation(1, partial(_to_one_side, 0)),
    "behind": SpatialRelation(1, partial(_to_one_side, 90)),
    "left-of": SpatialRelation(1, partial(_to_one_side, 180)),
    "in-front-of": SpatialRelation(1, partial(_to_one_side, 270)),
    "between": SpatialRelation(2, _between),
}


def stands_so(relation: str, names: Sequence[str], scene: Scene) -> bool:
    """Whether the first entity is in that relation to the rest. What is held, or in the other, is in none."""
    entities = [entity for name in names if (entity := scene.entity(name))]
    if len(set(names)) < len(names) or len(entities) < len(names):
        return False
    thing, *anchors = entities
    if SPATIAL_RELATIONS[relation].margin(thing, anchors, scene.camera_pose) <= 0:
        return False
    in_hand = scene.with_contents(filter(None, [scene.held]))
    is_carried = thing.name in scene.with_contents(names[1:])
    is_carrier = not scene.with_contents([thing.name]).isdisjoint(names[1:])
    return in_hand.isdisjoint(names) and not (is_carried or is_carrier)
