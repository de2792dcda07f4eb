"""Serves requests on worker threads, so that the node's one executor thread is never blocked."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from clamp_msgs.msg import ErrorCode
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from clamp_core.errors import CanceledError, ClampError
from clamp_core.interrupt import checkpoint, interrupted_by
from clamp_core.ros.codes import BusyError, NotActiveError, code_of
from clamp_core.ros.geometry import duration
from clamp_core.ros.qos import ACTION_OPTIONS, REQUESTS

_MAX_THREADS = 128
_POLL = 0.02


@dataclass(eq=False)
class Job:
    """One request. `goal` is its handle if it came through an action."""

    goal: Any = None
    started: float = field(default_factory=time.monotonic)
    canceled: str = ""

    def check(self) -> None:
        if self.canceled or (self.goal and self.goal.is_cancel_requested):
            raise CanceledError(self.canceled or "Canceled.")

    def report(self, feedback: Any) -> None:
        if self.goal:
            self.goal.publish_feedback(feedback)


Handler = Callable[[Any, Any, Job], None]
"""Takes the request, fills in the result, and raises `ClampError` or sets the result's error code to fail."""


class Jobs:
    """A node's requests. At most `max_waiting` of them may wait for their `turn`."""

    def __init__(self, node: Any, max_waiting: int) -> None:
        self._node = node
        self._group = ReentrantCallbackGroup()
        self._wake = node.create_guard_condition(lambda: None)
        self._jobs: set[Job] = set()
        self._turn = threading.Lock()
        self._places = threading.Semaphore(1 + max_waiting)
        self._servers: list[Any] = []
        self.accepting = False
        self.answered = 0
        self.last_error = ""

    @property
    def running(self) -> int:
        return len(self._jobs)

    @property
    def is_busy(self) -> bool:
        """Whether some request has its turn."""
        return self._turn.locked()

    def serve(self, service_type: Any, name: str, handler: Handler) -> None:
        async def answer(request: Any, response: Any) -> Any:
            return await self.run(handler, request, response, Job())

        self._node.create_service(
            service_type, name, answer, qos_profile=REQUESTS, callback_group=self._group
        )

    def serve_action(self, action_type: Any, name: str, handler: Handler) -> None:
        """Every goal is accepted, since a rejection could not say why."""

        async def execute(goal: Any) -> Any:
            result = await self.run(handler, goal.request, action_type.Result(), Job(goal))
            if not result.error_code:
                goal.succeed()
            elif goal.is_cancel_requested:
                goal.canceled()
            else:
                goal.abort()
            return result

        options = {"callback_group": self._group, "cancel_callback": lambda _: CancelResponse.ACCEPT}
        self._servers.append(
            ActionServer(self._node, action_type, name, execute, **options, **ACTION_OPTIONS)
        )

    async def run(self, handler: Handler, request: Any, result: Any, job: Job) -> Any:
        """Runs `handler` on a thread of its own, and returns `result`, with any error as its code."""
        name = self._node.get_name()
        if not self.accepting:
            return _failed(result, NotActiveError(f"{name} is not active. Configure and activate it."))
        if self.running >= _MAX_THREADS:
            return _failed(result, BusyError(f"{name} is busy. Try again."))
        done = Future()

        def work() -> None:
            try:
                with interrupted_by(job.check):
                    handler(request, result, job)
            except Exception as error:  # The caller must get an answer, and the node must go on.
                if not isinstance(error, ClampError):
                    self._node.get_logger().error(traceback.format_exc())
                _failed(result, error)
            done.set_result(None)
            self._wake.trigger()

        self._jobs.add(job)
        threading.Thread(target=work, daemon=True).start()
        await done
        self._jobs.remove(job)
        self.answered += 1
        if result.error_code not in (ErrorCode.NONE, ErrorCode.CANCELED):
            self.last_error = result.error_msg
            self._node.get_logger().warning(result.error_msg)
        return result

    @contextmanager
    def turn(self) -> Iterator[None]:
        """One request at a time. Those waiting can still be canceled and time out."""
        if not self._places.acquire(blocking=False):
            raise BusyError(f"{self._node.get_name()} is busy. Try again, or cancel what it is doing.")
        try:
            while not self._turn.acquire(timeout=_POLL):
                checkpoint()
            try:
                checkpoint()
                yield
            finally:
                self._turn.release()
        finally:
            self._places.release()

    def cancel_all(self, reason: str, spare: Job | None = None) -> None:
        # The difference is a copy, which a worker thread needs.
        for job in self._jobs - {spare}:
            job.canceled = reason


def _failed(result: Any, error: Exception) -> Any:
    result.error_code = code_of(error)
    result.error_msg = str(error) or type(error).__name__
    return result


class StageReporter:
    """Sends feedback with a `stage` and an `elapsed` time. As a checkpoint, it repeats that every second."""

    def __init__(self, job: Job, feedback: Any) -> None:
        self._job = job
        self._feedback = feedback
        self._sent = job.started

    def stage(self, name: str) -> None:
        self._sent = time.monotonic()
        self._feedback.stage = name
        self._feedback.elapsed = duration(self._sent - self._job.started)
        self._job.report(self._feedback)

    def __call__(self) -> None:
        if time.monotonic() > self._sent + 1:
            self.stage(self._feedback.stage)
