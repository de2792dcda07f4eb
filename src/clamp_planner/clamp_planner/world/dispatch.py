"""Carries a task out on a world, a step at a time, and replans when an edit or a failure calls for that."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from clamp_core.errors import ExecutionError, InputError
from clamp_core.interrupt import checkpoint, interrupted_by, uninterrupted
from clamp_core.plan import PlanRequest, PlanResult, Source, Step
from clamp_planner.pddl.problem import write_problem
from clamp_planner.planner import ConstrainedPlanner
from clamp_planner.world.running_step import RunningStep, WorldChangedError
from clamp_planner.world.store import World

MAX_REPLANS = 20


class Performer(Protocol):
    """Does the steps of one action in the real world."""

    @property
    def attempts(self) -> int:
        """How often one step may fail before the task does."""

    def require_ready(self, step: Step) -> None:
        """Raises `ClampError` if the step could not even be asked for."""

    def perform(self, step: Step, on_done: Callable[[], None]) -> None:
        """Blocks, with checkpoints, and raises `ExecutionError` if the step fails.

        It calls `on_done` if the step is done, even if that was while it was being canceled.
        """


@dataclass
class Task:
    """How far a task has got."""

    plan: PlanResult
    """The planner's latest answer. Unless its status is `ok`, it is why the task ended."""
    understood: str
    started: list[Step] = field(default_factory=list)
    remaining: Sequence[Step] = ()
    """While a step runs, that one and those after it."""
    replans: int = 0


@dataclass(frozen=True)
class Dispatcher:
    world: World
    planner: ConstrainedPlanner
    performers: Mapping[str, Performer]
    """By the action's name."""
    max_replans: int = MAX_REPLANS

    def plan(self, request: PlanRequest) -> PlanResult:
        """For the world as it is. An instruction comes before the world's own goal."""
        return self.planner.plan(self._in_world(request))

    def run(self, request: PlanRequest, report: Callable[[Task], None]) -> Task:
        """`report` is told of each plan and step. Raises `ExecutionError` if a step fails for good."""
        unbound = sorted(self.world.domain.actions.keys() - self.performers.keys())
        request = replace(request, banned=tuple(unbound), confirm_open=True)
        first = self.plan(request)
        task = Task(first, first.understood)
        # A goal with no parts must not give way to the world's own.
        request = replace(
            request.settled_by(first), instruction="", replies=(), goal=" ".join(first.goal) or "(and)"
        )
        failures: Counter[str] = Counter()
        report(task)
        while task.plan.status == "ok":
            cause = self._follow(request, task, failures, report)
            if cause is None:
                return task
            if task.replans == self.max_replans:
                raise ExecutionError(f"Gave up after {task.replans} replans. The last was since {cause}.")
            task.replans += 1
            task.remaining = ()
            report(task)
            task.plan = self.plan(replace(request, history=tuple(task.started)))
        if unbound and task.plan.status == "no_plan":
            note = f"These are banned, since no server is named for them: {', '.join(unbound)}."
            task.plan = replace(task.plan, message=f"{task.plan.message} {note}")
        return task

    def _follow(
        self, request: PlanRequest, task: Task, failures: Counter[str], report: Callable[[Task], None]
    ) -> str | None:
        """Returns why the plan must be given up, or None once the goal holds."""
        rest = task.plan.steps
        for step in rest:
            self.performers[step.action].require_ready(step)
        while True:
            checkpoint()
            with self.world.lock:
                checked = self.planner.check(
                    self._in_world(replace(request, history=tuple(task.started))), rest
                )
                if checked.status != "ok":
                    return f"the world changed: {checked.message.removesuffix('.')}"
                if not rest:
                    return None
                step, rest = checked.steps[0], checked.steps[1:]
                with uninterrupted():
                    running = RunningStep(self.world, step)
            task.started.append(replace(step, failed=True))
            task.remaining = checked.steps
            try:
                self._perform(running, task, report)
            except WorldChangedError as error:
                return str(error)
            except ExecutionError as error:
                failures[str(step)] += 1
                if failures[str(step)] >= self.performers[step.action].attempts:
                    raise ExecutionError(f"{step} failed: {error}") from error
                return f"{step} failed: {error}"

    def _perform(self, running: RunningStep, task: Task, report: Callable[[Task], None]) -> None:
        step = task.remaining[0]

        def on_done() -> None:
            task.started[-1] = step

        try:
            report(task)
            with interrupted_by(running.require_invariant):
                self.performers[step.action].perform(step, on_done)
        finally:
            # The task may have been canceled, and the world must be put right all the same.
            with uninterrupted():
                if task.started[-1].failed:
                    running.abandon()
                else:
                    running.finish()

    def _in_world(self, request: PlanRequest) -> PlanRequest:
        problem = self.world.now.problem
        if request.goal or request.instruction.strip():
            problem = replace(problem, goal=None)
        elif problem.goal is None:
            raise InputError("There is no goal. Give an instruction or a goal, or set the world's own.")
        return replace(request, problem=Source(write_problem(problem, self.world.domain), "world"))
