"""Guesses how the model will go on, so that one pass can settle several choices."""

from collections.abc import Callable, Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.search.admission import Admission
from clamp_planner.search.best_first import run_in_any_order
from clamp_planner.task.operators import Operator

# On a CPU, starting a pass costs about as much as 30 tokens in it.
_TOKENS_PER_PASS = 30
_MAX_TOKENS = 256

OperatorSpelling = Callable[[Operator, bool], list[int]]
"""Takes whether the line is the plan's first."""


class Drafter:
    """Expects the model to like what it liked at earlier choices, and drafts as far as that has paid."""

    def __init__(self, position: Admission, spelling: OperatorSpelling) -> None:
        self._position = position
        self._spelling = spelling
        self._liking: dict[tuple[int, ...], float] = {}
        """By the start of a line, the log of the share that its last token was given most recently."""
        self._expected: Operator | None = None
        self._right = self._guesses = 0

    def note_scores(self, begun: Sequence[int], tokens: Sequence[int], scores: Floats) -> None:
        shares = scores - np.logaddexp.reduce(scores)
        self._liking |= {(*begun, token): float(share) for token, share in zip(tokens, shares, strict=True)}

    def expect(self, candidates: Sequence[Operator]) -> None:
        """At the first choice in a line."""
        self._expected = self._expected or self._likeliest(candidates)

    def note_line(self, operator: Operator) -> None:
        if self._expected:
            self._right, self._guesses = self._right + (operator is self._expected), self._guesses + 1
        self._expected = None

    def draft(self, candidates: Sequence[Operator], depth: int) -> list[int]:
        """What follows the first `depth` tokens of a line that is one of the candidates."""
        position, likely = self._position, self._likeliest(candidates)
        line = self._spelling(likely, not position.prefix)
        others = (self._spelling(op, not position.prefix) for op in candidates if op is not likely)
        last_fork = max((_shared(line, other) for other in others), default=depth)
        tokens, worthwhile = line[depth:], last_fork - depth
        rest = sorted(position.repaired(likely) or (), key=self._dislike)
        state = position.task.apply(likely, position.state)
        ahead, _ = run_in_any_order(position.task, rest, state, position.task.goal)
        chance, options = 1.0, len(candidates)
        for index, operator in enumerate(ahead[:-1]):
            line = self._spelling(operator, False)
            rivals = [op for op in ahead[index + 1 :] if op.precondition.holds(state)]
            state = position.task.apply(operator, state)
            if rivals:
                # Until the record says otherwise, a guess is as good as chance.
                chance *= (self._right + 2 / options) / (self._guesses + 2)
                options = len(rivals) + 1
                extent = len(tokens) + max(_shared(line, self._spelling(op, False)) for op in rivals)
                if chance * _TOKENS_PER_PASS < (1 - chance) * (extent - worthwhile) or extent > _MAX_TOKENS:
                    break
                worthwhile = extent
            tokens += line
        return tokens[:worthwhile]

    def _likeliest(self, candidates: Sequence[Operator]) -> Operator:
        position = self._position
        return min(
            candidates,
            key=lambda op: (position.repaired(op) is None, self._dislike(op), op is not position.witness[0]),
        )

    def _dislike(self, operator: Operator) -> float:
        line = self._spelling(operator, False)
        return -sum(self._liking.get(tuple(line[: end + 1]), 0) for end in range(len(line)))


def _shared(first: Sequence[int], second: Sequence[int]) -> int:
    return next((i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(first))
