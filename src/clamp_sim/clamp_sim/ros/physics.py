"""Steps the world in real time, runs its controllers, and publishes the robot's state."""

import threading
import time
from typing import Any, NamedTuple

from clamp_core.arrays import Floats
from clamp_core.depth_view import PEEK_MAX_AGE
from clamp_core.ros.robot_state import RobotStatePublisher
from clamp_core.scene import Relation
from clamp_core.transforms import NANOSECONDS
from clamp_sim.ros.clock import SimClock
from clamp_sim.ros.gripper_controller import GripperController
from clamp_sim.ros.trajectory_controller import TrajectoryController
from clamp_sim.truth import true_relations
from clamp_sim.world import TICK, World

# A little less than a tick, so that each tick in real time is published.
_JOINTS_PERIOD = 0.8 * TICK
_LINKS_PERIOD = 0.05
_LONGEST_CATCH_UP = 0.1


class Snapshot(NamedTuple):
    stamp: int
    """In nanoseconds. TF has the links at just this time."""
    positions: Floats
    """Of every joint in the world."""


class Physics:
    """`speed` is the most simulated seconds in a real one, while a controller has a goal."""

    def __init__(
        self, node: Any, clock: SimClock, world: World, gripper_action_type: Any, speed: float
    ) -> None:
        self._node = node
        self._clock = clock
        self._world = world
        self._speed = speed
        names = world.robot.controllers
        arm_action = node.resolved(names.arm_action.lstrip("/"), "robot")
        gripper_action = node.resolved(names.gripper_action.lstrip("/"), "robot")
        self._arm = TrajectoryController(node, world, arm_action)
        self._controllers = (self._arm, GripperController(node, world, gripper_action_type, gripper_action))
        self._state = RobotStatePublisher(node, world.robot)
        self._lock = threading.Lock()
        self._tick_due = self._joints_due = self._links_due = 0.0
        self._snapshot: Snapshot | None = None
        self._pictured = 0

    @property
    def is_busy(self) -> bool:
        return any(controller.is_busy for controller in self._controllers)

    @property
    def arm_is_moving(self) -> bool:
        return self._arm.is_busy

    def snapshot(self) -> Snapshot | None:
        """The world as TF last had it, for a picture. Any thread may call this.

        None while the arm may outrun real time, since a late picture would show it far from where it is.
        """
        snapshot = self._snapshot
        if snapshot is None or (self.arm_is_moving and self._speed > 1):
            return None
        self._pictured = snapshot.stamp
        return snapshot

    def truth(self) -> set[Relation]:
        """Any thread may call this."""
        with self._lock:
            return set(true_relations(self._world))

    def step(self) -> None:
        """One tick, and the pause after it. While the node is not active, the world stands still."""
        if not self._node.jobs.accepting:
            self._snapshot = None
            for controller in self._controllers:
                controller.deactivate()
            time.sleep(TICK)
            return
        with self._lock:
            for controller in self._controllers:
                controller.update()
            self._world.tick()
            self._clock.tick()
            self._publish_what_is_due()
        now = time.monotonic()
        self._tick_due = max(self._tick_due + TICK / self._pace(), now - _LONGEST_CATCH_UP)
        time.sleep(max(0, self._tick_due - now))

    def close(self) -> None:
        for controller in self._controllers:
            controller.close()
        self._state.close()

    def _pace(self) -> float:
        if not self.is_busy:
            return 1.0
        # Until the last picture is too old to be used, the arm must not get far from where that shows it.
        if self.arm_is_moving and self._clock.now() < self._pictured + PEEK_MAX_AGE * NANOSECONDS:
            return min(self._speed, 1.0)
        return self._speed

    def _publish_what_is_due(self) -> None:
        now = time.monotonic()
        stamp = self._clock.now()
        joints = self._world.arm_positions()
        gap = self._world.finger_gap()
        if now >= self._joints_due:
            self._joints_due = now + _JOINTS_PERIOD
            self._clock.publish()
            self._state.publish_joints(joints, gap, stamp)
        if now >= self._links_due:
            self._links_due = now + _LINKS_PERIOD
            self._state.publish_links(joints, gap, stamp)
            self._snapshot = Snapshot(stamp, self._world.data.qpos.copy())
