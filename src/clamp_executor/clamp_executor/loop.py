"""The closed loop: plan, do one step, look, and plan afresh if the table is not as expected."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Source, Step
from clamp_core.protocols import Planner
from clamp_core.scene import FIXTURE_STATES, Scene
from clamp_executor.approval import Approver
from clamp_executor.outcome import Progress, TaskResult
from clamp_executor.primitives import Primitives
from clamp_executor.records.writing import Record, Records
from clamp_executor.recovery import MAX_REPLANS, Recovery
from clamp_executor.skills import Skill, skill_for

log = logging.getLogger(__name__)

_NOTHING = "(and)"


class Executor:
    """What the gripper holds, and what is hidden, is remembered from one task to the next."""

    def __init__(
        self, robot: Primitives, planner: Planner, skills: Mapping[str, Skill], max_replans: int = MAX_REPLANS
    ) -> None:
        self._robot = robot
        self._planner = planner
        self._skills = skills
        self._max_replans = max_replans
        self._task, self._record = TaskResult(), Record(None)
        self.on_progress: Callable[[Progress], None] = lambda _: None
        self.approver: Approver | None = None
        self.records: Records | None = None

    def run(
        self,
        instruction: str = "",
        goal: str = "",
        steps: Sequence[Step] | None = None,
        rules: Source | None = None,
    ) -> TaskResult:
        """Replans reuse the goal and rules as first read. Only a look after the last step declares success.

        Given `steps`, those are validated and run; with no goal as well, a surprise ends the task.
        Any error that is not a task's outcome, such as a cancel, stops the arm and is raised.
        """
        request = PlanRequest(instruction, goal, rules, skills_only=True)
        self._record = record = self.records.begin(request) if self.records else Record(None)
        self._task = task = TaskResult(record=record.folder)
        self._robot.on_look = record.look
        try:
            self._robot.phrases = self._planner.parse("" if goal else instruction)
            self._look()
            self._read_and_pursue(request, self._plan(request, steps))
        except (ExecutionError, RefusalError) as error:
            task.status = task.status if task.steps else "refused"
            task.message = _sentence(str(error))
        except BaseException as error:
            # Moves block, so the arm is at rest when a request turns out to be malformed.
            if type(error) is not InputError:
                self._robot.stop()
            record.end(replace(task, status="failed", message=str(error) or "Interrupted."))
            raise
        record.end(task)
        return task

    def forget(self) -> None:
        """After a reset of the arm."""
        self._robot.forget()

    def _read_and_pursue(self, request: PlanRequest, first: PlanResult) -> None:
        task, (plan, searched) = self._task, self._search(request, first)
        task.goal, task.rules, looking = plan.goal, plan.rules, len(task.steps)
        try:
            self._conclude(self._pursue(_settled(request, plan), plan))
        except (ExecutionError, RefusalError) as error:
            if task.steps[looking:] or not searched:
                raise
            # Nothing has been done but to look, and a refusal leaves things as they were.
            tidying = replace(_settled(request, first), goal=_NOTHING)
            self._pursue(tidying, self._plan(tidying))
            task.status = "refused"
            raise RefusalError(" ".join([_sentence(str(error)), *searched])) from error

    def _search(self, request: PlanRequest, first: PlanResult) -> tuple[PlanResult, list[str]]:
        """Opens what may hide a thing asked for, until the goal can be read. Also tells of each try."""
        plan, tries = first, []
        for place in first.look_inside:
            search = replace(_settled(request, first), goal=place)
            if plan is first or plan.look_inside:
                log.info("%s Looking inside: %s", plan.message, place)
                try:
                    self._pursue(search, self._plan(search))
                    tries.append(f"I looked inside {_last_word(place)}.")
                except (ExecutionError, RefusalError) as error:
                    tries.append(f"I could not look inside {_last_word(place)}. {_sentence(str(error))}")
                    self._task.planner_status = "ok"
                plan = self._plan(request)
        return plan, tries

    def _pursue(self, request: PlanRequest, plan: PlanResult, recovery: Recovery | None = None) -> PlanResult:
        """Until the request's goal holds in a look, of which the last answer tells."""
        task, recovery, approved = self._task, recovery or Recovery(self._max_replans), set[str]()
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
        plan = self._replan(rest, recovery, reason) if rest.goal else stuck
        if plan.status != "ok" or not any(_words(rest.goal) & set(step.arguments) for step in plan.steps):
            return stuck
        self._pursue(rest, plan, recovery)
        recovery.forgive()
        return self._replan(request, recovery, "the rest is done, so what failed is tried once more")

    def _conclude(self, plan: PlanResult) -> None:
        task, scene = self._task, self._robot.scene
        hidden = {entity.name for entity in scene.entities if not entity.visible} - {scene.held}
        task.assumed = tuple(part for part in task.goal if part in plan.assumed or hidden & _words(part))
        task.status = "ok"
        reached = "The goal is reached." if task.steps else "The goal already holds."
        task.message = reached if task.goal else "Every step is done."
        if task.assumed:
            task.message += f" Assumed, since the camera cannot confirm it: {' '.join(task.assumed)}."

    def _objection(self, steps: Sequence[Step], recovery: Recovery) -> str:
        """Why a step is hopeless, if one is. It is then left out of later plans."""
        for step, (skill, arguments) in zip(steps, list(map(self._skill, steps)), strict=True):
            try:
                if skill.check:
                    skill.check(self._robot, *arguments)
            except ExecutionError as error:
                recovery.ban(step, str(error))
                return str(error)
        return ""

    def _await_approval(self, plan: PlanResult, approved: set[str]) -> str:
        """Asks unless all that the plan handles is approved already. Says what has changed meanwhile."""
        handled = {"", *(name for step in plan.steps for name in step.arguments)}
        if self.approver is None or handled <= approved:
            return ""
        self.on_progress(Progress("waiting", self._task))
        self.approver(plan)
        self._record.approval()
        approved |= handled
        before, after = self._robot.scene, self._look()
        return "" if before.facts == after.facts else "the table changed while the plan waited"

    def _follow(self, steps: tuple[Step, ...], recovery: Recovery) -> str:
        """Up to the first thing that is not as expected, which it returns."""
        for index, step in enumerate(steps):
            self._task.steps.append(step)
            self.on_progress(Progress("acting", self._task, steps[index:]))
            succeeded, surprise = self._attempt(step)
            self._task.steps[-1] = replace(step, failed=not succeeded)
            self._record.outcome(self._task.steps[-1], surprise)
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
        before, fault = self._robot.scene, ""
        skill, arguments = self._skill(step)
        try:
            with self._record.step(step):
                if skill.check:
                    skill.check(self._robot, *arguments)
                skill.run(self._robot, *arguments)
        except ExecutionError as error:
            fault = str(error)
        try:
            after = self._robot.look()
        except (ExecutionError, RefusalError) as error:
            self._task.steps[-1] = replace(step, failed=True)
            self._record.outcome(self._task.steps[-1], fault or str(error))
            raise ExecutionError(f"{_sentence(fault)} {error}" if fault else str(error)) from error
        effects = set(step.expected) - before.facts
        return not fault and effects <= after.facts, fault or _difference(step, before, after)

    def _look(self) -> Scene:
        self.on_progress(Progress("looking", self._task))
        return self._robot.look()

    def _plan(self, request: PlanRequest, steps: Sequence[Step] | None = None, why: str = "") -> PlanResult:
        self.on_progress(Progress("planning", self._task))
        request = replace(request, scene=self._robot.scene, history=tuple(self._task.steps))
        plan = self._planner.plan(request) if steps is None else self._planner.check(request, steps)
        self._record.plan(request, plan, why)
        return plan

    def _replan(self, request: PlanRequest, recovery: Recovery, why: str) -> PlanResult:
        named = self._robot.ever_seen & _words(request.goal + (request.rules.text if request.rules else ""))
        # One look may simply have missed it.
        if named - set(self._robot.get_obj_names()):
            self._look()
        present = self._robot.get_obj_names()
        try:
            return self._plan(replace(request, banned=recovery.banned(present)), why=why)
        except InputError as error:
            lost = ", ".join(sorted(named.difference(present)))
            raise ExecutionError(
                f"lost sight of {lost}" if lost else f"the scene no longer fits the {error}"
            ) from error

    def _skill(self, step: Step) -> tuple[Skill, tuple[str, ...]]:
        if step.skill is None:
            raise InputError(
                f"The action '{step.action}' has no skill. Give it one in the domain's binding file."
            )
        return skill_for(step.action, step.skill, self._skills), step.skill.arguments


def _settled(request: PlanRequest, plan: PlanResult) -> PlanRequest:
    return replace(request, goal=" ".join(plan.goal), rules=Source("\n".join(plan.rules), "rules"))


def _difference(step: Step, before: Scene, after: Scene) -> str:
    seen = {(r.subject, r in after.states): r for r in after.facts if r.kind != "blocks"}
    notes = [
        f"expected {r}, but saw {seen.get((r.subject, r.kind in FIXTURE_STATES), f'no {r.subject}')}"
        for r in step.expected
        if r not in after.facts
    ]
    notes += [f"{entity.name} appeared" for entity in after.entities if not before.entity(entity.name)]
    return "; ".join(notes + [str(r) for r in after.states if r.kind == "blocks" and r not in before.states])


def _words(formula: str) -> set[str]:
    return set(re.findall(r"[^\s()]+", formula))


def _last_word(formula: str) -> str:
    return formula.strip("()").split()[-1]


def _sentence(text: str) -> str:
    """Entity names keep their case, so that they can be repeated."""
    return text if text.endswith((".", "?")) else f"Cannot go on: {text}."
