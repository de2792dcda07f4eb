"""Whether the arm may move: only after a person's word, and only until something new comes."""

from collections.abc import Callable

from clamp_core.plan import PlanResult, Step

MOVE_ASIDE = PlanResult(
    "ok",
    "",
    steps=(Step("move-to-viewing-pose", ()),),
    cautions=("The arm may hide things from the camera. This only moves it aside for a look.",),
)
"""What is offered when the arm must move before there can be a plan."""

Approver = Callable[[PlanResult], None]
"""Returns once a person has approved the plan, and raises `NotApprovedError` otherwise."""


class Permission:
    """For one task. With no approver, the arm may always move."""

    def __init__(self, approver: Approver | None = None) -> None:
        self._approver = approver
        self.may_move = approver is None
        self.has_news = False
        """Whether something new has come since a plan was last approved."""
        self.next_motion = MOVE_ASIDE
        """What is offered if the arm must ask between plans, or in the middle of a step."""

    @property
    def is_needed(self) -> bool:
        return self._approver is not None

    def ask(self, plan: PlanResult) -> None:
        """Raises `NotApprovedError` unless the answer is yes."""
        assert self._approver, "only an executor with an approver asks"
        self._approver(plan)
        self.may_move = True
        # A yes to moving aside is no approval of the rest.
        if plan is not MOVE_ASIDE:
            self.has_news = False

    def withdraw(self) -> None:
        """Something has come that the person did not know of."""
        if self.is_needed:
            self.may_move = False
            self.has_news = True
