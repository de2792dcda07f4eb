"""Lets one pass of the model settle several choices of order.

Where the admitted steps are all in the witness, each will be done whichever comes next. The model ranks
them once, after the plan so far, and the next few choices among them are made by that ranking.
An instruction that tells those steps apart may hint at their order, so then the model is asked afresh.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from clamp_planner.binding.wording import words_of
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

    def __init__(self, largest: int, instruction: str) -> None:
        self._mentioned = frozenset(re.findall(r"[^\W_]+", instruction.lower()))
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

    @property
    def is_in_block(self) -> bool:
        """Whether the last ranking may still settle another choice."""
        return self._choices_left > 0

    def _begin_block(self, reordered: Sequence[Operator], written: tuple[int, ...]) -> None:
        self._most_options = max(self._most_options, len(reordered))
        size = min(math.ceil((self._most_options - 1) / _FEWEST_RANKINGS), self._largest)
        self._choices_left = 0 if self._are_told_apart(reordered) else max(size - 1, 0)
        self._context = written
        self._ranked = set(reordered)

    def _are_told_apart(self, steps: Sequence[Operator]) -> bool:
        """Whether the instruction has a word of one step's objects that another step's lack."""
        words = ([word for name in step.arguments for word in words_of(name)] for step in steps)
        return bool(self._mentioned) and len(set(map(self._mentioned.intersection, words))) > 1
