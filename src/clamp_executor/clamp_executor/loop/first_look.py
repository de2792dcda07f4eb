"""A task's first look. An arm that hides the table moves aside only by a fresh view, once approved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.scene import Scene
from clamp_executor.loop.replies import plan_with_replies
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.permission import MOVE_ASIDE


def look_first(run: TaskRun, request: PlanRequest, steps: Sequence[Step] | None) -> None:
    known = run.looks.glance()
    if run.belief.is_current:
        return
    while not run.permission.may_move:
        run.approved_early = _preview(run, request, steps, known)
        run.permission.ask(run.approved_early)
        known = run.looks.glance()
    run.looks.at_whole_table()
    if known:
        run.note_disturbances(known)


def _preview(
    run: TaskRun, request: PlanRequest, steps: Sequence[Step] | None, known: Scene | None
) -> PlanResult:
    """The plan as it seems from here."""
    if known is None:
        return MOVE_ASIDE
    try:
        # A reply is not tied to a question that was raised in so poor a view.
        plan, _ = plan_with_replies(
            partial(run.plan, steps=steps), replace(request, scene=known), run.replies
        )
    except InputError:
        # The goal may name something that the arm hides.
        return MOVE_ASIDE
    return plan if plan.status == "ok" and plan.steps else MOVE_ASIDE
