"""What the loop does within one task: plan, and do one step. Each is reported and recorded."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from clamp_core.errors import ExecutionError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Step
from clamp_core.protocols import Planner
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.failures import Intruded
from clamp_executor.loop.approval import NotApprovedError
from clamp_executor.loop.deviation import (
    Deviation,
    FallsFar,
    Setback,
    SkillFailed,
    Stopped,
    failure_of,
    had_its_effects,
    unexpected,
)
from clamp_executor.loop.disturbance import ToppledError, disturbances
from clamp_executor.loop.falls import Falls, UnagreedFallError
from clamp_executor.loop.looks import Looks
from clamp_executor.loop.rehearsal import Rehearsal
from clamp_executor.loop.replies import Reply, plan_with_replies
from clamp_executor.permission import MOVE_ASIDE, Permission
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries
from clamp_executor.records.writing import Record
from clamp_executor.result import Progress, TaskResult, sentence
from clamp_executor.skills import Skill, skill_call
from clamp_executor.skills.outlook import bound_for

log = logging.getLogger(__name__)


class StepOutcome(NamedTuple):
    succeeded: bool
    """Whether it had its own effects. Something else may have changed all the same."""
    deviation: Deviation | None


@dataclass
class TaskRun:
    """One task in progress. It keeps the task's result and its record up to date."""

    belief: Belief
    looks: Looks
    rehearsal: Rehearsal
    permission: Permission
    falls: Falls
    primitives: Primitives
    queries: Queries
    planner: Planner
    skills: Mapping[str, Skill]
    max_replans: int
    on_progress: Callable[[Progress], None]
    result: TaskResult
    record: Record
    is_unattended: bool = False
    """What an approver would be told is asked as a question."""
    approved_early: PlanResult | None = None
    """What was approved before the arm moved aside for the first look."""
    replies: tuple[Reply, ...] = ()
    """What the person has said to the request's questions."""

    @property
    def steps_done(self) -> int:
        return sum(not step.failed for step in self.result.steps)

    def plan(self, request: PlanRequest, steps: Sequence[Step] | None = None, why: str = "") -> PlanResult:
        """Ask for a plan from the present state, or have the given `steps` validated. `why` is recorded."""
        self.on_progress(Progress("planning", self.result))
        request = self.as_of_now(request)
        plan = self.planner.plan(request) if steps is None else self.planner.check(request, steps)
        self.record.plan(request, plan, why)
        return plan

    def read_and_plan(self, request: PlanRequest, steps: Sequence[Step] | None = None) -> PlanResult:
        """`plan`, for a request whose words are still to be read, and so may need the replies."""
        plan, self.replies = plan_with_replies(partial(self.plan, steps=steps), request, self.replies)
        return plan

    def as_of_now(self, request: PlanRequest) -> PlanRequest:
        """Add what is known and what has been done. A scene that the request has already is kept."""
        scene = request.scene or self.belief.scene
        return replace(request, scene=scene, history=tuple(self.result.steps), earlier=self.belief.tracked)

    def do_first_step(self, plan: PlanResult) -> StepOutcome:
        """Run its skill, look, and judge."""
        step, *later = plan.steps
        # Until a look has shown its effects, it does not count as done.
        self.result.steps.append(replace(step, failed=True))
        self.on_progress(Progress("acting", self.result, (step, *later)))
        log.info("Doing %s", step)
        before = self.belief.scene
        self.primitives.bound_for = bound_for(plan.steps, before.held, self.skills)
        self.permission.next_motion = plan
        failed = self._run_skill(step)
        self.permission.next_motion = MOVE_ASIDE
        after = self._look_after(step, failed, later)

        succeeded = failed is None and had_its_effects(step, before, after)
        deviation = failed or unexpected(step, before, after)
        self.result.steps[-1] = replace(step, failed=not succeeded)
        if not succeeded:
            self.result.setbacks.append(str(deviation or f"{step} did not have its effects"))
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

    def _run_skill(self, step: Step) -> Setback | None:
        skill, arguments = skill_call(step, self.skills)
        try:
            with self.record.step(step):
                if skill.check:
                    skill.check(self.queries, *arguments)
                skill.run(self.primitives, *arguments)
        except UnagreedFallError as error:
            return FallsFar(error.fall)
        except ExecutionError as error:
            failure = failure_of(error, step)
            return Stopped(failure) if isinstance(failure, Intruded) else SkillFailed(step, failure)
        return None

    def _look_after(self, step: Step, failed: Setback | None, later: Sequence[Step]) -> Scene:
        """With no look, nothing can be recovered from, so the task ends with both reasons."""
        try:
            return self.looks.after_step(step, failed, following=later[0] if later else None)
        except (ExecutionError, RefusalError) as error:
            self.record.outcome(self.result.steps[-1], str(failed or error))
            if isinstance(error, NotApprovedError):
                raise
            message = f"{sentence(str(failed))} {sentence(str(error))}" if failed else str(error)
            raise ExecutionError(message) from error
