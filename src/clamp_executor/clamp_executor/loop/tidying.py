"""After a failure, the load is put down and what was opened is closed, under the task's own rules."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, Source
from clamp_executor.loop.approval import Consent, NotApprovedError
from clamp_executor.loop.disturbance import ToppledError
from clamp_executor.loop.following import Follower
from clamp_executor.loop.recovery import Recovery
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.skills.outlook import held_after

_TRIES = 2
_UNDERSTOOD = "The task has failed. Put down what is held, and close what was opened."


@contextmanager
def tidy_if_it_fails(run: TaskRun, request: PlanRequest) -> Iterator[None]:
    """Nothing more moves if a person said no, if something fell, or if something keeps stopping the arm."""
    try:
        yield
    except (NotApprovedError, ToppledError):
        raise
    except (ExecutionError, RefusalError):
        belief = run.belief
        is_stopped = belief.intruder is not None or belief.lingering_intruder is not None
        if _is_untidy(run) and not is_stopped:
            rules = _rules_still_in_force(run) if run.result.rules else request.rules
            run.result.tidying = _tidy(run, PlanRequest(rules=rules, skills_only=True, tidy_up=True))
        raise


def _rules_still_in_force(run: TaskRun) -> Source:
    """Without those that ask for work on a lost thing. They cannot be read, and tidying does no such work."""
    lost = run.belief.lost
    needless = ("(sometime ", "(at end ")
    rules = (
        r for r in run.result.rules if not r.startswith(needless) or lost.isdisjoint(re.split(r"[()\s]", r))
    )
    return Source("\n".join(rules), "rules")


def _is_untidy(run: TaskRun) -> bool:
    handled = {name for step in run.result.steps for name in step.arguments}
    unclosed = {state.subject for state in run.belief.scene.states if state.kind in ("open", "ajar")}
    return bool(handled & unclosed or (handled and run.belief.load))


def _tidy(run: TaskRun, request: PlanRequest) -> str:
    """Returns what came of it, in words."""
    steps_before = len(run.result.steps)
    try:
        trouble = _put_down(run, request) or _follow(run, request, whole=True)
    except (ExecutionError, RefusalError, InputError) as error:
        trouble = str(error)
    done = [str(step) for step in run.result.steps[steps_before:] if not step.failed]
    sentences = [f"I tidied up: {' '.join(done)}."] if done else []
    if trouble:
        sentences.append(f"I could not {'finish that' if done else 'tidy up'}: {trouble.rstrip('.')}.")
    return " ".join(sentences)


def _put_down(run: TaskRun, request: PlanRequest) -> str:
    """This comes apart from the rest, so that it is done even if nothing can be closed."""
    load = run.belief.load
    return _follow(run, replace(request, set_down=(load.entity.name,)), whole=False) if load else ""


def _follow(run: TaskRun, request: PlanRequest, whole: bool) -> str:
    """Follows the `whole` plan, or until the hand is empty. Returns why that failed, if it did."""
    recovery = Recovery(run.max_replans)
    follower = Follower(run, recovery, Consent())
    trouble = ""
    for _ in range(_TRIES):
        if not (whole or run.belief.load):
            return ""
        plan = recovery.lessons.plan(partial(run.plan, why="tidying up"), request, run.belief.lost)
        if plan.status != "ok":
            return trouble or plan.message
        steps = plan.steps
        if not whole:
            steps = steps[: next((n for n, step in enumerate(steps, start=1) if not held_after(step)), None)]
        deviation = follower.follow(replace(plan, steps=steps, understood=_UNDERSTOOD)) if steps else None
        if deviation is None:
            return ""
        trouble = str(deviation)
    return trouble
