"""Moves the tool and its load among what is believed to stand on the table."""

import math
from collections.abc import Sequence

import numpy as np

from clamp_core.arrays import Floats, vector3
from clamp_core.cell.workspace import Workspace
from clamp_core.errors import ExecutionError
from clamp_core.robot.poses import ToolPose
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.failures import FailureError, OutOfBounds
from clamp_executor.motion.clearance import Surroundings
from clamp_executor.motion.guard import GuardedArm, Waypoint
from clamp_executor.motion.paths import APPROACH
from clamp_executor.motion.routes import LoadExtent, route_over, surroundings
from clamp_executor.motion.self_filter import SelfFilter

_STOPS_TRIED = 12
_PARKED_DISTANCE = 0.01
_PARKED_TURN = math.radians(3)


class Mover:
    """Plans routes for the tool, and sends them to the arm through the guard.

    A method raises `ExecutionError` if the way is not clear. Nothing has then moved.
    """

    def __init__(self, arm: GuardedArm, belief: Belief, workspace: Workspace) -> None:
        self.arm = arm
        self.workspace = workspace
        self._belief = belief

    @property
    def load_extent(self) -> LoadExtent:
        load = self._belief.load
        return LoadExtent(load.radius, load.hang) if load else LoadExtent()

    @property
    def is_parked(self) -> bool:
        """Whether the arm is at the viewing pose."""
        now = self.arm.pose()
        parked = self.arm.viewing_pose
        turn = math.remainder(now.yaw - parked.yaw, math.tau)
        return math.dist(now.position, parked.position) < _PARKED_DISTANCE and abs(turn) < _PARKED_TURN

    def self_filter(self) -> SelfFilter:
        """For the arm as it stands now."""
        return SelfFilter(self.arm.pose(), self.load_extent, self.arm.envelope)

    def park(self, known: Scene | None = None) -> None:
        """Go to the viewing pose, over what is `known`, or else over what is believed."""
        if not self.is_parked:
            around = self._surroundings(known)
            self.arm.follow(route_over(self.arm.pose(), self.arm.viewing_pose, around, self.arm), around)

    def approach_without_hiding(self, target: ToolPose, watched: Floats) -> None:
        """Go towards the target, as far as leaves the N x 3 `watched` points in the camera's view."""
        start = self.arm.pose()
        camera = self._belief.scene.camera_pose[:3, 3]
        around = self._surroundings()
        for position in np.linspace(target.position, start.position, _STOPS_TRIED, endpoint=False):
            path = route_over(start, ToolPose(vector3(position), target.yaw), around, self.arm)
            if self.arm.envelope.hides(path[-1].pose.position, watched, camera):
                continue
            try:
                self.check(path)
            except ExecutionError:
                continue
            self.follow(path)
            return

    def path_down_to(self, target: ToolPose) -> list[Waypoint]:
        """Plan the way from here: up, across, and straight down to the target."""
        self.require_in_workspace(target)
        across = route_over(self.arm.pose(), target, self._surroundings(), self.arm)
        return [*across, Waypoint(target, APPROACH)]

    def check(self, path: Sequence[Waypoint]) -> None:
        """Check a path from here without following it."""
        self.arm.checked(path, self._surroundings())

    def follow(self, path: Sequence[Waypoint]) -> None:
        """Check a path from here, and move along it."""
        self.arm.follow(path, self._surroundings())

    def require_in_workspace(self, pose: ToolPose) -> None:
        if not self.workspace.contains(np.array(pose.position)):
            raise FailureError(OutOfBounds(pose.position, "workspace"))

    def _surroundings(self, scene: Scene | None = None) -> Surroundings:
        belief = self._belief
        carried = [belief.load.entity.name] if belief.load else []
        around = surroundings(scene or belief.scene, carried, self.load_extent)
        return around if belief.is_current else around._replace(table_height=None)
