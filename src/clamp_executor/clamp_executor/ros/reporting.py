"""From a task's progress and result to the messages of `RunTask` and `ExecutePlan`."""

from collections.abc import Callable
from typing import Any

from clamp_msgs.msg import ErrorCode

from clamp_core.ros.codes import STATUS_CODES
from clamp_core.ros.conversions import step_message
from clamp_core.ros.jobs import Job
from clamp_executor.result import Progress, TaskResult


def feedback_sender(job: Job, result: Any, feedback_type: Any) -> Callable[[Progress], None]:
    """It also keeps `result` up to date, so that a task that is cut short still says how far it got."""

    def send(progress: Progress) -> None:
        _fill(result, progress.task)
        feedback = feedback_type(stage=progress.stage, goal=result.goal, replans=result.replans)
        feedback.understood = result.understood
        feedback.step_number = len(result.steps)
        feedback.rules = result.rules
        if progress.remaining:
            feedback.step, *remaining = map(step_message, progress.remaining)
            feedback.remaining = remaining
        job.report(feedback)

    return send


def fill_ending(result: Any, task: TaskResult) -> None:
    _fill(result, task)
    if task.status != "ok":
        own_code = ErrorCode.REFUSED if task.status == "refused" else ErrorCode.EXECUTION_FAILED
        result.error_code = STATUS_CODES[task.planner_status] or own_code
        result.error_msg = task.message


def _fill(result: Any, task: TaskResult) -> None:
    result.understood = task.understood
    result.goal = list(task.goal)
    result.rules = list(task.rules)
    result.assumed = list(task.assumed)
    result.disturbed = list(task.disturbed)
    result.steps = list(map(step_message, task.steps))
    result.replans = task.replans
