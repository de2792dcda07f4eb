"""Plans that wait on `executor/pending` for a call to `executor/approve`."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

from clamp_msgs import msg
from clamp_msgs.srv import Approve
from geometry_msgs.msg import Point
from rclpy.duration import Duration
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from clamp_core.arrays import Vector3
from clamp_core.errors import RefusalError
from clamp_core.plan import PlanResult
from clamp_core.ros.conversions import step_message
from clamp_core.ros.geometry import xyz
from clamp_core.ros.jobs import Job
from clamp_core.ros.qos import LATCHED
from clamp_executor.loop.approval import Pending

log = logging.getLogger(__name__)

_LINE_WIDTH = 0.005


class Approvals:
    def __init__(self, node: Any, base_frame: Callable[[], str]) -> None:
        self._base_frame = base_frame
        self._paths = node.create_publisher(Marker, "executor/pending_path", LATCHED)
        self._node = node
        self._pending: Pending | None = None
        self._publisher = node.create_publisher(msg.Pending, "executor/pending", LATCHED)
        self._publisher.publish(msg.Pending())
        node.jobs.serve(Approve, "executor/approve", self._answer)

    def ask(self, plan: PlanResult, seconds: float) -> None:
        self._pending = pending = Pending(plan, seconds)
        message = msg.Pending(
            id=pending.id, goal=list(plan.goal), rules=list(plan.rules), assumed=list(plan.assumed)
        )
        message.understood = plan.understood
        message.is_open = plan.is_open
        message.cautions = list(plan.cautions)
        message.plan.steps = list(map(step_message, plan.steps))
        message.expires = (self._node.get_clock().now() + Duration(seconds=seconds)).to_msg()
        log.info("%s", pending)
        self._paths.publish(self._line_through(plan.path))
        self._publisher.publish(message)
        try:
            pending.wait()
        finally:
            self._pending = None
            self._paths.publish(self._line_through(()))
            self._publisher.publish(msg.Pending())

    def _line_through(self, path: Sequence[Vector3]) -> Any:
        """With no path, the marker takes the last one away."""
        line = Marker(ns="pending_path", type=Marker.LINE_STRIP, action=Marker.ADD if path else Marker.DELETE)
        # A stamp of zero means that it is drawn with the latest transform.
        line.header.frame_id = self._base_frame()
        line.points = [xyz(Point, point) for point in path]
        line.scale.x = _LINE_WIDTH
        line.color = ColorRGBA(r=1.0, g=0.7, b=0.0, a=1.0)
        return line

    def _answer(self, request: Any, _result: Any, _: Job) -> None:
        pending = self._pending
        if pending is None:
            raise RefusalError("No plan is waiting.")
        pending.answer(request.id, request.approve)
