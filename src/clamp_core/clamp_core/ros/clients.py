"""Blocking calls with deadlines, for any thread but the one that spins the node."""

import threading
import time
from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient

from clamp_core.errors import DeadlineError
from clamp_core.interrupt import checkpoint
from clamp_core.ros.codes import PeerLostError
from clamp_core.ros.qos import ACTION_OPTIONS, REQUESTS

_POLL = 0.02


class Deadline:
    """Waits that share one time limit, and that a checkpoint can end."""

    def __init__(self, seconds: float, waiting_for: str) -> None:
        self._end = time.monotonic() + seconds
        self._message = f"{waiting_for} did not answer within {seconds:g} s. Check that its node is running."

    def until(self, condition: Callable[[], Any], absent: bool = False) -> None:
        """Polls `condition`. Out of time, it raises `DeadlineError`, or with `absent` `PeerLostError`."""
        while not condition():
            self._check(absent)
            time.sleep(_POLL)

    def wait(self, event: threading.Event) -> None:
        while not event.wait(_POLL):
            self._check(absent=False)

    def _check(self, absent: bool) -> None:
        checkpoint()
        if time.monotonic() > self._end:
            kind = PeerLostError if absent else DeadlineError
            raise kind(self._message)


class ServiceCaller:
    def __init__(self, node: Any, service_type: Any, name: str) -> None:
        self._client = node.create_client(service_type, name, qos_profile=REQUESTS)
        self._name = node.resolve_service_name(name)
        self._node = node

    def await_server(self, timeout: float) -> None:
        Deadline(timeout, self._name).until(self._client.service_is_ready, absent=True)

    def call(self, request: Any, timeout: float) -> Any:
        """Returns the response. `timeout` is in seconds, for finding the server and its answer together."""
        deadline = Deadline(timeout, self._name)
        answered = threading.Event()
        deadline.until(self._client.service_is_ready, absent=True)
        future = self._client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        try:
            deadline.wait(answered)
        finally:
            self._client.remove_pending_request(future)
        return future.result()

    def send(self, request: Any) -> None:
        """Sends the request if the server is there, and does not wait for the answer."""
        if self._client.service_is_ready():
            self._client.call_async(request)

    def destroy(self) -> None:
        self._node.destroy_client(self._client)


class SentGoal:
    """A goal that has been sent. It may be canceled at any moment, even before it is accepted."""

    def __init__(
        self, node: Any, client: Any, name: str, goal: Any, on_feedback: Callable[[Any], None] | None
    ) -> None:
        self._executor = node.executor
        self._name = name
        self._handle: Any = None
        self.answer: Any = None
        """The result message, once it is `done`. None if the goal was rejected."""
        self.status: int = GoalStatus.STATUS_UNKNOWN
        """How it ended, once it is `done`."""
        self._canceled = False
        self._done = threading.Event()
        feedback = (lambda message: on_feedback(message.feedback)) if on_feedback else None
        # An action client is safe only on the thread that spins it.
        self._executor.create_task(
            lambda: client.send_goal_async(goal, feedback).add_done_callback(self._accepted)
        )

    @property
    def done(self) -> bool:
        return self._done.is_set()

    def cancel(self) -> None:
        self._canceled = True
        self._executor.create_task(self._send_cancel)

    def result(self, timeout: float) -> Any:
        """Waits up to `timeout` seconds for the result message.

        If the wait ends in any other way, the goal is canceled, so that nothing runs on unwatched.
        """
        try:
            Deadline(timeout, self._name).wait(self._done)
        except BaseException:
            self.cancel()
            raise
        if self.answer is None:
            raise PeerLostError(f"{self._name} rejected the goal.")
        return self.answer

    def _accepted(self, future: Any) -> None:
        self._handle = future.result()
        if not self._handle.accepted:
            self._done.set()
            return
        self._handle.get_result_async().add_done_callback(self._finished)
        self._send_cancel()

    def _send_cancel(self) -> None:
        if self._canceled and self._handle and not self.done:
            self._handle.cancel_goal_async()

    def _finished(self, future: Any) -> None:
        self.answer = future.result().result
        self.status = future.result().status
        self._done.set()


class ActionCaller:
    def __init__(self, node: Any, action_type: Any, name: str) -> None:
        self._node = node
        self._client = ActionClient(node, action_type, name, **ACTION_OPTIONS)
        self._name = node.resolve_topic_name(name)

    @property
    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def send(
        self, goal: Any, server_timeout: float, on_feedback: Callable[[Any], None] | None = None
    ) -> SentGoal:
        checkpoint()
        Deadline(server_timeout, self._name).until(lambda: self.is_ready, absent=True)
        return self.send_now(goal, on_feedback)

    def send_now(self, goal: Any, on_feedback: Callable[[Any], None] | None = None) -> SentGoal:
        """For a server that is known to be there."""
        return SentGoal(self._node, self._client, self._name, goal, on_feedback)

    def call(self, goal: Any, timeout: float) -> Any:
        return self.send(goal, timeout).result(timeout)

    def destroy(self) -> None:
        self._client.destroy()


class Pulse:
    """Whether a topic that another node keeps publishing is still arriving."""

    def __init__(
        self, node: Any, message_type: Any, topic: str, on_message: Callable[[Any], None] | None = None
    ) -> None:
        self.topic = node.resolve_topic_name(topic)
        self._heard = -float("inf")
        self._on_message = on_message
        node.create_subscription(message_type, topic, self._hear, 1)

    def alive(self, patience: float) -> bool:
        """Whether a message has come within the last `patience` seconds."""
        return time.monotonic() - self._heard < patience

    def _hear(self, message: Any) -> None:
        if self._on_message:
            self._on_message(message)
        self._heard = time.monotonic()
