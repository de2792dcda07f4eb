"""What the loop can do within one task: look, plan, ask, and do one step. Each is reported and recorded."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.protocols import Planner
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.loop.approval import Approver
from clamp_executor.loop.deviation import (
    Deviation,
    Hopeless,
    SkillFailed,
    failure_of,
    had_its_effects,
    unexpected,
)
from clamp_executor.loop.disturbance import ToppledError, disturbances
from clamp_executor.observer import Observer
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries
from clamp_executor.records.writing import Record
from clamp_executor.result import Progress, TaskResult, sentence
from clamp_executor.skills import Skill, skill_for

log = logging.getLogger(__name__)


class StepOutcome(NamedTuple):
    succeeded: bool
    """Whether it had its own effects. Something else may have changed all the same."""
    deviation: Deviation | None


@dataclass
class TaskRun:
    """One task in progress. It keeps the task's result and its record up to date."""

    belief: Belief
    observer: Observer
    primitives: Primitives
    queries: Queries
    planner: Planner
    skills: Mapping[str, Skill]
    max_replans: int
    approver: Approver | None
    on_progress: Callable[[Progress], None]
    result: TaskResult
    record: Record
    approved_early: PlanResult | None = None
    """What was approved before the arm went to the viewing pose."""

    def look(self, known: Scene | None = None) -> Scene:
        self.on_progress(Progress("looking", self.result))
        return self.observer.look(known)

    def glance(self) -> Scene | None:
        self.on_progress(Progress("looking", self.result))
        return self.observer.glance()

    def plan(self, request: PlanRequest, steps: Sequence[Step] | None = None, why: str = "") -> PlanResult:
        """Ask for a plan from the present state, or have the given `steps` validated. `why` is recorded."""
        self.on_progress(Progress("planning", self.result))
        request = self.as_of_now(request)
        plan = self.planner.plan(request) if steps is None else self.planner.check(request, steps)
        self.record.plan(request, plan, why)
        return plan

    def as_of_now(self, request: PlanRequest) -> PlanRequest:
        """Add what is known and what has been done. A scene that the request has already is kept."""
        scene = request.scene or self.belief.scene
        return replace(request, scene=scene, history=tuple(self.result.steps), earlier=self.belief.tracked)

    def ask(self, plan: PlanResult) -> None:
        """Wait for a person's word. Raises `NotApprovedError` unless it is yes."""
        assert self.approver, "only an executor with an approver asks"
        self.on_progress(Progress("waiting", self.result))
        self.approver(plan)
        self.record.approval()

    def find_hopeless(self, steps: Sequence[Step]) -> Hopeless | None:
        """Run the skills' checks, which move nothing, and return the first that fails."""
        # A fault in the binding comes before any such finding.
        calls = [self._skill_call(step) for step in steps]
        for step, (skill, arguments) in zip(steps, calls, strict=True):
            try:
                if skill.check:
                    skill.check(self.queries, *arguments)
            except ExecutionError as error:
                return Hopeless(step, failure_of(error, step))
        return None

    def do_step(self, step: Step, later: Sequence[Step]) -> StepOutcome:
        """Run its skill, look, and judge. `later` are the steps that are planned after it."""
        # Until a look has shown its effects, it does not count as done.
        self.result.steps.append(replace(step, failed=True))
        self.on_progress(Progress("acting", self.result, (step, *later)))
        log.info("Doing %s", step)
        before = self.belief.scene
        failed = self._run_skill(step)
        after = self._look_after(failed)

        succeeded = failed is None and had_its_effects(step, before, after)
        deviation = failed or unexpected(step, before, after)
        self.result.steps[-1] = replace(step, failed=not succeeded)
        self.record.outcome(self.result.steps[-1], str(deviation or ""))
        self.note_disturbances(before, step.arguments)
        return StepOutcome(succeeded, deviation)

    def note_disturbances(self, before: Scene, handled: Sequence[str] = ()) -> None:
        """Compare what was not `handled` with how it was. What has fallen may spill, so it ends the task."""
        for name in handled:
            self.result.disturbances.pop(name, None)
        found = list(disturbances(before, self.belief.scene, handled))
        self.result.disturbances.update({disturbance.name: disturbance for disturbance in found})
        if any(disturbance.kind == "toppled" for disturbance in found):
            raise ToppledError("Stopped, since something may have fallen. Check the table.")

    def _run_skill(self, step: Step) -> SkillFailed | None:
        skill, arguments = self._skill_call(step)
        try:
            with self.record.step(step):
                if skill.check:
                    skill.check(self.queries, *arguments)
                skill.run(self.primitives, *arguments)
        except ExecutionError as error:
            return SkillFailed(step, failure_of(error, step))
        return None

    def _look_after(self, failed: SkillFailed | None) -> Scene:
        """With no look, nothing can be recovered from, so the task ends with both reasons."""
        try:
            return self.observer.look()
        except (ExecutionError, RefusalError) as error:
            self.record.outcome(self.result.steps[-1], str(failed or error))
            message = f"{sentence(str(failed))} {sentence(str(error))}" if failed else str(error)
            raise ExecutionError(message) from error

    def _skill_call(self, step: Step) -> tuple[Skill, tuple[str, ...]]:
        if step.skill is None:
            raise InputError(
                f"The action '{step.action}' has no skill. Give it one in the domain's binding file."
            )
        return skill_for(step.action, step.skill, self.skills), step.skill.arguments
