"""The closed loop for one goal: follow the plan, and plan afresh whenever the table is not as expected."""

from dataclasses import replace
from functools import partial

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult
from clamp_executor.loop.approval import Consent
from clamp_executor.loop.deviation import FallsFar, Hopeless, NoWayYet, SomethingNew, Stopped
from clamp_executor.loop.following import Follower
from clamp_executor.loop.recovery import Recovery
from clamp_executor.loop.task_run import TaskRun


class LostSightError(ExecutionError):
    """Something that the goal or a rule needs is no longer seen."""

    def __init__(self, names: tuple[str, ...]) -> None:
        super().__init__(f"lost sight of {', '.join(names)}")
        self.names = names


class _StuckError(ExecutionError):
    """There is no plan without the steps that have been banned."""


def reach_goal(run: TaskRun, request: PlanRequest, plan: PlanResult) -> PlanResult:
    """Carry out `plan`, and replan for `request` until its goal holds in a look.

    Returns the planner's last answer, which says so. Raises `ExecutionError` if the arm cannot get there,
    and `RefusalError` if the planner has no plan.
    """
    loop = _GoalLoop(run, request, plan, Recovery(run.max_replans), _early_consent(run, plan))
    return loop.finish(plan, postponements=len(plan.goal))


def follow_once(run: TaskRun, request: PlanRequest, plan: PlanResult) -> PlanResult:
    """Carry out given steps that have no goal. With nothing to replan for, a failure ends the task."""
    _require_ok(run, plan)
    recovery = Recovery(run.max_replans)
    follower = Follower(run, recovery, _early_consent(run, plan))
    given = plan.steps
    while plan.steps and (deviation := follower.follow(plan)):
        if isinstance(deviation, Hopeless | NoWayYet):
            raise ExecutionError(str(deviation))
        if not isinstance(deviation, Stopped | SomethingNew | FallsFar):
            raise ExecutionError(f"{deviation}, and there is no goal to replan for")
        recovery.count_replan(deviation)
        plan = run.plan(request, given[run.steps_done :], why=str(deviation))
        _require_ok(run, plan)
    return plan


class _GoalLoop:
    def __init__(
        self, run: TaskRun, request: PlanRequest, first: PlanResult, recovery: Recovery, consent: Consent
    ) -> None:
        self._run = run
        self._request = request
        self._recovery = recovery
        self._consent = consent
        self._steps_at_start = len(run.result.steps)
        self._lost_at_start = run.belief.lost
        self._named = {*first.rule_entities, *(name for part in first.goal_entities for name in part)}

    def finish(self, plan: PlanResult, postponements: int) -> PlanResult:
        """`postponements` is how often the rest of the goal may be done first."""
        recovery = self._recovery
        while plan.status == "ok" and plan.steps:
            deviation = Follower(self._run, recovery, self._consent).follow(plan)
            plan = self._replan(self._request, why=str(deviation or ""))
            is_stuck = plan.status == "no_plan" and recovery.lessons.cause
            # A goal that is known to be out of reach is not begun.
            has_begun = len(self._run.result.steps) > self._steps_at_start
            if is_stuck and has_begun and postponements and not isinstance(deviation, Hopeless):
                postponements -= 1
                plan = self._do_the_rest_first(plan)
            if plan.status == "ok" and plan.steps:
                recovery.count_replan(deviation)
                self._run.result.replans += 1
        if plan.status == "no_plan" and recovery.lessons.cause:
            raise _StuckError(recovery.lessons.cause)
        _require_ok(self._run, plan)
        return plan

    def _replan(self, request: PlanRequest, why: str) -> PlanResult:
        belief = self._run.belief
        # One look may simply have missed it.
        if self._named & belief.lost:
            self._run.looks.at_whole_table()
        plan = self._plan_from_here(request, why)
        if plan.steps or not self._arm_may_hide_something():
            return plan
        # Neither success nor failure is declared by what is only remembered.
        self._run.looks.at_whole_table()
        return self._plan_from_here(request, why)

    def _arm_may_hide_something(self) -> bool:
        """A thing that has gone from its place may have rolled behind the arm."""
        belief = self._run.belief
        has_lost_some = bool(belief.lost - self._lost_at_start)
        return bool(belief.shaded) or (has_lost_some and self._run.looks.observer.hides_some_of_table)

    def _plan_from_here(self, request: PlanRequest, why: str) -> PlanResult:
        belief = self._run.belief
        missing = tuple(sorted(self._named & belief.lost))
        try:
            planner = partial(self._run.plan, why=why)
            return self._recovery.lessons.plan(planner, replace(request, lost=missing), belief.lost)
        except InputError as error:
            if missing:
                raise LostSightError(missing) from error
            raise ExecutionError(f"the scene no longer fits the {error}") from error

    def _do_the_rest_first(self, stuck: PlanResult) -> PlanResult:
        """Reaching the other parts of the goal may make room for the step that keeps failing."""
        whole = self._request.settled_by(stuck)
        done_before = self._run.steps_done
        postponed: tuple[str, ...] = ()
        unreachable = stuck.unreachable
        while unreachable:
            postponed += unreachable
            rest = [part for part in stuck.goal if part not in postponed]
            if not rest:
                break
            try:
                self._reach_all_but(postponed, whole)
                break
            except _StuckError:
                answer = self._plan_from_here(
                    replace(whole, goal=" ".join(rest)), self._recovery.lessons.cause
                )
                unreachable = tuple(part for part in answer.unreachable if part in rest)
        if self._run.steps_done == done_before:
            return stuck
        self._recovery.forgive()
        return self._replan(self._request, why="the rest is done, so what failed is tried once more")

    def _reach_all_but(self, postponed: tuple[str, ...], whole: PlanRequest) -> None:
        """Nothing is done unless the postponed parts could still be reached afterwards."""
        # What the rest does may not be undone, as with food that is served before it is dipped.
        in_that_order = replace(whole, postponed=postponed)
        if self._run.planner.plan(self._run.as_of_now(in_that_order)).status != "ok":
            return
        rest = replace(in_that_order, stop_at_goal=True)
        plan = self._replan(rest, why=self._recovery.lessons.cause)
        if plan.status == "no_plan":
            raise _StuckError(self._recovery.lessons.cause)
        if plan.status == "ok":
            rest = replace(rest.settled_by(plan), postponed=())
            _GoalLoop(self._run, rest, plan, self._recovery, self._consent).finish(plan, postponements=0)


def _early_consent(run: TaskRun, plan: PlanResult) -> Consent:
    """What was approved before the first clear look counts, if that look left the goal as it seemed."""
    consent = Consent()
    early = run.approved_early
    if early and (early.goal, early.rules) == (plan.goal, plan.rules):
        consent.add(early)
    return consent


def _require_ok(run: TaskRun, plan: PlanResult) -> None:
    if plan.status != "ok":
        run.result.planner_status = plan.status
        run.result.question = plan.question
        raise RefusalError(plan.message)
