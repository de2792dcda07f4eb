"""Speculative decoding: guesses the next tokens, so that one pass of the model can settle several choices."""

from collections.abc import Callable, Sequence

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.models.trie import shared_length
from clamp_planner.search.mask import ActionMask
from clamp_planner.search.reorder import run_in_any_order
from clamp_planner.task.operators import Operator

# On a CPU, starting a pass costs about as much as 30 tokens in it.
_TOKENS_PER_PASS = 30
_MAX_TOKENS = 256
_PRIOR_GUESSES = 2

OperatorSpelling = Callable[[Operator, bool], list[int]]
"""Gives the tokens of an operator's line. Its second argument is whether that is the plan's first line."""


class Drafter:
    """Expects the model to like what it liked at earlier choices.

    It guesses further ahead when its earlier guesses were right. A wrong guess costs only time.
    """

    def __init__(self, spelling: OperatorSpelling) -> None:
        self._spelling = spelling
        self._liking: dict[tuple[int, ...], float] = {}
        """By the start of a line, the log of the share that its last token was given most recently."""
        self._guesses = 0
        self._right = 0

    def note_scores(self, begun: Sequence[int], tokens: Sequence[int], scores: Floats) -> None:
        """Learns from the scores of the tokens that could follow the start of a line."""
        shares = scores - np.logaddexp.reduce(scores)
        self._liking |= {(*begun, token): float(share) for token, share in zip(tokens, shares, strict=True)}

    def note_guess(self, right: bool) -> None:
        self._guesses += 1
        if right:
            self._right += 1

    def likeliest(self, mask: ActionMask, candidates: Sequence[Operator]) -> Operator:
        """Guesses which of the candidates the model will write."""
        return min(
            candidates,
            key=lambda op: (mask.repaired(op) is None, self._dislike(op), op is not mask.witness[0]),
        )

    def draft(self, mask: ActionMask, candidates: Sequence[Operator], depth: int) -> list[int]:
        """Guesses what follows the first `depth` tokens of a line that is one of the candidates."""
        task = mask.task
        likely = self.likeliest(mask, candidates)
        line = self._spelling(likely, not mask.prefix)
        others = (self._spelling(op, not mask.prefix) for op in candidates if op is not likely)
        last_fork = max((shared_length(line, other) for other in others), default=depth)
        tokens = line[depth:]
        # Tokens after the last choice need no scores.
        worthwhile = last_fork - depth
        rest = sorted(mask.repaired(likely) or (), key=self._dislike)
        state = task.apply(likely, mask.state)
        ahead, _ = run_in_any_order(task, rest, state, task.goal)
        chance = 1.0
        options = len(candidates)
        for index, operator in enumerate(ahead[:-1]):
            line = self._spelling(operator, False)
            rivals = [op for op in ahead[index + 1 :] if op.precondition.holds(state)]
            state = task.apply(operator, state)
            if rivals:
                # Until the record says otherwise, a guess is as good as chance.
                chance *= (self._right + _PRIOR_GUESSES / options) / (self._guesses + _PRIOR_GUESSES)
                options = len(rivals) + 1
                extent = len(tokens) + max(shared_length(line, self._spelling(op, False)) for op in rivals)
                expected_saving = chance * _TOKENS_PER_PASS
                expected_waste = (1 - chance) * (extent - worthwhile)
                if expected_saving < expected_waste or extent > _MAX_TOKENS:
                    break
                worthwhile = extent
            tokens += line
        return tokens[:worthwhile]

    def _dislike(self, operator: Operator) -> float:
        line = self._spelling(operator, False)
        return -sum(self._liking.get(tuple(line[: end + 1]), 0) for end in range(len(line)))
