"""The time with which the simulator stamps what it publishes."""

from typing import Any

from rosgraph_msgs.msg import Clock

from clamp_core.ros.geometry import header
from clamp_core.transforms import NANOSECONDS
from clamp_sim.world import TICK


class SimClock:
    """With `use_sim_time` it counts the world's ticks, and publishes that on /clock. Else it is the wall's.

    It outlives a world, so that time does not go back when the node is configured anew.
    """

    def __init__(self, node: Any) -> None:
        self._node = node
        self._ticks = 0
        # A second /clock would upset the nodes of another simulator, or of a bag that is playing.
        self._publisher = node.create_publisher(Clock, "/clock", 10) if node.setting("use_sim_time") else None

    def tick(self) -> None:
        self._ticks += 1

    def now(self) -> int:
        """In nanoseconds."""
        if self._publisher:
            return self._ticks * round(TICK * NANOSECONDS)
        return int(self._node.get_clock().now().nanoseconds)

    def publish(self) -> None:
        if self._publisher:
            self._publisher.publish(Clock(clock=header("", self.now()).stamp))
