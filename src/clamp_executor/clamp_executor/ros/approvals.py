"""Plans that wait on `executor/pending` for a call to `executor/approve`."""

import logging
from typing import Any

from clamp_msgs import msg
from clamp_msgs.srv import Approve
from rclpy.duration import Duration

from clamp_core.errors import RefusalError
from clamp_core.plan import PlanResult
from clamp_core.ros.conversions import step_message
from clamp_core.ros.jobs import Job
from clamp_core.ros.qos import LATCHED
from clamp_executor.loop.approval import Pending

log = logging.getLogger(__name__)


class Approvals:
    def __init__(self, node: Any) -> None:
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
        self._publisher.publish(message)
        try:
            pending.wait()
        finally:
            self._pending = None
            self._publisher.publish(msg.Pending())

    def _answer(self, request: Any, _result: Any, _: Job) -> None:
        pending = self._pending
        if pending is None:
            raise RefusalError("No plan is waiting.")
        pending.answer(request.id, request.approve)
