"""Scores several passages that start alike: token by token, or as one tree in one pass."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.models.protocol import Passage

Prefix = tuple[int, ...]


def likelihoods_by_token(passages: Sequence[Passage], score: Callable[[Prefix, list[int]], Floats]) -> Floats:
    """`score` gives the true log-probabilities of tokens after a prefix. Each prefix is asked about once."""
    wanted: dict[Prefix, set[int]] = defaultdict(set)
    for passage in passages:
        for prefix, token in scored_tokens(passage):
            wanted[prefix].add(token)
    found = {}
    # In this order each prefix shares as much as it can with the last, which a model has cached.
    for prefix in sorted(wanted):
        tokens = sorted(wanted[prefix])
        found[prefix] = dict(zip(tokens, score(prefix, tokens), strict=True))
    return np.array(
        [sum(found[prefix][token] for prefix, token in scored_tokens(each)) for each in passages], float
    )


class TokenTree:
    """The input of one pass over a prompt's last tokens, the lead, and several ways to go on from it.

    Each prefix is fed once, at its own position, and attends only to the tokens that lead to it.
    """

    def __init__(self, lead: Sequence[int], branches: Iterable[Sequence[int]]) -> None:
        self.tokens = list(lead)
        self.depths = list(range(len(lead)))
        """How many tokens lead to each."""
        self.rows: dict[Prefix, int] = {(): len(lead) - 1}
        """The place in the pass of the last token of each prefix of a branch."""
        self._lead_length = len(lead)
        for branch in branches:
            for end, token in enumerate(branch):
                prefix = tuple(branch[: end + 1])
                if prefix not in self.rows:
                    self.rows[prefix] = len(self.tokens)
                    self.tokens.append(token)
                    self.depths.append(len(lead) + end)

    @property
    def trunk(self) -> list[int]:
        """The tokens up to the first that does not follow the one before it."""
        in_order = sum(1 for row, depth in enumerate(self.depths) if row == depth)
        return self.tokens[:in_order]

    @property
    def forks(self) -> bool:
        """If not, it is a plain sequence and needs no mask."""
        return self.depths[-1] != len(self.tokens) - 1

    def attention_mask(self, cached: int, weights: Any) -> Any:
        """The additive mask, for a model whose cache holds the `cached` tokens before the lead."""
        import torch

        lead = self._lead_length
        count = len(self.tokens)
        sees = np.eye(count - lead, dtype=bool)
        for prefix, row in self.rows.items():
            if len(prefix) > 1:
                sees[row - lead] |= sees[self.rows[prefix[:-1]] - lead]
        hidden = torch.finfo(weights.dtype).min
        mask = torch.full((count, cached + count), hidden, dtype=weights.dtype, device=weights.device)
        mask.triu_(cached + 1)
        mask[lead:, cached + lead :].masked_fill_(torch.from_numpy(~sees).to(weights.device), hidden)
        return mask[None, None]


def scored_tokens(passage: Passage) -> list[tuple[Prefix, int]]:
    """Each token that counts, with the tokens before it."""
    tokens = passage.tokens
    return [(tuple(tokens[:place]), tokens[place]) for place in range(passage.start, len(tokens))]
