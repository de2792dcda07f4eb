"""What has been said and done so far, which the next request may refer to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, PlanResult, Question, Turn
from clamp_core.replies import NO, chosen_option
from clamp_executor.loop.replies import Reply
from clamp_executor.result import TaskResult

TURNS_KEPT = 10


@dataclass(frozen=True)
class Task:
    """A request, with the conversation before it and the replies that it has had."""

    request: PlanRequest
    replies: tuple[Reply, ...] = ()

    @property
    def is_declined(self) -> bool:
        """The person said no to what the planner had chosen, or to a look for it."""
        return any(reply.is_about_open_request and reply.option == NO for reply in self.replies)


class _Waiting(NamedTuple):
    task: Task
    asked: PlanResult


class Conversation:
    """The latest tasks, and the question that waits for a reply."""

    def __init__(self) -> None:
        self.turns: tuple[Turn, ...] = ()
        """Oldest first."""
        self._waiting: _Waiting | None = None
        self.last: TaskResult | None = None
        """How the latest task ended."""

    @property
    def question(self) -> Question | None:
        """The one that waits."""
        # A stop may drop it from another thread.
        waiting = self._waiting
        return waiting.asked.question if waiting else None

    def is_reply(self, words: str) -> bool:
        """Whether the words pick an option of the question that waits."""
        question = self.question
        return question is not None and chosen_option(question, words) is not None

    def task_for(self, request: PlanRequest, replies: Sequence[str]) -> Task:
        """The task that ended in a question, if this answers that, and otherwise a new one."""
        waiting = self._waiting
        reply = self._reply_in(request, replies, waiting.task) if waiting else None
        if waiting is None or reply is None:
            return Task(replace(request, conversation=self.turns), tuple(map(Reply, replies)))
        task, asked = waiting
        if request.rules and request.rules.text != (task.request.rules.text if task.request.rules else ""):
            raise InputError(
                "A reply keeps the rules of its request. To change them, give the request again."
            )
        return replace(task, replies=(*task.replies, Reply(reply, asked)))

    def note(self, task: Task, result: TaskResult) -> None:
        """Take in how a task ended. It replaces any question that waited."""
        self.last = result
        self._waiting = _Waiting(task, _as_asked(result)) if result.question else None
        # A request that came to nothing counts while it is the latest, so that "the lemon, then" does not
        # reach past it and repeat an older one.
        earlier = (turn for turn in task.request.conversation if turn.goal or turn.steps)
        latest = Turn(task.request.instruction, result.goal, tuple(result.steps))
        self.turns = (*earlier, latest)[-TURNS_KEPT:]

    def drop_question(self) -> None:
        self._waiting = None

    def clear(self) -> None:
        self.turns = ()
        self._waiting = None
        self.last = None

    def _reply_in(self, request: PlanRequest, replies: Sequence[str], task: Task) -> str | None:
        """A reply comes alone, or as one more of `replies` with the same instruction."""
        if request.goal:
            return None
        if not replies:
            return request.instruction if self.is_reply(request.instruction) else None
        *earlier, latest = replies
        is_same = request.instruction == task.request.instruction
        return latest if is_same and earlier == [reply.text for reply in task.replies] else None


def _as_asked(result: TaskResult) -> PlanResult:
    """The planner's refusal that had the question, as far as a reply needs it."""
    return PlanResult(
        "refused",
        result.message,
        goal=result.goal,
        rules=result.rules,
        understood=result.understood,
        question=result.question,
        is_open=result.is_open,
    )
