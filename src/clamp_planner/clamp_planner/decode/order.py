"""Lets one pass of the model settle several choices of order.

Where the admitted steps are all in the witness, each will be done whichever comes next. The model ranks
them once, after the plan so far, and the next few choices among them are made by that ranking.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from clamp_planner.decode.rivals import MOST_SEARCHES
from clamp_planner.search.mask import ActionMask
from clamp_planner.task.operators import Operator

# The model ranks a set of steps at least this often. So among four or fewer, it is asked at every choice.
_FEWEST_RANKINGS = 3


class Question(NamedTuple):
    """What the model is asked about the next step."""

    context: tuple[int, ...]
    """The tokens of the lines that the candidates are scored after."""
    candidates: Sequence[Operator]


class OrderBlocks:
    """Follows one plan, and says for each step which prefix it is scored after.

    `largest` is the most choices that one ranking may settle.
    """

    def __init__(self, largest: int) -> None:
        self._largest = largest
        self._most_options = 1
        self._context: tuple[int, ...] = ()
        self._ranked: set[Operator] = set()
        """The steps of the last ranking that have not been taken since."""
        self._choices_left = 0

    def question(
        self, mask: ActionMask, candidates: Sequence[Operator], written: tuple[int, ...]
    ) -> Question:
        """`candidates` are the steps that may be admitted, and `written` the tokens of the plan so far."""
        if len(candidates) == 1:
            return Question(written, candidates)
        self._ranked.difference_update(mask.prefix)
        reordered = [op for op in candidates if mask.only_reorders(op)]
        others = [op for op in candidates if not mask.only_reorders(op)]
        if self._choices_left and len(others) <= MOST_SEARCHES and not any(map(mask.admits, others)):
            if len(reordered) == 1:
                return Question(written, reordered)
            if self._ranked.issuperset(reordered):
                self._choices_left -= 1
                return Question(self._context, reordered)
        self._begin_block(reordered, written)
        return Question(written, candidates)

    def _begin_block(self, reordered: Sequence[Operator], written: tuple[int, ...]) -> None:
        self._most_options = max(self._most_options, len(reordered))
        size = min(math.ceil((self._most_options - 1) / _FEWEST_RANKINGS), self._largest)
        self._choices_left = max(size - 1, 0)
        self._context = written
        self._ranked = set(reordered)
