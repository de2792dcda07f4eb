"""Scores several passages that start alike: token by token, or as one tree in one pass."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clamp_core.arrays import Floats
from clamp_planner.models.protocol import Passage

Prefix = tuple[int, ...]


def likelihoods_by_token(passages: Sequence[Passage], score: Callable[[Prefix, list[int]], Floats]) -> Floats:
    """`score` gives the true log-probabilities of tokens after a prefix. Each prefix is asked about once."""
    wanted: dict[Prefix, set[int]] = defaultdict(set)
    for passage in passages:
        for prefix, token in _scored(passage):
            wanted[prefix].add(token)
    found = {}
    # In this order each prefix shares as much as it can with the last, which a model has cached.
    for prefix in sorted(wanted):
        tokens = sorted(wanted[prefix])
        found[prefix] = dict(zip(tokens, score(prefix, tokens), strict=True))
    return np.array(
        [sum(found[prefix][token] for prefix, token in _scored(each)) for each in passages], float
    )


class TokenTree:
    """The input of one pass over a prompt's last tokens and all the passages that may follow them.

    Each prefix is fed once, at its own position, and attends only to the tokens that lead to it.
    """

    def __init__(self, lead: Sequence[int], passages: Sequence[Passage]) -> None:
        self._lead = tuple(lead)
        self._rows: dict[Prefix, int] = {}
        for passage in passages:
            whole = (*lead, *passage.tokens)
            for end in range(1, max(len(whole), len(lead) + 1)):
                self._rows.setdefault(whole[:end], len(self._rows))
        self.read_after = list(dict.fromkeys(prefix for each in passages for prefix, _ in _scored(each)))
        """The prefixes of passages whose outputs are kept, in the order of the logits."""

    def inputs(self, cached: int, weights: Any) -> dict[str, Any]:
        """For a model whose cache holds the `cached` tokens that come before the lead."""
        import torch

        sees = np.eye(len(self._rows), dtype=bool)
        for prefix, row in self._rows.items():
            if len(prefix) > 1:
                sees[row] |= sees[self._rows[prefix[:-1]]]
        hidden = torch.from_numpy(np.pad(~sees, ((0, 0), (cached, 0))))
        mask = torch.zeros(hidden.shape, dtype=weights.dtype).masked_fill(
            hidden, torch.finfo(weights.dtype).min
        )
        kept = [self._rows[(*self._lead, *prefix)] for prefix in self.read_after]
        inputs = {
            "input_ids": torch.tensor([[prefix[-1] for prefix in self._rows]]),
            "position_ids": torch.tensor([[cached + len(prefix) - 1 for prefix in self._rows]]),
            "attention_mask": mask[None, None],
            "logits_to_keep": torch.tensor(kept, dtype=torch.long),
        }
        return {name: tensor.to(weights.device) for name, tensor in inputs.items()}


def _scored(passage: Passage) -> list[tuple[Prefix, int]]:
    """Each token that counts, with the tokens before it."""
    tokens = passage.tokens
    return [(tuple(tokens[:place]), tokens[place]) for place in range(passage.start, len(tokens))]
