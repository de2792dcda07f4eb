"""A task from start to end: look, plan, carry the plan out, and say how it went."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from clamp_core.errors import ExecutionError, InputError, RefusalError
from clamp_core.plan import PlanRequest, PlanResult, Source, Step
from clamp_core.protocols import Perceiver, Planner
from clamp_core.scene import Scene
from clamp_executor.belief import Belief
from clamp_executor.loop.approval import guessed_fixtures
from clamp_executor.loop.conversation import Conversation
from clamp_executor.loop.endings import end_badly, end_well, tell_of_falls, tell_of_unused
from clamp_executor.loop.falls import Falls
from clamp_executor.loop.first_look import look_first
from clamp_executor.loop.goal_loop import follow_once, reach_goal
from clamp_executor.loop.look_inside import search_then_reach_goal
from clamp_executor.loop.looks import Looks
from clamp_executor.loop.open_requests import require_leave_to_look
from clamp_executor.loop.rehearsal import Rehearsal
from clamp_executor.loop.replies import DECLINED
from clamp_executor.loop.task_run import TaskRun
from clamp_executor.loop.tidying import tidy_if_it_fails
from clamp_executor.manipulation.hand import Hand
from clamp_executor.motion.mover import Mover
from clamp_executor.observer import Observer
from clamp_executor.permission import Approver, Permission
from clamp_executor.primitives import Primitives
from clamp_executor.queries import Queries
from clamp_executor.records.writing import Record, Records
from clamp_executor.result import Progress, Sight, TaskResult
from clamp_executor.skills import Skill, guesses_of


class Executor:
    """Carries out tasks, one at a time. `clamp_executor.build.build_executor` makes one.

    What the gripper holds, what is hidden, tracked facts and the conversation last from one task to the next.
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
        is_unattended: bool = False,
    ) -> None:
        """If it `is_unattended`, what an approver would be told is asked as a question."""
        self._is_unattended = is_unattended
        self._perceiver = perceiver
        self._planner = planner
        self._belief = belief
        self._mover = mover
        self._hand = hand
        self._skills = skills
        self._max_replans = max_replans
        self._records = records
        self.approver = approver
        self.conversation = Conversation()
        self.on_progress: Callable[[Progress], None] = lambda _: None
        """Is told as each look, plan, wait and step begins."""

    def run(
        self,
        instruction: str = "",
        goal: str = "",
        steps: Sequence[Step] | None = None,
        rules: Source | None = None,
        replies: Sequence[str] = (),
    ) -> TaskResult:
        """Do one task. Only a look after the last step declares success.

        Args:
            instruction: What a person said. It is read once, and replans keep to that reading.
                If it answers the question that the last task ended in, that task goes on.
            goal: PDDL formulas, in place of the instruction.
            steps: A plan to validate and start with, in place of the planner's first.
            rules: Safety rules, added to the domain's and the instruction's.
            replies: The answers to the questions that the instruction raises, in order.

        A refusal or a failure is a result. Any other error, such as a cancel, stops the arm and is raised.
        """
        if steps is not None and instruction and not goal:
            raise InputError(
                "Given steps are not checked against an instruction. Give a goal and rules instead."
            )
        task = self.conversation.task_for(PlanRequest(instruction, goal, rules, skills_only=True), replies)
        # An approver sees what the planner chose for an open request. With none, it is asked as a question.
        request = replace(task.request, confirm_open=not self.approver)
        said = [reply.text for reply in task.replies]
        record = self._records.begin(request, said) if self._records else Record(None)
        result = TaskResult(record=record.folder, instruction=request.instruction)
        run = None
        try:
            if task.is_declined:
                raise RefusalError(DECLINED)
            # What cannot be read is refused here, before anything moves.
            phrases = self._planner.parse("" if request.goal else request.instruction)
            run = self._begin(phrases, result, record)
            run.replies = task.replies
            with tidy_if_it_fails(run, request):
                self._carry_out(run, request, steps)
        except (ExecutionError, RefusalError) as error:
            end_badly(result, error, self._belief.lingering_intruder)
        except BaseException as error:
            # Moves block, so the arm is at rest when a request turns out to be malformed.
            if type(error) is not InputError:
                self._mover.arm.stop()
            result.status = "failed"
            result.message = str(error) or "Interrupted."
            result.question = None
            record.end(result)
            raise
        finally:
            self._belief.track(result.steps)
            self._belief.forget_facts_about(self._belief.lost)
            self.conversation.note(replace(task, replies=run.replies) if run else task, result)
        if run:
            tell_of_falls(result, run.falls.made.values())
        tell_of_unused(result, run.replies if run else task.replies)
        record.end(result)
        return result

    def look(self) -> Sight:
        """See the table from where the arm stands. Nothing moves, and nothing is recorded."""
        observer = self._begin(self._planner.parse(""), TaskResult(), Record(None)).looks.observer
        as_left = self._belief.scene
        known = observer.glance() or as_left
        self._forget_what_changed_since(as_left)
        entities = (replace(entity, visible=entity.name in observer.in_view) for entity in known.entities)
        fingers_agree = bool(self._belief.load) == bool(known.held)
        return Sight(
            replace(known, entities=tuple(entities)),
            is_whole=self._belief.is_current,
            is_hand_known=fingers_agree and not self._hand.has_unfinished_grip,
        )

    def forget(self) -> None:
        """Call this after a reset of the arm, when a person may have changed anything."""
        self._hand.forget()
        self.conversation.clear()

    def _begin(self, phrases: Sequence[str], result: TaskResult, record: Record) -> TaskRun:
        self._belief.begin_task()
        self._hand.begin_task()
        permission = Permission(self.approver and partial(self._ask, self.approver, result, record))
        observer = Observer(
            self._perceiver, self._mover, self._hand, self._belief, phrases, record, permission
        )
        primitives = Primitives(self._belief, self._mover, self._hand, observer)
        queries = Queries(self._belief, self._mover)
        falls = Falls(need_leave=self.approver is not None or self._is_unattended)
        self._hand.before_fall = falls.require_agreed
        report_look = partial(self.on_progress, Progress("looking", result))
        return TaskRun(
            belief=self._belief,
            looks=Looks(observer, self._belief, self._mover, self._hand, self._skills, report_look),
            rehearsal=Rehearsal(self._belief, self._mover, self._hand, self._skills),
            permission=permission,
            falls=falls,
            primitives=primitives,
            queries=queries,
            planner=self._planner,
            skills=self._skills,
            max_replans=self._max_replans,
            on_progress=self.on_progress,
            result=result,
            record=record,
            is_unattended=self._is_unattended,
        )

    def _ask(self, approver: Approver, result: TaskResult, record: Record, plan: PlanResult) -> None:
        self.on_progress(Progress("waiting", result))
        hiders = self._mover.around.hiders
        cautions = [f"I cannot see behind {name}. Approve only if nothing stands there." for name in hiders]
        cautions += guessed_fixtures(plan, self._belief.scene)
        cautions += guesses_of(plan.steps, self._skills)
        # A replan is for a formal goal, and no longer knows the words.
        is_aside = bool(plan.understood and not plan.goal and result.goal)
        shown = plan if is_aside or not result.understood else result
        approver(
            replace(
                plan, cautions=(*plan.cautions, *cautions), understood=shown.understood, is_open=shown.is_open
            )
        )
        record.approval()

    def _carry_out(self, run: TaskRun, request: PlanRequest, steps: Sequence[Step] | None) -> None:
        """Look and plan. Then search for what is hidden, or go for the goal, or just do the given steps."""
        as_left = self._belief.scene
        look_first(run, request, steps)
        self._forget_what_changed_since(as_left)

        plan = run.read_and_plan(request, steps)
        run.result.adopt_goal(plan)
        if steps is not None and not plan.goal:
            run.result.understood = f"Do the given steps. {plan.understood}".strip()
        if plan.hiding_places:
            require_leave_to_look(run, request, plan)
            last = search_then_reach_goal(run, request, plan)
        elif plan.goal:
            last = reach_goal(run, request.settled_by(plan), plan)
        else:
            last = follow_once(run, request, plan)
        end_well(run.result, last, self._belief.scene)

    def _forget_what_changed_since(self, as_left: Scene) -> None:
        self._belief.forget_facts_about(self._belief.lost | self._belief.moved_since(as_left))
