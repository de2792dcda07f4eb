"""Looks at the depth while the arm moves, for something new near the rest of its path."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from clamp_core.arrays import Floats, Mask, vector3
from clamp_core.convex import inside_any
from clamp_core.depth_view import DepthView
from clamp_executor.failures import FailureError, Intruded
from clamp_executor.motion.clearance import first_touch, sweeps_of
from clamp_executor.motion.guard import Move
from clamp_executor.motion.paths import evenly

_NEAR_PATH = 0.06
# Depth this near to what is known, or to the robot, belongs to it.
_NEAR_KNOWN = 0.025
_NEAR_ROBOT = 0.035
_ROLLING = 0.06
_ARMS_RANGE = 1.2
# A frame may show the arm where it was this many seconds of its path ago.
_CAMERA_LAG = 0.6
# The joints may be reported late too.
_ROWS_AHEAD = 6
_FEWEST_PIXELS = 8
# In radians. The tool moves about 3 cm.
_STEP = 0.06

Expected = Callable[[Floats], Mask]
"""Tells which points belong to something that the move itself sets in motion, such as a drawer."""


class IntrusionError(FailureError):
    def __init__(self, points: Floats) -> None:
        super().__init__(Intruded(vector3(points.mean(axis=0))))
        self.points = points


class PathWatch:
    """A `Watch` for one move, which raises `IntrusionError`. It is no safety system."""

    def __init__(
        self, move: Move, peek: Callable[[], DepthView | None], expected: Expected | None = None
    ) -> None:
        self._move = move
        self._peek = peek
        self._expected = expected
        self._row = 0

    def __call__(self, joints: Floats) -> None:
        view = self._peek()
        if view is None:
            return
        rest = self._move.trajectory.positions[self._row :]
        earlier, self._row = self._row, self._row + int(np.linalg.norm(rest - joints, axis=1).argmin())
        new = self._new_points(view, [joints, *self._postures_since(earlier)])
        if len(new) >= _FEWEST_PIXELS and self._lies_ahead(new):
            raise IntrusionError(new)

    def _postures_since(self, row: int) -> Floats:
        """Where a frame may show the arm, the latest first: from a little before that row until now."""
        trajectory = self._move.trajectory
        first = int(np.searchsorted(trajectory.times, trajectory.times[row] - _CAMERA_LAG))
        return evenly(trajectory.positions[first : self._row + _ROWS_AHEAD], _STEP)[::-1]

    def _new_points(self, view: DepthView, postures: Sequence[Floats]) -> Floats:
        """The quick tests come first, and leave few points for the slow ones."""
        around = self._move.around
        image = view.points()
        is_new = (image[..., 2] > around.table_height + _NEAR_KNOWN) & (np.abs(image) < _ARMS_RANGE).all(
            axis=-1
        )
        if around.scene.view:
            # Only space that was seen empty, or was not in view, can hold something new.
            is_new[is_new] = ~(around.scene.view.room_behind(image[is_new]) < _NEAR_KNOWN)
        is_new[is_new] = np.isinf(around.tree.query(image[is_new], distance_upper_bound=_NEAR_KNOWN)[0])
        is_new[is_new] = ~self._may_be_settling(image[is_new])
        if self._expected:
            is_new[is_new] = ~self._expected(image[is_new])
        for joints in postures:
            if np.count_nonzero(is_new) < _FEWEST_PIXELS:
                return np.empty((0, 3))
            is_new[is_new] = ~self._on_robot(image[is_new], joints)
        # A depth camera leaves stray pixels along edges.
        return np.asarray(image[ndimage.binary_opening(is_new, np.ones((2, 2), bool))])

    def _may_be_settling(self, points: Floats) -> Mask:
        """A thing that has just been let go may roll a little, or push what else is in its container."""
        move = self._move
        scene = move.around.scene
        let_go = move.leaving - move.touching - move.hand.carried
        holders = {fact.subject: fact.target for fact in scene.relations if fact.kind == "in"}
        stirred = {holders[name] for name in let_go if name in holders}
        is_near = np.zeros(len(points), bool)
        for entity in scene.entities:
            if entity.name in let_go or holders.get(entity.name) in stirred:
                aside = np.linalg.norm(points[:, :2] - entity.position[:2], axis=1)
                is_near |= (aside < entity.extent[0] / 2 + _ROLLING) & (points[:, 2] < entity.top + _ROLLING)
        return is_near

    def _on_robot(self, points: Floats, joints: Floats) -> Mask:
        return inside_any(self._move.hand.solids(self._move.around.robot, joints, _NEAR_ROBOT), points)

    def _lies_ahead(self, points: Floats) -> bool:
        postures = evenly(self._move.trajectory.positions[self._row :], _STEP)
        tree = KDTree(points)
        sweeps = sweeps_of(self._move.around.robot, postures, self._move.hand)
        return any(first_touch(sweep, tree, _NEAR_PATH) for sweep in sweeps)
