"""Plans and runs tasks from Python, with no futures to handle and a deadline on every wait."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import rclpy
from clamp_msgs.action import ComputePlan, ExecutePlan, Perceive, RunTask
from clamp_msgs.msg import Pending
from clamp_msgs.srv import Approve, EditWorld, GetPlan, Reset, ValidatePlan
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from clamp_core.errors import ClampError, InputError
from clamp_core.ros.clients import ActionCaller, Deadline, Pulse, SentGoal, ServiceCaller
from clamp_core.ros.geometry import duration
from clamp_core.ros.qos import LATCHED

OnFeedback = Callable[[Any], None] | None

_FIND_SERVER = 10.0
_ANSWER_MARGIN = 5.0
_CANCEL_WAIT = 3.0


class Client:
    """Has a node and a thread of its own, so it may be called from any callback of yours.

    Results are the messages themselves: look at `error_code`. A server that is missing raises
    `PeerLostError`, and one that does not answer in time `DeadlineError`. Timeouts are in seconds.
    """

    def __init__(self, namespace: str = "") -> None:
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = node = rclpy.create_node(
            f"clamp_client_{uuid.uuid4().hex[:8]}",
            context=self._context,
            namespace=namespace,
            start_parameter_services=False,
        )
        self._plan = ServiceCaller(node, GetPlan, "planner/plan")
        self._validate = ServiceCaller(node, ValidatePlan, "planner/validate")
        self._stop = ServiceCaller(node, Trigger, "executor/stop")
        self._approve = ServiceCaller(node, Approve, "executor/approve")
        self._reset = ServiceCaller(node, Reset, "executor/reset")
        self._pending: Any = None
        node.create_subscription(Pending, "executor/pending", self._note_pending, LATCHED)
        self._compute = ActionCaller(node, ComputePlan, "planner/compute_plan")
        self._perceive = ActionCaller(node, Perceive, "perception/perceive")
        self._run = ActionCaller(node, RunTask, "executor/run_task")
        self._execute = ActionCaller(node, ExecutePlan, "executor/execute_plan")
        self._edit_world = ServiceCaller(node, EditWorld, "world/edit")
        self._plan_in_world = ServiceCaller(node, GetPlan, "world/plan")
        self._run_in_world = ActionCaller(node, RunTask, "world/run_task")
        nodes = ("perception", "planner", "executor", "world")
        self._pulses = {name: Pulse(node, Empty, f"{name}/heartbeat") for name in nodes}
        self._goals: list[SentGoal] = []
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self._open = True
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait_until_ready(self, node: str = "executor", timeout: float = 300.0) -> None:
        """Until that node is active; the executor is ready only once all that it needs is."""
        if node not in self._pulses:
            raise InputError(f"Wait for one of {', '.join(self._pulses)}, not '{node}'.")
        pulse = self._pulses[node]
        # A beat from before this call may be the last of a node that has just lost a peer.
        asked = time.monotonic()
        Deadline(timeout, pulse.topic).until(lambda: pulse.alive(time.monotonic() - asked), absent=True)

    def perceive(self, phrases: Sequence[str] = (), timeout: float = 180.0) -> Any:
        """Takes a fresh look. The result's scene says which entities match each of `phrases`."""
        goal = Perceive.Goal(phrases=list(phrases))
        return self._start(self._perceive, goal, None, timeout).result(timeout)

    def plan(self, instruction: str = "", timeout: float = 60.0, **fields: Any) -> Any:
        """Asks for a plan, and moves nothing.

        `fields` are those of `GetPlan`'s request, such as `goal`, `problem`, `scene` or `replies`.
        """
        return _ask_for_plan(self._plan, instruction, timeout, fields)

    def start_plan(
        self, instruction: str = "", on_feedback: OnFeedback = None, timeout: float = 60.0, **fields: Any
    ) -> SentGoal:
        """Like `plan`, but returns at once, with a goal that can be canceled."""
        goal = ComputePlan.Goal(instruction=instruction, timeout=duration(timeout), **fields)
        return self._start(self._compute, goal, on_feedback, timeout)

    def validate(self, plan: Any, timeout: float = 60.0, **fields: Any) -> Any:
        """Checks a `Plan` message. `fields` are the others of `ValidatePlan`'s request."""
        self._validate.await_server(min(timeout, _FIND_SERVER))
        return self._validate.call(ValidatePlan.Request(plan=plan, **fields), timeout)

    def run_task(
        self,
        instruction: str = "",
        goal: str = "",
        on_feedback: OnFeedback = None,
        timeout: float = 1800.0,
        rules: str = "",
        replies: Sequence[str] = (),
    ) -> Any:
        """Carries out an instruction or a PDDL goal. A timeout or Ctrl-C cancels it, and stops the arm.

        The instruction may also be the reply to the last result's `question`, a question of your own, or
        "stop". `replies` answer the questions that it raises, in order.
        """
        task = _task(instruction, goal, rules, replies)
        return self._start(self._run, task, on_feedback, timeout).result(timeout)

    def start_task(
        self,
        instruction: str = "",
        goal: str = "",
        on_feedback: OnFeedback = None,
        rules: str = "",
        replies: Sequence[str] = (),
    ) -> SentGoal:
        """Returns at once, with `done`, `cancel()` and `result(timeout)`."""
        task = _task(instruction, goal, rules, replies)
        return self._start(self._run, task, on_feedback, _FIND_SERVER)

    def execute_plan(
        self,
        plan: Any,
        goal: str = "",
        on_feedback: OnFeedback = None,
        timeout: float = 1800.0,
        rules: str = "",
    ) -> Any:
        """Carries out a `Plan` message. A timeout or Ctrl-C cancels it, and stops the arm."""
        task = ExecutePlan.Goal(plan=plan, goal=goal, rules=rules)
        return self._start(self._execute, task, on_feedback, timeout).result(timeout)

    def edit_world(self, timeout: float = _FIND_SERVER, **fields: Any) -> Any:
        """`fields` are those of `EditWorld`'s request. With none, it only reads the world."""
        if texts := [name for name, value in fields.items() if "_" in name and isinstance(value, str)]:
            raise InputError(f"{texts[0]} is a list. Write {texts[0]}=[{fields[texts[0]]!r}].")
        return self._edit_world.call(EditWorld.Request(**fields), timeout)

    def plan_in_world(self, instruction: str = "", timeout: float = 60.0, **fields: Any) -> Any:
        """As `plan`, for the world node's problem. With no instruction or `goal`, its own goal counts."""
        return _ask_for_plan(self._plan_in_world, instruction, timeout, fields)

    def start_in_world(
        self,
        instruction: str = "",
        goal: str = "",
        on_feedback: OnFeedback = None,
        rules: str = "",
        replies: Sequence[str] = (),
    ) -> SentGoal:
        """As `start_task`, on the world node."""
        task = _task(instruction, goal, rules, replies)
        return self._start(self._run_in_world, task, on_feedback, _FIND_SERVER)

    def stop(self, timeout: float = _FIND_SERVER) -> Any:
        """Halts the arm and ends the running task, whoever started it."""
        return self._stop.call(Trigger.Request(), timeout)

    def pending(self, timeout: float = _FIND_SERVER) -> Any:
        """The plan that waits for approval; its `id` is empty if none does."""
        Deadline(timeout, "executor/pending").until(lambda: self._pending, absent=True)
        return self._pending

    def approve(self, plan_id: str, approve: bool = True, timeout: float = _FIND_SERVER) -> Any:
        """Lets the `pending` plan go ahead, or rejects it."""
        return self._approve.call(Approve.Request(id=plan_id, approve=approve), timeout)

    def reset(self, open_gripper: bool = False, timeout: float = 30.0) -> Any:
        """Clears a fault, and lets the arm move again."""
        self._reset.await_server(min(timeout, _FIND_SERVER))
        return self._reset.call(Reset.Request(open_gripper=open_gripper), timeout)

    def close(self) -> None:
        """Cancels whatever this client started that is still running."""
        if not self._open:
            return
        for goal in self._goals:
            if goal.done:
                continue
            goal.cancel()
            with suppress(ClampError):
                goal.result(_CANCEL_WAIT)
        self._open = False
        self._executor.wake()
        self._thread.join(_CANCEL_WAIT)
        for action in (self._compute, self._perceive, self._run, self._execute, self._run_in_world):
            action.destroy()
        self._executor.shutdown(_CANCEL_WAIT)
        self.node.destroy_node()
        self._context.shutdown()

    def _start(self, action: ActionCaller, goal: Any, on_feedback: OnFeedback, timeout: float) -> SentGoal:
        started = action.send(goal, min(timeout, _FIND_SERVER), on_feedback)
        self._goals = [*(earlier for earlier in self._goals if not earlier.done), started]
        return started

    def _note_pending(self, message: Any) -> None:
        self._pending = message

    def _spin(self) -> None:
        while self._open:
            try:
                self._executor.spin_once(timeout_sec=0.5)
            except Exception as error:  # A fault in a feedback callback must not disable cancel.
                self.node.get_logger().error(f"A callback failed: {error!r}")


def _ask_for_plan(service: ServiceCaller, instruction: str, timeout: float, fields: dict[str, Any]) -> Any:
    request = GetPlan.Request(instruction=instruction, timeout=duration(timeout), **fields)
    service.await_server(min(timeout, _FIND_SERVER))
    return service.call(request, timeout + _ANSWER_MARGIN)


def _task(instruction: str, goal: str, rules: str, replies: Sequence[str]) -> Any:
    if isinstance(replies, str):
        raise InputError(f"replies is a list. Write replies=[{replies!r}].")
    return RunTask.Goal(instruction=instruction, goal=goal, rules=rules, replies=list(replies))
