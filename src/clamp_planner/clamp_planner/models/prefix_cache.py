"""A key-value cache that keeps whatever prefix the next sequence shares with the last."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from clamp_core.arrays import Floats
from clamp_core.errors import InputError
from clamp_core.models.cache import cache_arguments
from clamp_planner.models.attention import share_keys_between_heads
from clamp_planner.models.passages import Prefix, TokenTree, likelihoods_by_token
from clamp_planner.models.protocol import Passage
from clamp_planner.models.trie import shared_length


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


class PrefixCache:
    def __init__(self, weights: Any) -> None:
        share_keys_between_heads(weights)
        self._weights = weights
        self._cache: Any = None
        self._tokens: list[int] = []
        self._picture: Picture | None = None
        self._logits: Any = ()
        """After each of the last tokens."""
        self._hidden_states: Any = ()

    def has_scored(self, tokens: list[int], picture: Picture | None) -> bool:
        """Whether the last pass left an output for what follows these tokens."""
        recent = len(self._tokens) - len(tokens) < len(self._logits)
        return recent and picture == self._picture and tokens == self._tokens[: len(tokens)]

    def output(self, length: int) -> Output:
        """Returns the last pass's output after the first `length` of its tokens."""
        place = length - len(self._tokens) - 1
        return Output(self._logits[place].float().log_softmax(-1), self._hidden_states[place])

    def run(self, tokens: list[int], draft: Sequence[int], picture: Picture | None) -> None:
        """Scores what follows the tokens, and what follows each token of the draft after them."""
        import torch
        from transformers import DynamicCache

        draft = draft[: self._room_after(len(tokens))]
        shared = self._shared(tokens[:-1], picture)
        cache = self._cache if shared else DynamicCache()
        cache.crop(shared - cache.get_seq_length())
        # An interrupted pass leaves the layers at different lengths, so nothing is kept until it is over.
        self._tokens = []
        self._logits = ()
        # A hook on the output layer catches the last hidden states, without keeping every layer's.
        fed: list[Any] = []
        head = self._weights.get_output_embeddings()
        with torch.inference_mode(), head.register_forward_pre_hook(lambda _, given: fed.append(given[0])):
            inputs = self._inputs([*tokens, *draft], shared, picture)
            # Given a count instead, torch would copy the whole output layer to multiply a slice by it.
            last = torch.arange(-len(draft) - 1, 0, device=self._weights.device)
            output = self._weights(**inputs, **cache_arguments(self._weights, cache), logits_to_keep=last)
        self._cache = cache
        self._tokens = [*tokens, *draft]
        self._picture = picture
        self._logits = output.logits[0, -len(draft) - 1 :]
        self._hidden_states = fed[0][0]

    @property
    def takes_trees(self) -> bool:
        """Whether the model lets the caller give positions. One that infers them from the mask does not."""
        return "position_ids" in inspect.signature(self._weights.forward).parameters

    def likelihoods(self, tokens: list[int], passages: Sequence[Passage]) -> Floats:
        """Scores passages that follow the tokens of a prompt with no picture, all in one pass."""
        after = self.logits_within(tokens, passages)
        return likelihoods_by_token(
            passages, lambda prefix, following: after[prefix].float().log_softmax(-1)[following].cpu().numpy()
        )

    def logits_within(self, tokens: list[int], passages: Sequence[Passage]) -> dict[Prefix, Any]:
        """From that pass, the logits before each token that counts, by the passage's tokens up to there."""
        import torch
        from transformers import DynamicCache

        self._room_after(len(tokens) + max(len(passage.tokens) for passage in passages))
        shared = self._shared(tokens[:-1], None)
        cache = self._cache if shared else DynamicCache()
        cache.crop(shared - cache.get_seq_length())
        self._tokens = []
        self._logits = ()
        tree = TokenTree(tokens[shared:], passages)
        with torch.inference_mode():
            inputs = tree.inputs(shared, self._weights)
            logits = self._weights(**inputs, **cache_arguments(self._weights, cache)).logits[0]
        # The prompt comes first in the tree, so the cache serves it again once the rest is cropped.
        self._cache = cache
        self._tokens = list(tokens)
        self._picture = None
        return dict(zip(tree.read_after, logits, strict=True))

    def _shared(self, tokens: list[int], picture: Picture | None) -> int:
        """How many of the tokens are cached already. With another picture, only those before it count."""
        if picture != self._picture:
            picture_start = min(each.start for each in (picture, self._picture) if each)
            tokens = tokens[:picture_start]
        return shared_length(tokens, self._tokens)

    def _inputs(self, tokens: list[int], start: int, picture: Picture | None) -> dict[str, Any]:
        import torch

        device = self._weights.device
        model = self._weights.base_model
        everything = torch.tensor([tokens], device=device)
        inputs = {"input_ids": everything[:, start:]}
        given = picture.inputs.to(device=device, dtype=self._weights.dtype) if picture else {}
        if picture and start <= picture.start:
            inputs |= {key: value for key, value in given.items() if key.startswith(("pixel_", "image_"))}
        # Qwen3-VL would take positions from an offset kept on the model, which any other prompt overwrites.
        if hasattr(model, "rope_deltas"):
            positions = torch.arange(len(tokens), device=device).expand(3, 1, -1)
            if picture:
                kinds = given["mm_token_type_ids"]
                kinds = torch.nn.functional.pad(kinds, (0, len(tokens) - kinds.shape[1]))
                positions, _ = model.get_rope_index(everything, kinds, given["image_grid_thw"])
            inputs["position_ids"] = positions[..., start:]
        return inputs

    def _room_after(self, length: int) -> int | None:
        limit = getattr(self._weights.config.get_text_config(), "max_position_embeddings", None)
        if limit and length > limit:
            raise InputError(
                f"The prompt needs {length} tokens, but {self._weights.name_or_path} takes {limit}. "
                "Use a model with a longer context, or none."
            )
        return limit - length if limit else None
