"""Turns a doubt into a question. The planner keeps no state, so a request comes with the replies so far."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_core.plan import Question
from clamp_core.replies import NO, NONE_OF_THESE, YES, chosen_option

_DECLINED = "Then I will do nothing. Say it in other words."


class Asker:
    """Hands out one request's replies, in the order in which its doubts come up."""

    def __init__(self, replies: Sequence[str] = ()) -> None:
        self._replies = list(replies)
        self._passed_over: list[str] = []
        self._confirmed: set[Question] = set()

    @property
    def unused(self) -> list[str]:
        """The replies that have settled nothing so far."""
        return [*self._passed_over, *self._replies]

    def choose(self, doubt: RefusalError, text: str, options: Sequence[str]) -> int:
        """The index of the chosen option. With no reply yet, `doubt` is raised with the question."""
        question = Question(text, (*options, NONE_OF_THESE))
        if question in self._confirmed:
            return 0
        index = self._settle(doubt, question)
        if index == len(options):
            raise RefusalError(_DECLINED)
        # With more options, the same words may mean another thing the next time.
        if len(options) == 1:
            self._confirmed.add(question)
        return index

    def is_so(self, doubt: RefusalError, text: str) -> bool:
        """The same for a question whose answer is yes or no."""
        return self._settle(doubt, Question(text, (YES, NO))) == 0

    def confirm(self, doubt: RefusalError, text: str) -> None:
        """The same for a question to which only a yes lets the task go on."""
        if not self.is_so(doubt, text):
            raise RefusalError(_DECLINED)

    def _settle(self, doubt: RefusalError, question: Question) -> int:
        # A reply that picks nothing is passed over, so that the question is put again.
        while self._replies:
            reply = self._replies.pop(0)
            index = chosen_option(question, reply)
            if index is not None:
                return index
            self._passed_over.append(reply)
        doubt.question = question
        raise doubt
