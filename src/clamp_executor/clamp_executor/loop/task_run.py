"""Goes after a goal: do one step, look, and plan afresh if the table is not as expected."""

import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Source, Step
from clamp_core.protocols import Planner
from clamp_core.scene import FIXTURE_STATES, Scene
from clamp_executor.loop.approval import MOVE_ASIDE, Approver
from clamp_executor.loop.disturbance import Disturbance, ToppledError, disturbances
from clamp_executor.loop.goal_text import without_ways_that_need, words_of
from clamp_executor.loop.recovery import Recovery
from clamp_executor.primitives import Primitives
from clamp_executor.records.writing import Record
from clamp_executor.result import Progress, TaskResult, sentence
from clamp_executor.skills import Skill, skill_for

log = logging.getLogger(__name__)


@dataclass
class TaskRun:
    """For one task, whose result and record it keeps up to date."""

    robot: Primitives
    planner: Planner
    skills: Mapping[str, Skill]
    max_replans: int
    approver: Approver | None
    on_progress: Callable[[Progress], None]
    task: TaskResult
    record: Record
    disturbed: dict[str, Disturbance] = field(default_factory=dict)
    """The latest of each entity that no step has handled since."""
    approved_early: PlanResult | None = None
    """What was approved before the arm went to the viewing pose."""

    def begin(self, request: PlanRequest, steps: Sequence[Step] | None) -> None:
        """Takes the first look. An arm that is over the table leaves only by a fresh view, once approved."""
        if self.robot.is_parked:
            self.look()
            return
        self.on_progress(Progress("looking", self.task))
        known = self.robot.glance()
        if self.approver:
            self.approved_early = self._preview(request, steps, known)
            self._ask(self.approved_early)
            known = self.robot.glance()
        self.on_progress(Progress("looking", self.task))
        self.robot.look(known)
        if known:
            self._note_disturbances(known)

    def _preview(self, request: PlanRequest, steps: Sequence[Step] | None, known: Scene | None) -> PlanResult:
        """The plan as it seems from here. The arm may hide too much for one; then it only moves aside."""
        if known:
            with suppress(InputError):
                plan = self.plan(request, steps, scene=known)
                if plan.status == "ok" and plan.steps:
                    return plan
        return MOVE_ASIDE

    def pursue(self, request: PlanRequest, plan: PlanResult, recovery: Recovery | None = None) -> PlanResult:
        """Until the request's goal holds in a look, of which the last answer tells."""
        task, recovery, early = self.task, recovery or Recovery(self.max_replans), self.approved_early
        is_approved = early and (early.goal, early.rules) == (plan.goal, plan.rules)
        approved = _handled_by(early) if early and is_approved else set()
        while plan.status == "ok" and plan.steps:
            log.info("Goal: %s\nPlan: %s", " ".join(plan.goal), " ".join(map(str, plan.steps)))
            if plan.rules:
                log.info("Rules: %s", " ".join(plan.rules))
            hopeless = self._objection(plan.steps, recovery)
            surprise = hopeless or self._await_approval(plan, approved) or self._follow(plan.steps, recovery)
            if not request.goal:
                if surprise:
                    raise ExecutionError(surprise + ", and there is no goal to replan for" * (not hopeless))
                break
            plan = self._replan(request, recovery, surprise)
            if plan.status == "no_plan" and recovery.reason and recovery.may_defer and not hopeless:
                plan = self._after_the_rest(request, plan, recovery)
            if plan.status == "ok" and plan.steps:
                recovery.allow_replan(surprise or "the goal does not hold")
                task.replans += 1
        if plan.status == "no_plan" and recovery.reason:
            raise ExecutionError(recovery.reason)
        if plan.status != "ok":
            task.planner_status = plan.status
            raise RefusalError(plan.message)
        return plan

    def _after_the_rest(self, request: PlanRequest, stuck: PlanResult, recovery: Recovery) -> PlanResult:
        """Doing the other parts of the goal first may make room for the step that keeps failing."""
        recovery.may_defer, reason = False, recovery.reason
        rest = replace(request, goal=" ".join(part for part in stuck.goal if part not in stuck.unreachable))
        if not (rest.goal and stuck.unreachable):
            return stuck
        # What the rest does may not be undone, as with food that is served before it is dipped.
        order = f"(sometime-before (and {' '.join(stuck.unreachable)}) (and {rest.goal}))"
        rules = Source("\n".join([*stuck.rules, order]), "rules")
        in_that_order = replace(request, goal=" ".join(stuck.goal), rules=rules)
        if self.planner.plan(self._as_of_now(in_that_order)).status != "ok":
            return stuck
        rest = replace(rest, stop_at_goal=True)
        plan = self._replan(rest, recovery, reason)
        if plan.status != "ok" or not plan.steps:
            return stuck
        self.pursue(rest, plan, recovery)
        recovery.forgive()
        return self._replan(request, recovery, "the rest is done, so what failed is tried once more")

    def _objection(self, steps: Sequence[Step], recovery: Recovery) -> str:
        """Why a step is hopeless, if one is. It is then left out of later plans."""
        for step, (skill, arguments) in zip(steps, list(map(self._skill, steps)), strict=True):
            try:
                if skill.check:
                    skill.check(self.robot.queries, *arguments)
            except ExecutionError as error:
                recovery.ban(step, reason := _reason(error, step))
                return reason
        return ""

    def _await_approval(self, plan: PlanResult, approved: set[str]) -> str:
        """Asks unless all that the plan handles is approved already. Says what has changed meanwhile."""
        handled = _handled_by(plan)
        if self.approver is None or handled <= approved:
            return ""
        self._ask(plan)
        approved |= handled
        before, after = self.robot.scene, self.look()
        return "" if before.facts == after.facts else "the table changed while the plan waited"

    def _ask(self, plan: PlanResult) -> None:
        assert self.approver, "only an executor with an approver asks"
        self.on_progress(Progress("waiting", self.task))
        self.approver(plan)
        self.record.approval()

    def _follow(self, steps: tuple[Step, ...], recovery: Recovery) -> str:
        """Up to the first thing that is not as expected, which it returns."""
        for index, step in enumerate(steps):
            # Until a look has shown its effects, it does not count as done.
            self.task.steps.append(replace(step, failed=True))
            self.on_progress(Progress("acting", self.task, steps[index:]))
            before = self.robot.scene
            succeeded, surprise = self._attempt(step)
            self.task.steps[-1] = replace(step, failed=not succeeded)
            self.record.outcome(self.task.steps[-1], surprise)
            self._note_disturbances(before, step.arguments)
            if succeeded:
                recovery.succeeded(step, len(steps) - index)
            else:
                recovery.failed(step, surprise)
            if surprise:
                log.info("Not as planned: %s", surprise)
                return surprise
        return ""

    def _attempt(self, step: Step) -> tuple[bool, str]:
        """Whether the step had its effects, and what is not as expected, if anything."""
        log.info("Doing %s", step)
        before, fault = self.robot.scene, ""
        skill, arguments = self._skill(step)
        try:
            with self.record.step(step):
                if skill.check:
                    skill.check(self.robot.queries, *arguments)
                skill.run(self.robot, *arguments)
        except ExecutionError as error:
            fault = _reason(error, step)
        try:
            after = self.robot.look()
        except (ExecutionError, RefusalError) as error:
            self.record.outcome(self.task.steps[-1], fault or str(error))
            raise ExecutionError(
                f"{sentence(fault)} {sentence(str(error))}" if fault else str(error)
            ) from error
        # A step that should keep hold of a thing, and drops it, has not done what it does to that thing.
        effects = {r for r in step.expected if r.kind == "held" or r not in before.facts}
        return not fault and effects <= after.facts, fault or _difference(step, before, after)

    def _note_disturbances(self, before: Scene, handled: Sequence[str] = ()) -> None:
        """What has fallen may spill or roll, so that ends the task."""
        for name in handled:
            self.disturbed.pop(name, None)
        found = list(disturbances(before, self.robot.scene, handled))
        self.disturbed.update({disturbance.name: disturbance for disturbance in found})
        self.task.disturbed = tuple(self.disturbed)
        if any(disturbance.kind == "toppled" for disturbance in found):
            raise ToppledError("Stopped, since something may have fallen. Check the table.")

    def look(self) -> Scene:
        self.on_progress(Progress("looking", self.task))
        return self.robot.look()

    def plan(
        self,
        request: PlanRequest,
        steps: Sequence[Step] | None = None,
        why: str = "",
        scene: Scene | None = None,
    ) -> PlanResult:
        self.on_progress(Progress("planning", self.task))
        request = replace(self._as_of_now(request), scene=scene or self.robot.scene)
        plan = self.planner.plan(request) if steps is None else self.planner.check(request, steps)
        self.record.plan(request, plan, why)
        return plan

    def _as_of_now(self, request: PlanRequest) -> PlanRequest:
        return replace(request, scene=self.robot.scene, history=tuple(self.task.steps))

    def _replan(self, request: PlanRequest, recovery: Recovery, why: str) -> PlanResult:
        named = self.robot.ever_seen & words_of(request.goal + (request.rules.text if request.rules else ""))
        # One look may simply have missed it.
        if named - set(self.robot.get_obj_names()):
            self.look()
        lost = named & self.robot.lost
        goal = without_ways_that_need(lost, request.goal)
        try:
            return self.plan(replace(request, goal=goal, banned=recovery.banned(self.robot.lost)), why=why)
        except InputError as error:
            raise ExecutionError(
                f"lost sight of {', '.join(sorted(lost))}"
                if lost
                else f"the scene no longer fits the {error}"
            ) from error

    def _skill(self, step: Step) -> tuple[Skill, tuple[str, ...]]:
        if step.skill is None:
            raise InputError(
                f"The action '{step.action}' has no skill. Give it one in the domain's binding file."
            )
        return skill_for(step.action, step.skill, self.skills), step.skill.arguments


def _handled_by(plan: PlanResult) -> set[str]:
    """Never empty, so that a plan whose steps have no arguments needs approval too."""
    return {"", *(name for step in plan.steps for name in step.arguments)}


def _reason(error: ExecutionError, step: Step) -> str:
    return str(error) or f"the skill for {step} gave up"


def _difference(step: Step, before: Scene, after: Scene) -> str:
    seen = {(r.subject, r in after.states): r for r in after.facts if r.kind != "blocks"}
    notes = [
        f"expected {r}, but saw {seen.get((r.subject, r.kind in FIXTURE_STATES), f'no {r.subject}')}"
        for r in step.expected
        if r not in after.facts
    ]
    notes += [f"{entity.name} appeared" for entity in after.entities if not before.entity(entity.name)]
    return "; ".join(notes + [str(r) for r in after.states if r.kind == "blocks" and r not in before.states])
