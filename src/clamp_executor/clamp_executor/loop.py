"""The closed loop: plan, do one step, look, and plan afresh if the table is not as expected."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Source, Status, Step
from clamp_core.protocols import Planner
from clamp_core.scene import Scene
from clamp_executor.approval import Approver
from clamp_executor.primitives import Primitives
from clamp_executor.skills import Skill, skill_for

log = logging.getLogger(__name__)


@dataclass
class TaskResult:
    status: Literal["ok", "failed", "refused"] = "failed"
    """`refused` means that nothing on the table was touched."""
    message: str = ""
    goal: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    assumed: tuple[str, ...] = ()
    """The parts of the goal that the last look could not confirm."""
    steps: list[Step] = field(default_factory=list)
    """Every step that was started."""
    replans: int = 0
    planner_status: Status = "ok"
    """What the planner answered, if that is what ended the task."""


class Progress(NamedTuple):
    stage: Literal["looking", "planning", "waiting", "acting"]
    task: TaskResult
    remaining: tuple[Step, ...] = ()
    """The current step, and those planned after it."""


class Executor:
    """What the gripper holds, and what is hidden, is remembered from one task to the next."""

    def __init__(
        self, robot: Primitives, planner: Planner, skills: Mapping[str, Skill], max_replans: int = 4
    ) -> None:
        self._robot = robot
        self._planner = planner
        self._skills = skills
        self._max_replans = max_replans
        self.on_progress: Callable[[Progress], None] = lambda _: None
        self.approver: Approver | None = None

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
        task = TaskResult()
        try:
            self._robot.phrases = self._planner.parse("" if goal else instruction)
            self.on_progress(Progress("looking", task))
            request = PlanRequest(instruction, goal, rules, scene=self._robot.look(), skills_only=True)
            self.on_progress(Progress("planning", task))
            plan = self._planner.plan(request) if steps is None else self._planner.check(request, steps)
            task.goal, task.rules = plan.goal, plan.rules
            self._pursue(task, instruction, plan)
        except (ExecutionError, RefusalError) as error:
            task.status, task.message = "failed" if task.steps else "refused", _sentence(str(error))
        except BaseException as error:
            # Moves block, so the arm is at rest when a request turns out to be malformed.
            if type(error) is not InputError:
                self._robot.stop()
            raise
        return task

    def forget(self) -> None:
        """After a reset of the arm."""
        self._robot.forget()

    def _pursue(self, task: TaskResult, instruction: str, plan: PlanResult) -> None:
        surprise, approved = "", set[str]()
        while plan.status == "ok" and plan.steps:
            if task.steps or surprise:
                if task.replans == self._max_replans:
                    raise ExecutionError(f"gave up after {task.replans} replans: {surprise}")
                task.replans += 1
            log.info("Goal: %s\nPlan: %s", " ".join(task.goal), " ".join(map(str, plan.steps)))
            if task.rules:
                log.info("Rules: %s", " ".join(task.rules))
            self._check(plan.steps)
            surprise = self._await_approval(task, plan, approved)
            for index, step in enumerate(() if surprise else plan.steps):
                task.steps.append(step)
                self.on_progress(Progress("acting", task, plan.steps[index:]))
                succeeded, surprise = self._attempt(step)
                task.steps[-1] = replace(step, failed=not succeeded)
                if surprise:
                    log.info("Not as planned: %s", surprise)
                    break
            if not task.goal:
                if surprise:
                    raise ExecutionError(f"{surprise}, and there is no goal to replan for")
                break
            self.on_progress(Progress("planning", task))
            plan = self._replan(task, instruction)
        if plan.status != "ok":
            task.planner_status = plan.status
            raise RefusalError(plan.message)
        scene = self._robot.scene
        hidden = {entity.name for entity in scene.entities if not entity.visible} - {scene.held}
        task.assumed = tuple(part for part in task.goal if part in plan.assumed or hidden & _words(part))
        task.status = "ok"
        task.message = (
            "Every step is done."
            if not task.goal
            else "The goal is reached."
            if task.steps
            else "The goal already holds."
        )
        if task.assumed:
            task.message += f" Assumed, since the camera cannot confirm it: {' '.join(task.assumed)}."

    def _await_approval(self, task: TaskResult, plan: PlanResult, approved: set[str]) -> str:
        """Asks unless all that the plan handles is approved already. Says what has changed meanwhile."""
        handled = {"", *(name for step in plan.steps for name in step.arguments)}
        if self.approver is None or handled <= approved:
            return ""
        self.on_progress(Progress("waiting", task))
        self.approver(plan)
        approved |= handled
        self.on_progress(Progress("looking", task))
        before, after = self._robot.scene, self._robot.look()
        return (
            "" if set(before.relations) == set(after.relations) else "the table changed while the plan waited"
        )

    def _attempt(self, step: Step) -> tuple[bool, str]:
        """Whether the step had its effects, and what is not as expected, if anything."""
        log.info("Doing %s", step)
        before, fault = self._robot.scene, ""
        try:
            self._check([step])
            skill, arguments = self._skill(step)
            skill.run(self._robot, *arguments)
        except ExecutionError as error:
            fault = str(error)
        after = self._robot.look()
        effects = set(step.expected) - set(before.relations)
        return not fault and effects <= set(after.relations), fault or _difference(step, before, after)

    def _replan(self, task: TaskResult, instruction: str) -> PlanResult:
        goal, rules = " ".join(task.goal), Source("\n".join(task.rules), "rules")
        request = PlanRequest(
            instruction, goal, rules, scene=self._robot.scene, history=tuple(task.steps), skills_only=True
        )
        try:
            return self._planner.plan(request)
        except InputError as error:
            lost = self._robot.ever_seen & _words(goal + rules.text) - set(self._robot.get_obj_names())
            raise ExecutionError(
                f"lost sight of {', '.join(sorted(lost))}"
                if lost
                else f"the scene no longer fits the {error}"
            ) from error

    def _check(self, steps: Sequence[Step]) -> None:
        for skill, arguments in map(self._skill, steps):
            if skill.check:
                skill.check(self._robot, *arguments)

    def _skill(self, step: Step) -> tuple[Skill, tuple[str, ...]]:
        if step.skill is None:
            raise InputError(
                f"The action '{step.action}' has no skill. Give it one in the domain's binding file."
            )
        return skill_for(step.action, step.skill, self._skills), step.skill.arguments


def _difference(step: Step, before: Scene, after: Scene) -> str:
    seen = {relation.subject: relation for relation in after.relations}
    notes = [
        f"expected {relation}, but saw {seen.get(relation.subject, f'no {relation.subject}')}"
        for relation in step.expected
        if relation not in after.relations
    ]
    return "; ".join(
        notes + [f"{entity.name} appeared" for entity in after.entities if not before.entity(entity.name)]
    )


def _words(formula: str) -> set[str]:
    return set(re.findall(r"[^\s()]+", formula))


def _sentence(text: str) -> str:
    """Entity names keep their case, so that they can be repeated."""
    return text if text.endswith((".", "?")) else f"Cannot go on: {text}."
