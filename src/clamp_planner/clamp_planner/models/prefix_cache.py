"""A key-value cache that keeps whatever prefix the next sequence shares with the last."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.models.cache import cache_arguments
from clamp_planner.models.attention import use_quick_attention
from clamp_planner.models.passages import Prefix, TokenTree, scored_tokens
from clamp_planner.models.protocol import Passage
from clamp_planner.models.trie import shared_length

# Logits are widened to float32 this many rows at a time, to bound the memory.
_ROWS_AT_ONCE = 32


@dataclass(frozen=True)
class Picture:
    """Images have the same tokens whatever they show, so the cache must tell them apart."""

    digest: bytes
    start: int
    """The position of its first token."""
    inputs: Any = field(compare=False)
    """The processor's output for the whole prompt."""


class Output(NamedTuple):
    log_probabilities: Any
    hidden_state: Any


class _Outputs(NamedTuple):
    """What one pass gave."""

    stem: list[int]
    """The tokens that all the branches follow."""
    rows: dict[Prefix, int]
    """Where the output after each branch is."""
    logits: Any
    hidden_states: Any


class PrefixCache:
    """Runs a model on a sequence, and on branches that go on from it, in one pass."""

    def __init__(self, weights: Any) -> None:
        use_quick_attention(weights)
        self._weights = weights
        self._cache: Any = None
        self._tokens: list[int] = []
        """Those whose keys and values are in the cache, in order."""
        self._picture: Picture | None = None
        self._outputs: _Outputs | None = None

    def has_scored(self, tokens: list[int], picture: Picture | None) -> bool:
        """Whether the last pass left an output for what follows these tokens."""
        outputs = self._outputs
        if outputs is None or picture != self._picture:
            return False
        stem = len(outputs.stem)
        return tokens[:stem] == outputs.stem and tuple(tokens[stem:]) in outputs.rows

    def output(self, tokens: list[int]) -> Output:
        """Returns the last pass's output after tokens that it has scored."""
        outputs = self._outputs
        assert outputs, "a pass has been run"
        row = outputs.rows[tuple(tokens[len(outputs.stem) :])]
        return Output(outputs.logits[row].float().log_softmax(-1), outputs.hidden_states[row])

    def run(self, tokens: list[int], drafts: Sequence[Sequence[int]], picture: Picture | None) -> None:
        """Scores what follows the tokens, and what follows each token of each draft after them."""
        room = self._room_after(len(tokens))
        branches = [tuple(draft[:room]) for draft in drafts]
        longest = max(map(len, branches), default=0)
        if not self.takes_trees(len(tokens) + longest):
            branches = branches[:1]
        starts = (branch[:end] for branch in branches for end in range(len(branch) + 1))
        self._outputs = self._forward(tokens, list(dict.fromkeys([(), *starts])), picture)

    def takes_trees(self, length: int) -> bool:
        """Whether branches can share a pass, where the longest sequence has that many tokens.

        A tree's mask would override a sliding window, and some models infer positions from the mask.
        """
        window = getattr(self._text_config, "sliding_window", None)
        return self._takes_positions and (not window or length <= window)

    def likelihoods(self, tokens: list[int], passages: Sequence[Passage]) -> Floats:
        """Scores passages that follow the tokens of a prompt with no picture, all in one pass."""
        import torch

        outputs = self._outputs_within(tokens, passages)
        scored = [
            (number, *each) for number, passage in enumerate(passages) for each in scored_tokens(passage)
        ]
        rows = [outputs.rows[prefix] for _, prefix, _ in scored]
        following = [token for _, _, token in scored]
        totals = torch.cat([part.float().logsumexp(-1) for part in outputs.logits.split(_ROWS_AT_ONCE)])
        # One copy from the device, since each makes the host wait for a GPU.
        found = (outputs.logits[rows, following].float() - totals[rows]).cpu().numpy()
        sums = np.zeros(len(passages))
        np.add.at(sums, [number for number, _, _ in scored], found)
        return sums

    def logits_within(self, tokens: list[int], passages: Sequence[Passage]) -> dict[Prefix, Any]:
        """From that pass, the logits before each token that counts, by the passage's tokens up to there."""
        outputs = self._outputs_within(tokens, passages)
        return {prefix: outputs.logits[row] for prefix, row in outputs.rows.items()}

    def _outputs_within(self, tokens: list[int], passages: Sequence[Passage]) -> _Outputs:
        self._room_after(len(tokens) + max(len(passage.tokens) for passage in passages))
        prefixes = dict.fromkeys(prefix for passage in passages for prefix, _ in scored_tokens(passage))
        return self._forward(tokens, list(prefixes), None)

    def _forward(self, tokens: list[int], branches: Sequence[Prefix], picture: Picture | None) -> _Outputs:
        """One pass over the tokens that are not cached. It keeps the output at the end of each branch."""
        import torch
        from transformers import DynamicCache

        shared = self._shared(tokens[:-1], picture)
        cache = self._cache if shared else DynamicCache()
        cache.crop(shared - cache.get_seq_length())
        # An interrupted pass leaves the layers at different lengths, so nothing is kept until it is over.
        self._tokens = []
        self._outputs = None
        tree = TokenTree(tokens[shared:], branches)
        # A hook on the output layer catches the last hidden states, without keeping every layer's.
        fed: list[Any] = []
        head = self._weights.get_output_embeddings()
        with torch.inference_mode(), head.register_forward_pre_hook(lambda _, given: fed.append(given[0])):
            inputs = self._inputs(tokens, tree, shared, picture)
            # Given a count instead, torch would copy the whole output layer to multiply a slice by it.
            places = [tree.rows[branch] - len(tree.tokens) for branch in branches]
            kept = torch.tensor(places, dtype=torch.long, device=self._weights.device)
            logits = self._weights(
                **inputs, **cache_arguments(self._weights, cache), logits_to_keep=kept
            ).logits
        hidden_states = fed[0]
        if logits.shape[1] != len(branches):
            # Some models ignore `logits_to_keep`.
            logits = logits[:, kept]
            hidden_states = hidden_states[:, kept]
        self._cache = cache
        # What follows the first fork is cropped before the cache is next used.
        self._tokens = tokens[:shared] + tree.trunk
        self._picture = picture
        rows = {branch: row for row, branch in enumerate(branches)}
        return _Outputs(list(tokens), rows, logits[0], hidden_states[0])

    def _shared(self, tokens: list[int], picture: Picture | None) -> int:
        """How many of the tokens are cached already. With another picture, only those before it count."""
        if picture != self._picture:
            picture_start = min(each.start for each in (picture, self._picture) if each)
            tokens = tokens[:picture_start]
        return shared_length(tokens, self._tokens)

    def _inputs(
        self, tokens: list[int], tree: TokenTree, start: int, picture: Picture | None
    ) -> dict[str, Any]:
        """The tree's lead is the tokens from `start` on."""
        import torch

        device = self._weights.device
        model = self._weights.base_model
        inputs = {"input_ids": torch.tensor([tree.tokens], device=device)}
        given = picture.inputs.to(device=device, dtype=self._weights.dtype) if picture else {}
        if picture and start <= picture.start:
            inputs |= {key: value for key, value in given.items() if key.startswith(("pixel_", "image_"))}
        positions = start + torch.tensor([tree.depths], device=device)
        if tree.forks:
            inputs["attention_mask"] = tree.attention_mask(start, self._weights)
            inputs["position_ids"] = positions
        # Qwen3-VL would take positions from an offset kept on the model, which any other prompt overwrites.
        if hasattr(model, "rope_deltas"):
            inputs["position_ids"] = positions.expand(3, 1, -1)
            if picture:
                # Text counts up whatever its tokens are, so any sequence that is long enough will do.
                sequence = torch.tensor([tokens[:start] + tree.tokens], device=device)
                kinds = given["mm_token_type_ids"]
                kinds = torch.nn.functional.pad(kinds, (0, sequence.shape[1] - kinds.shape[1]))
                in_sequence, _ = model.get_rope_index(sequence, kinds, given["image_grid_thw"])
                inputs["position_ids"] = in_sequence[..., positions[0]]
        return inputs

    @cached_property
    def _takes_positions(self) -> bool:
        return "position_ids" in inspect.signature(self._weights.forward).parameters

    @cached_property
    def _text_config(self) -> Any:
        return self._weights.config.get_text_config()

    def _room_after(self, length: int) -> int | None:
        limit = getattr(self._text_config, "max_position_embeddings", None)
        if limit and length > limit:
            raise InputError(
                f"The prompt needs {length} tokens, but {self._weights.name_or_path} takes {limit}. "
                "Use a model with a longer context, or none."
            )
        return limit - length if limit else None
