"""The refusal that a search may settle."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.pddl.model import Rule


class MaybeHiddenError(RefusalError):
    """Something asked for is not seen, and may be inside a fixture.

    `places` names the fixtures that the instruction points to, if any. `rules` must be kept while looking.
    """

    def __init__(self, unseen: UnseenError, rules: Sequence[Rule]) -> None:
        super().__init__(str(unseen))
        self.places = unseen.places
        self.question = unseen.question
        self.rules = rules
