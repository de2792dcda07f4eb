"""The search for something that is asked for and not seen: open each place that may hide it, and look."""

import logging
from dataclasses import dataclass, replace

from clamp_core.errors import ExecutionError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult
from clamp_executor.loop.approval import NotApprovedError
from clamp_executor.loop.disturbance import ToppledError
from clamp_executor.loop.goal_loop import reach_goal
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.result import sentence

log = logging.getLogger(__name__)

# After these, nothing else is tried and nothing is tidied.
_FINAL = (NotApprovedError, ToppledError)


@dataclass(frozen=True)
class InsideSearch:
    """What came of a search."""

    plan: PlanResult
    """The planner's answer to the task afterwards. It is still a refusal if the thing was not found."""
    tries: tuple[str, ...]
    """A sentence about each place."""
    steps_taken: int


def search_then_reach_goal(run: TaskRun, request: PlanRequest, refusal: PlanResult) -> PlanResult:
    """Look inside the refusal's hiding places, and then do the task as `reach_goal` does.

    If the task is refused after all, what was opened is closed again first.
    """
    # The search keeps to the rules that could be read without the hidden thing.
    aside = request.settled_by(refusal)
    search = _search(run, request, aside, refusal)
    run.result.adopt_goal(search.plan)
    try:
        return reach_goal(run, request.settled_by(search.plan), search.plan)
    except _FINAL:
        raise
    except (ExecutionError, RefusalError) as error:
        if len(run.result.steps) > search.steps_taken:
            raise
        tidying = replace(aside, tidy_up=True)
        reach_goal(run, tidying, run.plan(tidying))
        run.result.status = "refused"
        raise RefusalError(" ".join([sentence(str(error)), *search.tries])) from error


def _search(run: TaskRun, request: PlanRequest, aside: PlanRequest, refusal: PlanResult) -> InsideSearch:
    plan = refusal
    tries = []
    for place in refusal.hiding_places:
        log.info("%s Looking inside %s.", plan.message, place)
        tries.append(_look_inside(run, replace(aside, look_inside=place)))
        plan = run.read_and_plan(request)
        if not plan.hiding_places:
            break
    return InsideSearch(plan, tuple(tries), len(run.result.steps))


def _look_inside(run: TaskRun, opening: PlanRequest) -> str:
    """Open one place, and say how that went."""
    try:
        reach_goal(run, opening, run.plan(opening))
    except _FINAL:
        raise
    except (ExecutionError, RefusalError) as error:
        # That one place cannot be opened is not the planner's verdict on the task.
        run.result.planner_status = "ok"
        return f"I could not look inside {opening.look_inside}. {sentence(str(error))}"
    return f"I looked inside {opening.look_inside}."
