"""Keeps the arm still until a person has agreed to an open request, such as "tidy up", or to a long fall.

An approver is asked before any motion. This is for where there is none, so that the task ends in a question.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from clamp_core.errors import RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Question
from clamp_core.replies import NO, YES, chosen_option
from clamp_core.scene import Scene
from clamp_executor.failures import Fall
from clamp_executor.loop.falls import caution_of
from clamp_executor.loop.replies import DECLINED, IS_IT_RIGHT, MAY_I_LOOK, MAY_IT_FALL
from clamp_executor.loop.task_run import TaskRun


def open_by_its_words(run: TaskRun, request: PlanRequest) -> PlanResult | None:
    """The planner's answer with nothing in sight, if the words may leave a choice that is not yet agreed."""
    if request.goal or not (request.instruction and request.confirm_open) or _has_agreed(run):
        return None
    # With an empty scene, the planner goes by the words alone, and answers at once.
    blind = run.planner.plan(replace(request, scene=Scene((), ()), rules=None))
    return blind if blind.is_open else None


def require_leave_to_look(run: TaskRun, request: PlanRequest, seeming: PlanResult) -> None:
    """Call this before the arm moves in order to see. `seeming` is the planner's answer to what is seen now.

    Raises `RefusalError`, and puts a question in the task's result, unless the person has agreed.
    """
    if not (request.confirm_open and seeming.is_open) or seeming.status == "ok" or _has_agreed(run):
        return
    # If there is a choice to show already, one yes does for both.
    if seeming.status == "refused" and seeming.goal:
        _end_with(run, seeming)
    message = "That leaves a choice to me, and I cannot see enough from here to make it."
    asked = PlanResult("refused", message, understood=seeming.understood, question=MAY_I_LOOK, is_open=True)
    _require_yes(run, asked)


def require_leave_to_let_fall(run: TaskRun, falls: Sequence[Fall]) -> None:
    """Raises `RefusalError`, and puts a question in the task's result, unless the person has agreed."""
    _require_leave(run, " ".join(map(caution_of, falls)), MAY_IT_FALL)


def require_leave_to_guess(run: TaskRun, guesses: Sequence[str]) -> None:
    """Likewise, for what the skills of a plan take for granted."""
    _require_leave(run, " ".join(guesses), IS_IT_RIGHT)


def _require_leave(run: TaskRun, message: str, question: Question) -> None:
    so_far = run.result
    asked = PlanResult("refused", message, so_far.goal, so_far.rules, understood=so_far.understood)
    _require_yes(run, replace(asked, question=question, is_open=so_far.is_open))


def _require_yes(run: TaskRun, asked: PlanResult) -> None:
    """The reply may have been given to this question before, or ahead of any question."""
    question = asked.question
    assert question, "there is something to agree to"
    for index, reply in enumerate(run.replies):
        is_for_it = reply.asked is None or reply.asked.question == question
        if is_for_it and chosen_option(question, reply.text) is not None:
            answered = replace(reply, asked=asked)
            run.replies = (*run.replies[:index], answered, *run.replies[index + 1 :])
            if answered.option == NO:
                raise RefusalError(DECLINED)
            return
    _end_with(run, asked)


def _has_agreed(run: TaskRun) -> bool:
    return any(reply.is_about_open_request and reply.option == YES for reply in run.replies)


def _end_with(run: TaskRun, refusal: PlanResult) -> NoReturn:
    run.result.adopt_goal(refusal)
    run.result.planner_status = refusal.status
    run.result.question = refusal.question
    raise RefusalError(refusal.message)
