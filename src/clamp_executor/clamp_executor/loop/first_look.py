"""A task's first look. An arm that hides the table moves aside only by a fresh view, once approved."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.scene import Scene
from clamp_executor.loop.open_requests import open_by_its_words, require_leave_to_look
from clamp_executor.loop.replies import plan_with_replies
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.permission import MOVE_ASIDE


def look_first(run: TaskRun, request: PlanRequest, steps: Sequence[Step] | None) -> None:
    known = run.looks.glance()
    if run.belief.is_current:
        return
    if blind := open_by_its_words(run, request):
        seeming = _as_it_seems(run, request, steps, known)
        require_leave_to_look(run, request, seeming or blind)
    while not run.permission.may_move:
        seeming = _as_it_seems(run, request, steps, known)
        run.approved_early = seeming if seeming and seeming.status == "ok" and seeming.steps else MOVE_ASIDE
        run.permission.ask(run.approved_early)
        known = run.looks.glance()
    run.looks.at_whole_table()
    if known:
        run.note_disturbances(known)


def _as_it_seems(
    run: TaskRun, request: PlanRequest, steps: Sequence[Step] | None, known: Scene | None
) -> PlanResult | None:
    """The planner's answer from here. None if there can be none."""
    if known is None:
        return None
    try:
        # A reply is not tied to a question that was raised in so poor a view.
        plan, _ = plan_with_replies(
            partial(run.plan, steps=steps), replace(request, scene=known), run.replies
        )
    except InputError:
        # The goal may name something that the arm hides.
        return None
    return plan
