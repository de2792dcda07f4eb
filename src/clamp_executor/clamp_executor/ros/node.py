"""The executor node: the closed loop, with the other parts reached over ROS."""

from collections.abc import Sequence
from typing import Any

from clamp_msgs.action import ExecutePlan, RunTask
from clamp_msgs.msg import ErrorCode
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from clamp_core.config import Workspace
from clamp_core.errors import DeadlineError, InputError
from clamp_core.interrupt import interrupted_by, time_limit
from clamp_core.plan import Step
from clamp_core.ros.clients import Deadline, Pulse
from clamp_core.ros.codes import STATUS_CODES, PeerLostError
from clamp_core.ros.conversions import source_from, step_from, step_message
from clamp_core.ros.jobs import Job
from clamp_core.ros.lifecycle import ManagedNode
from clamp_core.ros.process import run_node
from clamp_executor.build import build_executor
from clamp_executor.loop import Progress, TaskResult
from clamp_executor.ros.peers import RemoteArm, RemotePerceiver, RemotePlanner


class ExecutorNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("executor")
        self.declare_workspace()
        self.declare("max_replans", 4, "Replans before a task is given up.", (0, 100))
        self.declare(
            "peer_timeout", 4.0, "Seconds of silence after which another node counts as lost.", (0.5, 600.0)
        )
        self.declare("perceive_timeout", 180.0, "Seconds allowed for one look.", (0.1, 3600.0))
        self.declare("plan_timeout", 120.0, "Seconds allowed for one plan.", (0.1, 3600.0))
        self.declare("arm_timeout", 60.0, "Seconds allowed for one move or grip.", (0.1, 3600.0))
        self.declare("task_timeout", 1800.0, "Seconds allowed for a whole task.", (0.1, 86_400.0))
        self._arm = RemoteArm(self)
        self._perceiver, self._planner = RemotePerceiver(self, self._arm), RemotePlanner(self, self._arm)
        self._pulses = {name: Pulse(self, Empty, f"{name}/heartbeat") for name in ("perception", "planner")}
        self._pulses["arm"] = self._arm.pulse
        self.jobs.serve_action(RunTask, "executor/run_task", self._run_task)
        self.jobs.serve_action(ExecutePlan, "executor/execute_plan", self._execute_plan)
        self.create_service(Trigger, "executor/stop", self._stop)

    def set_up(self) -> None:
        workspace = Workspace.from_corners(self.setting("workspace"))
        self._loop = build_executor(
            self._perceiver, self._planner, self._arm, workspace, self.setting("max_replans")
        )
        self._patience = float(self.setting("peer_timeout"))

    def trouble(self) -> str:
        lost = [
            f"{name} ({pulse.topic})"
            for name, pulse in self._pulses.items()
            if not pulse.alive(self._patience)
        ]
        return (
            f"No sign of {' or '.join(lost)} for {self._patience:g} s. Check that it is running and active."
            if lost
            else ""
        )

    def is_ready(self) -> bool:
        return self.jobs.accepting and not self.trouble()

    def _stop(self, _: Any, response: Any) -> Any:
        self.jobs.cancel_all("Stopped through executor/stop.")
        self._arm.signal_stop()
        response.success = self._arm.pulse.alive(self.setting("peer_timeout"))
        response.message = "The arm was told to stop." if response.success else "The arm is not answering."
        return response

    def _run_task(self, goal: Any, result: Any, job: Job) -> None:
        if not (goal.instruction.strip() or goal.goal.strip()):
            raise InputError("There is no task. Give an instruction or a goal.")
        self._carry_out(goal.instruction, goal, None, result, job, RunTask.Feedback)

    def _execute_plan(self, goal: Any, result: Any, job: Job) -> None:
        self._carry_out("", goal, list(map(step_from, goal.plan.steps)), result, job, ExecutePlan.Feedback)

    def _carry_out(
        self,
        instruction: str,
        asked: Any,
        steps: Sequence[Step] | None,
        result: Any,
        job: Job,
        feedback_type: Any,
    ) -> None:
        def report(progress: Progress) -> None:
            # The result is kept up to date, so that a task cut short still says how far it got.
            _fill(result, progress.task)
            feedback = feedback_type(stage=progress.stage, goal=result.goal, replans=result.replans)
            feedback.step_number, feedback.rules = len(result.steps), result.rules
            if progress.remaining:
                feedback.step, *remaining = map(step_message, progress.remaining)
                feedback.remaining = remaining
            job.report(feedback)

        with self.jobs.turn():
            self._await_peers()
            self._loop.on_progress = report
            with time_limit(self.setting("task_timeout")), interrupted_by(self._require_peers):
                task = self._loop.run(
                    instruction, asked.goal.strip(), steps, source_from(asked.rules, "rules")
                )
        _fill(result, task)
        if task.status == "ok":
            self.get_logger().info(task.message)
        else:
            own_code = ErrorCode.REFUSED if task.status == "refused" else ErrorCode.EXECUTION_FAILED
            result.error_code, result.error_msg = STATUS_CODES[task.planner_status] or own_code, task.message

    def _await_peers(self) -> None:
        """Just after start-up they may be running, and not yet discovered."""
        try:
            Deadline(self._patience, "peers").until(lambda: not self.trouble())
        except DeadlineError:
            self._require_peers()

    def _require_peers(self) -> None:
        if trouble := self.trouble():
            raise PeerLostError(trouble)


def _fill(result: Any, task: TaskResult) -> None:
    result.goal, result.assumed, result.replans = list(task.goal), list(task.assumed), task.replans
    result.steps, result.rules = list(map(step_message, task.steps)), list(task.rules)


def main() -> None:
    run_node(ExecutorNode)
