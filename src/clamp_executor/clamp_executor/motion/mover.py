"""Moves the arm and its load among what is believed to stand on the table."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from clamp_core.arrays import Floats, rotate_z, vector3
from clamp_core.cell.workspace import Workspace
from clamp_core.depth_view import DepthView
from clamp_core.robot import ik
from clamp_core.robot.poses import ToolPose
from clamp_executor.belief import Belief
from clamp_executor.failures import Blocked, FailureError, KeptOut, NoPath, OutOfBounds, OutOfReach
from clamp_executor.motion.cargo import Cargo, HandState
from clamp_executor.motion.guard import GuardedArm, Move, checked
from clamp_executor.motion.imagined_arm import ImaginedArm
from clamp_executor.motion.lanes import SPACING, Lane, poses_along, way_back, way_out, ways_in
from clamp_executor.motion.routes import route
from clamp_executor.motion.surroundings import Surroundings, Vouches
from clamp_executor.motion.viewpoints import hidden_from, viewpoints
from clamp_executor.motion.watch import Expected, IntrusionError, PathWatch

Planned = TypeVar("Planned")

_LANES_TRIED = 2
_VIEWPOINTS_TRIED = 6
# Until a clear look, something may stand where the arm hides it.
_BLIND_HEIGHT = 0.35
_THERE = 0.01
_SAME_TURN = 0.05


class Mover:
    """Plans moves, and sends them to the arm through the guard, watching the way.

    Planning raises `ExecutionError` if there is no clear way. Nothing has then moved.
    """

    def __init__(
        self,
        arm: GuardedArm,
        belief: Belief,
        workspace: Workspace,
        peek: Callable[[], DepthView | None],
        vouches: Vouches | None = None,
    ) -> None:
        """`vouches` is whoever checks the places that the camera cannot see. With nobody, they are solid."""
        self.arm = arm
        self.robot = arm.robot
        self._workspace = workspace
        self.cargo: Cargo | None = None
        """The shape of the load that the belief has."""
        self.touching: frozenset[str] = frozenset()
        """The entities that the gripper is at."""
        self._belief = belief
        self._peek = peek
        self._vouches = vouches
        self._around: Surroundings | None = None
        self._trying: Surroundings | None = None
        self._last_path: Floats = np.empty((0, len(self.robot.home)))

    @property
    def workspace(self) -> Workspace:
        """The cell's, with the fixtures that perception has found for itself."""
        found = [
            (entity.name, entity.fixture) for entity in self._belief.surroundings.entities if entity.fixture
        ]
        return replace(self._workspace, fixtures=(*found, *self._workspace.fixtures))

    @property
    def hand(self) -> HandState:
        return HandState(self.arm.finger_gap(), self.cargo if self._belief.load else None)

    @property
    def around(self) -> Surroundings:
        scene = self._belief.surroundings
        if self._around is None or self._around.scene is not scene:
            fixtures = dict(self.workspace.fixtures)
            self._around = Surroundings(
                self.robot, self.arm.joints(), scene, self.arm.limits, fixtures, self._vouches, self._around
            )
        return self._trying or self._around

    def imagined(self, belief: Belief) -> "Mover":
        """A copy for that belief, whose arm starts where this one stands and is only imagined."""
        other = copy(self)
        other._around = self.around
        other.arm = GuardedArm(
            ImaginedArm(self.robot, self.arm.joints(), self.arm.finger_gap()), self.arm.limits
        )
        other._belief = belief
        other._peek = lambda: None
        return other

    def as_safely_as_possible(self, plan: Callable[[], Planned]) -> Planned:
        """Calls `plan` with each of `Surroundings.from_safest` as `around`, until nothing is in its way."""
        if self._trying:
            return plan()
        *safer, last = self.around.from_safest
        try:
            for around in safer:
                self._trying = around
                try:
                    return plan()
                except FailureError as error:
                    if around.effort == 1 and not isinstance(error.failure, Blocked | NoPath | KeptOut):
                        raise
            self._trying = last
            return plan()
        finally:
            self._trying = None

    def way_out(self, hand: HandState) -> Lane:
        """From where the arm stands: in a straight line, or else back the way that it came."""
        joints = self.arm.joints()
        try:
            return way_out(joints, hand, self.around, self.touching)
        except FailureError:
            if lane := way_back(joints, self._last_path, hand, self.around, self.touching):
                return lane
            raise

    def plan_to(
        self,
        pose: Floats,
        cruise: float | None = None,
        touching: Collection[str] = (),
        hand: HandState | None = None,
    ) -> Move:
        """A move to that 4x4 pose of the tool, with the hand as it is, unless another is given.

        It touches nothing, but may end at the entities `touching`.
        """
        return self.as_safely_as_possible(partial(self._plan_to, pose, cruise, touching, hand or self.hand))

    def plan_through(
        self, start: Floats, poses: Floats, hand: HandState, touching: Collection[str] = ()
    ) -> Move:
        """A careful move from the posture `start` through 4x4 poses that lie close together."""
        postures = ik.track(self.robot, start, poses)
        if len(postures) < len(poses):
            raise FailureError(OutOfReach(vector3(poses[len(postures), :3, 3])))
        path = np.concatenate([start[None], postures])
        return checked(path, hand, self.around, touching=touching, careful=True)

    def plan_line_to(self, position: Floats) -> Move:
        """A careful move of the tool in a straight line."""
        joints = self.arm.joints()
        start = self.robot.tool_pose(joints)
        offset = position - start[:3, 3]
        shares = np.linspace(0, 1, 2 + int(np.linalg.norm(offset) / SPACING))[1:]
        return self.plan_through(joints, poses_along(start, shares[:, None] * offset), self.hand)

    def follow(self, move: Move, expected: Expected | None = None) -> None:
        """Raises `IntrusionError`, with the arm at rest, if something new comes near the rest of the way."""
        # A move that is cut short may end at either.
        self.touching |= move.touching
        self._last_path = move.trajectory.positions
        try:
            self.arm.follow(move, PathWatch(move, self._peek, expected))
        except IntrusionError as intrusion:
            self._belief.note_intruder(intrusion.points)
            raise
        self.touching = move.touching

    def lift_clear(self) -> None:
        """Leave the tight place that the gripper is in, if it is in one."""
        hand = self.hand
        out = self.as_safely_as_possible(partial(self.way_out, hand))
        self.follow(checked(out.postures[: out.first_free + 1], hand, self.around, leaving=out.touching))

    def hides(self, points: Floats, joints: Floats | None = None) -> bool:
        """Whether the arm hides any of them that it would not hide from the viewing pose too."""
        joints = self.arm.joints() if joints is None else joints
        hidden = hidden_from(self.robot, joints, self.hand, points, self._camera)
        return bool(hidden.any()) and len(self._in_view_from_viewing_pose(points[hidden])) > 0

    def show(self, points: Floats, onward: Floats | None = None) -> None:
        """Move aside just far enough for a fixed camera to see the points, on the way `onward`."""
        if not self.hides(points):
            return

        def plan() -> Move:
            return self.plan_to_show(points, self.arm.joints(), onward) or self._plan_to_viewing_pose()

        self.follow(self.as_safely_as_possible(plan))

    def plan_to_show(self, points: Floats, near: Floats, onward: Floats | None = None) -> Move | None:
        """A move to a posture, around the one `near`, that leaves the points in view."""
        hand = self.hand
        out = self.way_out(hand)
        needed = self._in_view_from_viewing_pose(points)
        cruise = self._cruise
        postures = viewpoints(near, hand, self.around, needed, onward, cruise or 0)
        tried = []
        for posture in islice(postures, _VIEWPOINTS_TRIED):
            tried.append(posture)
            with suppress(FailureError):
                return route(out, Lane.at(posture), hand, self.around, cruise=cruise, effort=0)
        for posture in tried[:1]:
            with suppress(FailureError):
                return route(out, Lane.at(posture), hand, self.around, cruise=cruise)
        return None

    @property
    def is_at_viewing_pose(self) -> bool:
        now = self.arm.tool_pose()
        wanted = self._viewing_pose()
        is_near = math.dist(now[:3, 3], wanted[:3, 3]) < _THERE
        return is_near and np.allclose(now[:3, :3], wanted[:3, :3], atol=_SAME_TURN)

    def go_to_viewing_pose(self) -> None:
        if not self.is_at_viewing_pose:
            self.follow(self._plan_to_viewing_pose())

    def require_in_workspace(self, position: Floats) -> None:
        if not self.workspace.contains(position):
            raise FailureError(OutOfBounds(vector3(position), "workspace"))

    @property
    def _camera(self) -> Floats:
        return np.asarray(self._belief.surroundings.camera_pose[:3, 3])

    @property
    def _cruise(self) -> float | None:
        return None if self._belief.is_current else self.arm.limits.table_height + _BLIND_HEIGHT

    def _plan_to(
        self, pose: Floats, cruise: float | None, touching: Collection[str], hand: HandState
    ) -> Move:
        sets_down = bool(hand.cargo and touching)
        out = self.way_out(hand)
        failures = []
        for into in islice(ways_in(pose, out.postures[0], hand, self.around, touching), _LANES_TRIED):
            try:
                return route(out, into, hand, self.around, sets_down, cruise=cruise)
            except FailureError as error:
                failures.append(error)
        raise failures[0]

    def _plan_to_viewing_pose(self) -> Move:
        return self.plan_to(self._viewing_pose(), self._cruise)

    def _viewing_pose(self) -> Floats:
        """It points down, unless a load would then tip."""
        pose = ToolPose(self.arm.limits.viewing_pose, self.arm.limits.viewing_yaw).matrix
        load = self._belief.load
        if load and self.cargo and self.cargo.upright is not None:
            held = load.pose[:3, :3]
            turn = math.atan2(pose[1, 1], pose[0, 1]) - math.atan2(held[1, 1], held[0, 1])
            pose[:3, :3] = rotate_z(held.T, turn).T
        return pose

    def _in_view_from_viewing_pose(self, points: Floats) -> Floats:
        """No look can show more. The base, for one, may always hide a corner of the table."""
        pose = self._viewing_pose()
        [posture], _ = ik.converge(self.robot, pose, ik.facing(self.robot, pose[:3, 3])[None])
        return np.asarray(points[~hidden_from(self.robot, posture, self.hand, points, self._camera)])
