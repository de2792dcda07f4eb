"""Whether the gripper, its load and the links pass clear of what is around."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, voxel_downsample
from clamp_core.cell.settings import Box
from clamp_core.scene import UNSEEN_TOP, Entity
from clamp_executor.failures import Blocked, FailureError, KeptOut
from clamp_executor.motion.envelope import ArmEnvelope
from clamp_executor.motion.gripper import TIP_BELOW_TOOL

# The gripper and the wrist, as a cylinder above the fingertips.
_HAND_RADIUS = 0.075
_HAND_HEIGHT = 0.3
# No link comes lower than this over the table.
_LOWEST_LINK = 0.05
_POINT_SPACING = 0.01
# An obstacle's point is taken for part of an entity that is this near to it, sideways and in height.
_BESIDE_ENTITY = 0.1
_ABOVE_ENTITY = 0.05


class Surroundings(NamedTuple):
    """What the last look showed, and what the gripper carries. Metres, in the base frame."""

    table_height: float | None = None
    """None until a clear look has shown it."""
    points: Floats = np.empty((0, 3))
    """N x 3 obstacles, each of which is taken to stand on the table."""
    load_radius: float = 0.0
    load_hang: float = 0.0
    entities: tuple[Entity, ...] = ()
    """To name what is in the way."""

    @property
    def swept_radius(self) -> float:
        """How far the gripper and its load reach to the side of the fingertips."""
        return max(_HAND_RADIUS, self.load_radius)

    @property
    def swept_depth(self) -> float:
        """How far they reach below them."""
        return max(self.load_hang, TIP_BELOW_TOOL)


def require_outside_boxes(way: Floats, keep_out: Sequence[Box], around: Surroundings) -> None:
    """`way` is N x 3 positions of the tool, close together."""
    radius = around.swept_radius
    for number, box in enumerate(keep_out, start=1):
        low = np.subtract(box.low, [radius, radius, _HAND_HEIGHT])
        high = np.add(box.high, [radius, radius, around.swept_depth])
        if ((way > low) & (way < high)).all(axis=1).any():
            raise FailureError(KeptOut(number))


def blocks_gripper(way: Floats, around: Surroundings) -> Blocked | None:
    """The first thing that the gripper or its load would meet."""
    points = around.points[around.points[:, 2] > way[:, 2].min() - around.swept_depth]
    if not len(points):
        return None
    for tool in way:
        is_near = np.linalg.norm(points[:, :2] - tool[:2], axis=1) < around.swept_radius
        is_met = is_near & (points[:, 2] > tool[2] - around.swept_depth)
        if is_met.any():
            return _blocked_at(points[is_met][0], around)
    return None


def blocks_links(way: Floats, around: Surroundings, envelope: ArmEnvelope, table: float) -> Blocked | None:
    """The first thing that the wrist, the forearm or the upper arm would meet."""
    points = voxel_downsample(around.points[around.points[:, 2] > table + _LOWEST_LINK], _POINT_SPACING)
    if not len(points):
        return None
    for tool in way:
        is_met = envelope.touches(tool, points)
        if is_met.any():
            return _blocked_at(points[is_met][0], around)
    return None


def _blocked_at(point: Floats, around: Surroundings) -> Blocked:
    """Name the entity that the obstacle's point belongs to, if there is one."""
    x, y, z = map(float, point)
    near = [
        e for e in around.entities if math.dist(e.position[:2], (x, y)) < _BESIDE_ENTITY + e.extent[0] / 2
    ]
    tall_enough = [entity for entity in near if entity.cut_off or entity.top > z - _ABOVE_ENTITY]
    tallest = max(tall_enough, key=lambda entity: (entity.cut_off, entity.top), default=None)
    of_unknown_height = z > (around.table_height or 0) + UNSEEN_TOP - _ABOVE_ENTITY
    return Blocked(tallest.name if tallest else None, (x, y), of_unknown_height)
