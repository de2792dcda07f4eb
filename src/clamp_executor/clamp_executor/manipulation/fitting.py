"""Whether a thing goes through an opening, seen from above, and how it must be turned for that."""

import math

import numpy as np

from clamp_core.arrays import Floats, rotate_z
from clamp_core.scene import Entity, Hole, Opening

LEAST_ROOM_IN_HOLE = 0.001
"""Perception leaves out a thing's fringe, so it is a little wider than it seems."""

_WALL = 0.003
_DIRECTIONS = np.radians(np.arange(0, 360, 15))
_UNIT_CIRCLE = np.column_stack([np.cos(_DIRECTIONS), np.sin(_DIRECTIONS)])
_STRAY_SHARE = 0.002
_TURN_STEP = math.radians(5)
# The area of an outline, over that of the largest circle in it. A square has 1.27.
_MOST_FOR_ROUND = 1.2


class Fit:
    """One thing, and one opening of a `base`."""

    def __init__(self, thing: Entity, base: Entity, opening: Opening) -> None:
        self._opening = opening
        # A container's outline is that of the outside of its rim.
        self._wall = 0.0 if isinstance(opening, Hole) else _WALL
        self._footprint = _footprint_of(thing)
        self.yaw = _long_direction_of(opening) if len(opening.outline) else base.yaw
        """Of the opening's length."""
        self._square_on = self.yaw - thing.yaw

        corners = np.array(opening.outline or opening.center + opening.radius * _UNIT_CIRCLE)
        aligned = rotate_z(np.column_stack([corners, np.zeros(len(corners))]), -self.yaw)
        self.middle = rotate_z((aligned.min(axis=0) + aligned.max(axis=0)) / 2, self.yaw)[:2]
        self.size = np.ptp(aligned[:, :2], axis=0) - 2 * self._wall
        """The length and the width inside."""

    def room_at(self, places: Floats, turn: float) -> Floats:
        """For each x and y, how far the thing is from the wall there, once it is turned by `turn`."""
        outline = rotate_z(self._footprint, turn)[:, :2]
        return np.asarray(self._opening.depth_of(places[..., None, :] + outline).min(axis=-1) - self._wall)

    def reach_at(self, turn: float) -> Floats:
        """How far the turned thing extends from its middle, along the opening and across it."""
        return np.asarray(np.abs(rotate_z(self._footprint, turn - self.yaw)[:, :2]).max(axis=0))

    def turns(self, room: float = 0.0) -> list[float]:
        """Those by which it fits in the middle, with that much room: square on, or else the best slant."""
        square = [self._square_on, self._square_on + math.pi / 2]
        if fitting := [turn for turn in square if self.room_at(self.middle, turn) > room]:
            return fitting
        slants = self._square_on + np.arange(0, math.pi, _TURN_STEP)
        best = max(slants, key=lambda turn: float(self.room_at(self.middle, turn)))
        return [float(best)] if self.room_at(self.middle, best) > room else []


def is_round(opening: Opening) -> bool:
    if len(opening.outline) < 3:
        return True
    x, y = np.array(opening.outline).T
    area = abs(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    return bool(area < _MOST_FOR_ROUND * math.pi * opening.radius**2)


def _footprint_of(thing: Entity) -> Floats:
    """Points around it, about its middle, N x 3. Its unseen side is taken to mirror the seen one."""
    offsets = (thing.points - thing.position) * [1, 1, 0]
    if not len(offsets):
        corners = np.array([[1, 1, 0], [1, -1, 0]]) * thing.extent / 2
        offsets = rotate_z(corners, thing.yaw)
    offsets = np.concatenate([offsets, -offsets])
    outermost = np.argsort(offsets[:, :2] @ _UNIT_CIRCLE.T, axis=0)
    # A few stray points do not count.
    return np.asarray(offsets[outermost[-1 - int(len(offsets) * _STRAY_SHARE)]])


def _long_direction_of(opening: Opening) -> float:
    """That of the smallest rectangle around it, which lies along one of its edges."""
    corners = np.column_stack([opening.outline, np.zeros(len(opening.outline))])
    x, y, _ = (np.roll(corners, -1, axis=0) - corners).T
    sizes = {yaw: np.ptp(rotate_z(corners, -yaw)[:, :2], axis=0) for yaw in np.arctan2(y, x).tolist()}
    yaw = min(sizes, key=lambda yaw: sizes[yaw].prod())
    return float(yaw if sizes[yaw][0] >= sizes[yaw][1] else yaw + math.pi / 2)
