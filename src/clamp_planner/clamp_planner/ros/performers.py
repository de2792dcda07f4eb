"""Does a plan's steps by calling the user's own ROS actions and services."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from action_msgs.msg import GoalStatus

from clamp_core.errors import DeadlineError, ExecutionError, InputError
from clamp_core.interrupt import checkpoint, uninterrupted
from clamp_core.plan import Step
from clamp_core.ros.clients import ActionCaller, Deadline, SentGoal, ServiceCaller
from clamp_core.ros.codes import PeerLostError
from clamp_core.ros.fields import fields_of, interface, message_of
from clamp_planner.pddl.model import Domain
from clamp_planner.world.servers import Servers

_FIND_SERVER = 10.0
_CANCEL_WAIT = 10.0


class StillRunningError(PeerLostError):
    """Nothing is known of a step's end, so the task must not go on to another."""


class _Performer:
    def __init__(self, name: str, servers: Servers, domain: Domain) -> None:
        self._servers = servers
        self._domain = domain
        self._server = servers.actions[name]
        self._type = interface(self._server.type)
        self._where = f"actions.{name}.request"
        self.attempts = self._server.attempts

    def _request(self, step: Step) -> Any:
        try:
            fields = self._servers.request_for(step, self._domain)
        except InputError as error:
            raise InputError(f"{self._where}: {error}") from error
        return message_of(self._type.Goal if self._server.action else self._type.Request, fields, self._where)


class ActionPerformer(_Performer):
    def __init__(
        self, node: Any, name: str, servers: Servers, domain: Domain, on_feedback: Callable[[str], None]
    ) -> None:
        """`on_feedback` gets each feedback message as JSON, on the thread that spins the node."""
        super().__init__(name, servers, domain)
        self._name = node.resolved(self._server.action, f"actions.{name}.action")
        self._caller = ActionCaller(node, self._type, self._name)
        self._on_feedback = on_feedback

    def require_ready(self, step: Step) -> None:
        self._request(step)
        Deadline(_FIND_SERVER, self._name).until(lambda: self._caller.is_ready, absent=True)

    def perform(self, step: Step, on_done: Callable[[], None]) -> None:
        goal = self._caller.send(self._request(step), _FIND_SERVER, self._forward)
        try:
            self._await_end(goal, self._server.timeout)
        except BaseException as error:
            self._cancel(goal, step, on_done)
            if isinstance(error, DeadlineError):
                raise ExecutionError(f"it took over {self._server.timeout:g} s, and was canceled.") from error
            raise
        if failure := _failure_of(goal):
            raise ExecutionError(f"{self._name} {failure}")
        on_done()

    def close(self) -> None:
        self._caller.destroy()

    def _forward(self, feedback: Any) -> None:
        self._on_feedback(json.dumps(fields_of(feedback), ensure_ascii=False))

    def _await_end(self, goal: SentGoal, seconds: float) -> None:
        Deadline(seconds, self._name).until(lambda: goal.done or not self._caller.is_ready)
        if not goal.done:
            raise StillRunningError(f"{self._name} has gone in the middle of a step. Check the robot.")

    def _cancel(self, goal: SentGoal, step: Step, on_done: Callable[[], None]) -> None:
        goal.cancel()
        with uninterrupted(), suppress(DeadlineError):
            self._await_end(goal, _CANCEL_WAIT)
        if not goal.done:
            raise StillRunningError(f"{self._name} did not stop {step} when it was told to. Check the robot.")
        if _failure_of(goal) is None:
            on_done()


class ServicePerformer(_Performer):
    def __init__(self, node: Any, name: str, servers: Servers, domain: Domain) -> None:
        super().__init__(name, servers, domain)
        self._name = node.resolved(self._server.service, f"actions.{name}.service")
        self._caller = ServiceCaller(node, self._type, self._name)

    def require_ready(self, step: Step) -> None:
        self._request(step)
        self._caller.await_server(_FIND_SERVER)

    def perform(self, step: Step, on_done: Callable[[], None]) -> None:
        """A call cannot be canceled, so its answer is always waited for."""
        self.require_ready(step)
        checkpoint()
        try:
            with uninterrupted():
                response = self._caller.call(self._request(step), self._server.timeout)
        except DeadlineError as error:
            raise StillRunningError(f"{error} It may yet do {step}.") from error
        if not _reports_success(response):
            raise ExecutionError(f"{self._name} reported failure.{_reason_in(response)}")
        on_done()

    def close(self) -> None:
        self._caller.destroy()


def _failure_of(goal: SentGoal) -> str | None:
    if goal.answer is None:
        return "rejected the goal."
    if goal.status != GoalStatus.STATUS_SUCCEEDED:
        ending = "was canceled" if goal.status == GoalStatus.STATUS_CANCELED else "aborted"
        return f"{ending}.{_reason_in(goal.answer)}"
    return None if _reports_success(goal.answer) else f"reported failure.{_reason_in(goal.answer)}"


def _reports_success(answer: Any) -> bool:
    return getattr(answer, "success", True) is not False


def _reason_in(answer: Any) -> str:
    reasons = (getattr(answer, name, "") for name in ("message", "error_msg", "error_string"))
    return next((f" {reason}" for reason in reasons if reason and isinstance(reason, str)), "")
