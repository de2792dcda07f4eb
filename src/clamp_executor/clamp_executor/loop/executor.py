"""A task from start to end: read the goal, search for what is not seen, pursue it, and say how it went."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Source, Step, TrackedFacts
from clamp_core.protocols import Planner
from clamp_core.scene import Scene
from clamp_executor.loop.approval import Approver, NotApprovedError
from clamp_executor.loop.disturbance import ToppledError
from clamp_executor.loop.goal_text import NOTHING, can_wait, words_of
from clamp_executor.loop.recovery import MAX_REPLANS
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.primitives import Primitives
from clamp_executor.records.writing import Record, Records
from clamp_executor.result import Progress, TaskResult, sentence
from clamp_executor.skills import Skill

log = logging.getLogger(__name__)

# After these, nothing else is tried and nothing is tidied.
_FINAL = (NotApprovedError, ToppledError)


class Executor:
    """What the gripper holds, what is hidden, and tracked facts are remembered from one task to the next."""

    def __init__(
        self, robot: Primitives, planner: Planner, skills: Mapping[str, Skill], max_replans: int = MAX_REPLANS
    ) -> None:
        self._robot = robot
        self._planner = planner
        self._skills = skills
        self._max_replans = max_replans
        self._tracked = TrackedFacts()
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
        record = self.records.begin(request) if self.records else Record(None)
        task = TaskResult(record=record.folder)
        self._robot.on_look = record.look
        self._robot.begin_task()
        pursuit = TaskRun(
            self._robot,
            self._planner,
            self._skills,
            self._max_replans,
            self.approver,
            self.on_progress,
            task,
            record,
        )
        try:
            self._robot.phrases = self._planner.parse("" if goal else instruction)
            pursuit.begin(replace(request, earlier=self._tracked), steps)
            self._forget_the_lost()
            request = replace(request, earlier=self._tracked)
            _carry_out(pursuit, request, pursuit.plan(request, steps))
        except (ExecutionError, RefusalError) as error:
            task.status = task.status if task.steps or task.disturbed else "refused"
            task.message = sentence(str(error))
        except BaseException as error:
            # Moves block, so the arm is at rest when a request turns out to be malformed.
            if type(error) is not InputError:
                self._robot.stop()
            record.end(replace(task, status="failed", message=str(error) or "Interrupted."))
            raise
        finally:
            self._tracked = self._tracked.after(task.steps)
            self._forget_the_lost()
        if untold := [
            str(d) for d in pursuit.disturbed.values() if f"lost sight of {d.name}." not in task.message
        ]:
            task.message += f" While the arm worked, {'; '.join(untold)}."
        record.end(task)
        return task

    def forget(self) -> None:
        """After a reset of the arm, when a person may have changed anything."""
        self._robot.forget()
        self._tracked = TrackedFacts()

    def _forget_the_lost(self) -> None:
        """A look-alike that turns up later takes the lost thing's name, but has not been through the same."""
        self._tracked = self._tracked.without(self._robot.lost)


def _carry_out(pursuit: TaskRun, request: PlanRequest, first: PlanResult) -> None:
    task, (plan, searched) = pursuit.task, _search(pursuit, request, first)
    task.goal, task.rules, looking = plan.goal, plan.rules, len(task.steps)
    try:
        last = pursuit.pursue(_settled(request, plan), plan)
    except (ExecutionError, RefusalError) as error:
        if task.steps[looking:] or not searched or isinstance(error, _FINAL):
            raise
        # Nothing has been done but to look, and a refusal leaves things as they were.
        tidying = _aside(request, first, NOTHING)
        pursuit.pursue(tidying, pursuit.plan(tidying))
        task.status = "refused"
        raise RefusalError(" ".join([sentence(str(error)), *searched])) from error
    _conclude(task, last, pursuit.robot.scene)


def _search(pursuit: TaskRun, request: PlanRequest, first: PlanResult) -> tuple[PlanResult, list[str]]:
    """Opens what may hide a thing asked for, until the goal can be read. Also tells of each try."""
    plan, tries = first, []
    for opening in first.look_inside:
        if not plan.look_inside:
            break
        place = opening.strip("()").split()[-1]
        search = replace(_aside(request, first, opening), stop_at_goal=True)
        log.info("%s Looking inside %s.", plan.message, place)
        try:
            pursuit.pursue(search, pursuit.plan(search))
            tries.append(f"I looked inside {place}.")
        except _FINAL:
            raise
        except (ExecutionError, RefusalError) as error:
            tries.append(f"I could not look inside {place}. {sentence(str(error))}")
            pursuit.task.planner_status = "ok"
        plan = pursuit.plan(request)
    return plan, tries


def _conclude(task: TaskResult, last: PlanResult, scene: Scene) -> None:
    hidden = {entity.name for entity in scene.entities if not entity.visible} - {scene.held}
    task.assumed = tuple(part for part in last.goal if part in last.assumed or hidden & words_of(part))
    task.status = "ok"
    reached = "The goal is reached." if task.steps else "The goal already holds."
    task.message = reached if task.goal else "Every step is done."
    if task.assumed:
        task.message += f" Assumed, since the camera cannot confirm it: {' '.join(task.assumed)}."


def _settled(request: PlanRequest, plan: PlanResult) -> PlanRequest:
    return replace(request, goal=" ".join(plan.goal), rules=Source("\n".join(plan.rules), "rules"))


def _aside(request: PlanRequest, plan: PlanResult, goal: str) -> PlanRequest:
    """Looking and closing up break no rule, but do none of the task's own work."""
    return _settled(request, replace(plan, goal=(goal,), rules=tuple(filterfalse(can_wait, plan.rules))))
