"""A task from start to end: look, plan, carry the plan out, and say how it went."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from clamp_core.arrays import Vector3
from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Source, Step
from clamp_core.protocols import Perceiver, Planner
from clamp_executor.belief import Belief
from clamp_executor.loop.first_look import look_first
from clamp_executor.loop.goal_loop import LostSightError, follow_once, reach_goal
from clamp_executor.loop.look_inside import search_then_reach_goal
from clamp_executor.loop.looks import Looks
from clamp_executor.loop.rehearsal import Rehearsal
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.observer import Observer
from clamp_executor.permission import Approver, Permission
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries
from clamp_executor.records.writing import Record, Records
from clamp_executor.result import Progress, TaskResult, sentence
from clamp_executor.skills import Skill


class Executor:
    """Carries out tasks, one at a time. `clamp_executor.build.build_executor` makes one.

    What the gripper holds, what is hidden, and tracked facts are remembered from one task to the next.
    """

    def __init__(
        self,
        perceiver: Perceiver,
        planner: Planner,
        belief: Belief,
        mover: Mover,
        hand: Hand,
        skills: Mapping[str, Skill],
        max_replans: int,
        approver: Approver | None,
        records: Records | None,
    ) -> None:
        self._perceiver = perceiver
        self._planner = planner
        self._belief = belief
        self._mover = mover
        self._hand = hand
        self._skills = skills
        self._max_replans = max_replans
        self._records = records
        self.approver = approver
        self.on_progress: Callable[[Progress], None] = lambda _: None
        """Is told as each look, plan, wait and step begins."""

    def run(
        self,
        instruction: str = "",
        goal: str = "",
        steps: Sequence[Step] | None = None,
        rules: Source | None = None,
    ) -> TaskResult:
        """Do one task. Only a look after the last step declares success.

        Args:
            instruction: What a person said. It is read once, and replans keep to that reading.
            goal: PDDL formulas, in place of the instruction.
            steps: A plan to validate and start with, in place of the planner's first.
            rules: Safety rules, added to the domain's and the instruction's.

        A refusal or a failure is a result. Any other error, such as a cancel, stops the arm and is raised.
        """
        if steps is not None and instruction and not goal:
            raise InputError(
                "Given steps are not checked against an instruction. Give a goal and rules instead."
            )
        request = PlanRequest(instruction, goal, rules, skills_only=True)
        record = self._records.begin(request) if self._records else Record(None)
        result = TaskResult(record=record.folder)
        try:
            # What cannot be read is refused here, before anything moves.
            phrases = self._planner.parse("" if goal else instruction)
            self._carry_out(self._begin(phrases, result, record), request, steps)
        except (ExecutionError, RefusalError) as error:
            _end_badly(result, error, self._belief.lingering_intruder)
        except BaseException as error:
            # Moves block, so the arm is at rest when a request turns out to be malformed.
            if type(error) is not InputError:
                self._mover.arm.stop()
            record.end(replace(result, status="failed", message=str(error) or "Interrupted."))
            raise
        finally:
            self._belief.track(result.steps)
            self._belief.forget_facts_about(self._belief.lost)
        record.end(result)
        return result

    def forget(self) -> None:
        """Call this after a reset of the arm, when a person may have changed anything."""
        self._hand.forget()

    def _begin(self, phrases: Sequence[str], result: TaskResult, record: Record) -> TaskRun:
        self._belief.begin_task()
        self._hand.begin_task()
        permission = Permission(self.approver and partial(self._ask, self.approver, result, record))
        observer = Observer(
            self._perceiver, self._mover, self._hand, self._belief, phrases, record, permission
        )
        primitives = Primitives(self._belief, self._mover, self._hand, observer)
        queries = Queries(self._belief, self._mover)
        report_look = partial(self.on_progress, Progress("looking", result))
        return TaskRun(
            belief=self._belief,
            looks=Looks(observer, self._belief, self._mover, self._hand, self._skills, report_look),
            rehearsal=Rehearsal(self._belief, primitives, queries, self._skills),
            permission=permission,
            primitives=primitives,
            queries=queries,
            planner=self._planner,
            skills=self._skills,
            max_replans=self._max_replans,
            on_progress=self.on_progress,
            result=result,
            record=record,
        )

    def _ask(self, approver: Approver, result: TaskResult, record: Record, plan: PlanResult) -> None:
        self.on_progress(Progress("waiting", result))
        hiders = self._mover.around.hiders
        cautions = (f"I cannot see behind {name}. Approve only if nothing stands there." for name in hiders)
        approver(replace(plan, cautions=tuple(cautions)))
        record.approval()

    def _carry_out(self, run: TaskRun, request: PlanRequest, steps: Sequence[Step] | None) -> None:
        """Look and plan. Then search for what is hidden, or go for the goal, or just do the given steps."""
        as_left = self._belief.scene
        look_first(run, request, steps)
        self._belief.forget_facts_about(self._belief.lost | self._belief.moved_since(as_left))

        plan = run.plan(request, steps)
        run.result.adopt_goal(plan)
        if plan.hiding_places:
            last = search_then_reach_goal(run, request, plan)
        elif plan.goal:
            last = reach_goal(run, request.settled_by(plan), plan)
        else:
            last = follow_once(run, request, plan)
        self._end_well(run.result, last)

    def _end_well(self, result: TaskResult, last: PlanResult) -> None:
        """Report success. `last` is the planner's answer to the last look, which says that the goal holds."""
        scene = self._belief.scene
        hidden = {entity.name for entity in scene.entities if not entity.visible} - {scene.held}
        parts = zip(last.goal, last.goal_entities, strict=True)
        result.assumed = tuple(
            part for part, names in parts if part in last.assumed or hidden.intersection(names)
        )
        result.status = "ok"
        if not result.goal:
            result.message = "Every step is done."
        elif result.steps:
            result.message = "The goal is reached."
        else:
            result.message = "The goal already holds."
        if result.assumed:
            result.message += f" Assumed, since the camera cannot confirm it: {' '.join(result.assumed)}."
        _tell_of_disturbances(result)


def _end_badly(result: TaskResult, error: ExecutionError | RefusalError, intruder: Vector3 | None) -> None:
    if not (result.steps or result.disturbances):
        result.status = "refused"
    result.message = sentence(str(error))
    if intruder:
        x, y, z = intruder
        result.message += f" What stopped the arm is still at ({x:.2f}, {y:.2f}, {z:.2f})."
    _tell_of_disturbances(result, told=error.names if isinstance(error, LostSightError) else ())


def _tell_of_disturbances(result: TaskResult, told: Sequence[str] = ()) -> None:
    untold = [str(disturbance) for name, disturbance in result.disturbances.items() if name not in told]
    if untold:
        result.message += f" While the arm worked, {'; '.join(untold)}."
