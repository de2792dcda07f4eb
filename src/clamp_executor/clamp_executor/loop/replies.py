"""Gives the planner a person's replies, each only for the question that it answered.

The table may change between a question and the plan, as when a drawer is opened. "The second" and "yes"
must then still mean what they meant.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from clamp_core.errors import InputError
from clamp_core.plan import PlanRequest, PlanResult, Question
from clamp_core.replies import NO, NONE_OF_THESE, YES, chosen_option

Plan = Callable[[PlanRequest], PlanResult]

MAY_I_LOOK = Question("May I move the arm to look, and open what is closed if I must?", (YES, NO))
MAY_IT_FALL = Question("May I let go from that height?", (YES, NO))
IS_IT_RIGHT = Question("Is that the right thing to do?", (YES, NO))
DECLINED = "Nothing is done, then. Say what should go where."


@dataclass(frozen=True)
class Reply:
    """What a person said to a question."""

    text: str
    asked: PlanResult | None = None
    """The refusal that had the question. None if the reply came ahead, for whichever question is next."""

    @property
    def option(self) -> str | None:
        """The option that it picked, if it plainly picked one."""
        question = self.asked.question if self.asked else None
        index = chosen_option(question, self.text) if question else None
        return None if question is None or index is None else question.options[index]

    @property
    def is_about_open_choice(self) -> bool:
        """Whether the question was if the planner's own choice should be carried out."""
        asked = self.asked
        return bool(asked and asked.is_open and asked.goal and self.option in (YES, NO))

    @property
    def is_about_open_request(self) -> bool:
        """The same, or whether the arm may move in order to see what there is to choose from."""
        return self.is_about_open_choice or bool(self.asked and self.asked.question == MAY_I_LOOK)

    def fits(self, question: Question) -> bool:
        """Whether it answers that question too, which may have gained or lost options since."""
        if self.asked is None or self.asked.question == question:
            return True
        # These mean nothing apart from their own question.
        if self.option in (YES, NO, NONE_OF_THESE):
            return False
        return self.option in question.options


def plan_with_replies(
    plan: Plan, request: PlanRequest, replies: Sequence[Reply]
) -> tuple[PlanResult, tuple[Reply, ...]]:
    """Plan, and answer each question that one of the replies fits.

    Returns the planner's last answer, and the replies, of which those that were used now know their question.
    """
    known = list(replies)
    unused = list(range(len(known)))
    while True:
        for reply in known:
            if reply.asked and reply.is_about_open_choice and reply.option == YES:
                return _plan_as_confirmed(plan, request, reply.asked), tuple(known)
        result = plan(request)
        option = None
        while result.question and option is None:
            index = next((index for index in unused if known[index].fits(result.question)), None)
            if index is None:
                break
            unused.remove(index)
            if known[index].asked is None:
                known[index] = replace(known[index], asked=result)
            # A reply that picks no option is passed over, and the next is tried.
            option = known[index].option
        if option is None:
            return result, tuple(known)
        request = replace(request, replies=(*request.replies, option))


def _plan_as_confirmed(plan: Plan, request: PlanRequest, confirmed: PlanResult) -> PlanResult:
    """The words are not read again, since the planner might then choose something else."""
    try:
        result = plan(replace(request, replies=()).settled_by(confirmed))
    except InputError as error:
        result = PlanResult(
            "refused", f"What you agreed to no longer fits the table. Ask again. In the {error}"
        )
    return replace(result, understood=confirmed.understood, is_open=True)
