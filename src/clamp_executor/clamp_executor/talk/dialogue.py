"""Takes whatever a person says to an executor. `clamp chat` and the executor node both come through here."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from clamp_core.errors import ClampError, RefusalError
from clamp_core.plan import PlanRequest, Source, Step
from clamp_executor.loop.conversation import Task
from clamp_executor.loop.executor import Executor
from clamp_executor.result import TaskResult
from clamp_executor.talk.questions import answer
from clamp_executor.talk.utterances import as_question, is_courtesy, yes_or_no

STOPPED = "I was told to stop."
"""Why a task ended, for the error that its checkpoint raises."""


class Dialogue:
    """One thread speaks at a time. Any thread may call `stop`.

    Args:
        stop_arm: Halts the arm at once.
        engaged: Gives the block within which the arm may move. No question needs it, so a halted arm can
            still say why it is.
    """

    def __init__(
        self,
        executor: Executor,
        stop_arm: Callable[[], None],
        engaged: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        self.executor = executor
        self._conversation = executor.conversation
        self._stop_arm = stop_arm
        self._engaged = engaged
        self._is_in_task = False
        self._lock = threading.Lock()

    def hear(self, words: str, rules: Source | None = None, replies: Sequence[str] = ()) -> TaskResult | str:
        """Returns the answer to a question, or else the result of the task that the words ask for or settle.

        Raises `RefusalError` for a question that cannot be answered, and otherwise as `Executor.run` does.
        """
        if not (replies or self._conversation.is_reply(words)):
            if question := as_question(words):
                return answer(question, self.executor.look, self._conversation.last)
            if yes_or_no(words):
                raise RefusalError(self._why_no_reply())
            # As a refused request, it would stand between a task and its follow-up.
            if is_courtesy(words):
                return "I am listening."
        return self.run(words, rules=rules, replies=replies)

    def run(
        self,
        instruction: str = "",
        goal: str = "",
        steps: Sequence[Step] | None = None,
        rules: Source | None = None,
        replies: Sequence[str] = (),
    ) -> TaskResult:
        """`Executor.run`, with the arm engaged."""
        before = self._conversation.last
        try:
            with self._engaged(), self._stoppable():
                return self.executor.run(instruction, goal, steps, rules, replies)
        except ClampError as error:
            self._note_failure(instruction, error, before)
            raise

    def stop(self) -> str:
        """Halts a running task's arm, drops any question, and returns what to tell the person.

        First see to it that the task's next checkpoint raises. No reset is needed afterwards.
        """
        self._conversation.drop_question()
        # An xArm that is told to stop outside a task takes it for somebody else's stop, and needs a reset.
        with self._lock:
            if not self._is_in_task:
                return "Nothing is moving."
            self._stop_arm()
        return "Stopped."

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        self._is_in_task = True
        try:
            yield
        finally:
            with self._lock:
                self._is_in_task = False

    def _note_failure(self, instruction: str, error: ClampError, before: TaskResult | None) -> None:
        """The arm's driver may refuse a task before it begins, or know more of why it ended."""
        last = self._conversation.last
        if last is None or last is before:
            last = TaskResult(instruction=instruction)
            self._conversation.note(
                Task(PlanRequest(instruction, conversation=self._conversation.turns)), last
            )
        last.status = "failed"
        last.message = str(error)

    def _why_no_reply(self) -> str:
        question = self._conversation.question
        if question is None:
            return "No question is waiting for an answer."
        return f"That does not settle it. {question.text}"
