"""A local transformers model: any causal text model, or SmolVLM, Qwen3-VL or InternVL with the image."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from clamp_core.arrays import Floats
from clamp_core.interrupt import checkpoint
from clamp_core.models.cache import load_model, load_pretrained, load_processor, single_tile
from clamp_planner.models.passages import likelihoods_by_token
from clamp_planner.models.prefix_cache import Output, Picture, PrefixCache
from clamp_planner.models.protocol import CACHED_SPELLINGS, Draft, Passage, Prompt, shrunk

_PLAIN_TEMPLATE = "{% for message in messages %}{{ message['content'] }}\n\n{% endfor %}"
_CACHED_PREAMBLES = 4
_MATCHES_NOTHING = r"(?!)"


class HuggingFaceModel:
    """A `LanguageModel` from a hub name or a folder, on a torch device or `auto`.

    Nothing is loaded until it is needed, and the weights only at the first score.
    """

    def __init__(self, name: str, device: str = "auto") -> None:
        self.name = name
        self._device = device
        self._cache_for = lru_cache(_CACHED_PREAMBLES)(lambda _preamble: PrefixCache(self.weights))
        self._spelling = lru_cache(CACHED_SPELLINGS)(self._encode)

    @property
    def reveals_image_state(self) -> bool:
        return self._takes_images

    @property
    def end_token(self) -> int:
        return int(self.tokenizer.eos_token_id)

    def load(self) -> None:
        self.answer(Prompt("?")).score([], [self.end_token])

    def encode(self, text: str) -> list[int]:
        return list(self._spelling(text)) if text else []

    def decode(self, tokens: Sequence[int]) -> str:
        # Alone, a token would lose its leading space with some tokenizers.
        lead = self.encode("(")
        before = self.tokenizer.decode(lead, clean_up_tokenization_spaces=False)
        whole = self.tokenizer.decode([*lead, *tokens], clean_up_tokenization_spaces=False)
        return str(whole[len(before) :])

    def forget(self) -> None:
        """Empties the caches of prompts and spellings."""
        self._spelling.cache_clear()
        self._cache_for.cache_clear()

    def answer(self, prompt: Prompt) -> _LocalAnswer:
        return _LocalAnswer(self, prompt)

    def begin(self, prompt: Prompt) -> tuple[list[int], Picture | None, PrefixCache]:
        """The prompt's tokens and image, and the cache that earlier prompts of its kind have left."""
        cache = self._cache_for((prompt.system, prompt.examples))
        if prompt.image is None or not self._takes_images:
            tokens = self._chat(prompt, tokenize=True, return_dict=False)
            return list(tokens[0] if self._takes_images else tokens), None, cache
        tiling = single_tile(self.name)
        inputs = self._chat(
            prompt, tokenize=True, return_dict=True, return_tensors="pt", processor_kwargs=tiling
        )
        tokens = inputs["input_ids"][0].tolist()
        digest = hashlib.sha256(prompt.image.tobytes()).digest()
        return tokens, Picture(digest, tokens.index(self._config.image_token_id), inputs), cache

    def _encode(self, text: str) -> Any:
        return self.tokenizer.encode(
            self._answer_lead + text, add_special_tokens=False, split_special_tokens=True
        )

    def _as_text(self, text: str) -> str:
        """A space after its first character turns a control token into plain text."""
        return self._control_tokens.sub(lambda match: f"{match[0][0]} {match[0][1:]}", text)

    def _chat(self, prompt: Prompt, **options: Any) -> Any:
        last = ("user", prompt.lead + prompt.request)
        turns = [(role, self._as_text(text)) for role, text in (*prompt.earlier_turns, last)]
        if not self._takes_images:
            return self.tokenizer.apply_chat_template(
                [{"role": role, "content": text} for role, text in turns],
                chat_template=self.tokenizer.chat_template or _PLAIN_TEMPLATE,
                add_generation_prompt=True,
                enable_thinking=False,
                **options,
            )
        messages: list[Any] = [
            {"role": role, "content": [{"type": "text", "text": text}]} for role, text in turns
        ]
        if prompt.image is not None:
            messages[-1]["content"] = [
                {"type": "text", "text": self._as_text(prompt.lead)},
                {"type": "image", "image": shrunk(prompt.image)},
                {"type": "text", "text": self._as_text(prompt.request)},
            ]
        return load_processor(self.name).apply_chat_template(messages, add_generation_prompt=True, **options)

    @cached_property
    def _config(self) -> Any:
        return load_pretrained("AutoConfig", self.name)

    @cached_property
    def _takes_images(self) -> bool:
        return hasattr(self._config, "vision_config")

    @cached_property
    def tokenizer(self) -> Any:
        return (
            load_processor(self.name).tokenizer
            if self._takes_images
            else load_pretrained("AutoTokenizer", self.name)
        )

    @cached_property
    def _control_tokens(self) -> re.Pattern[str]:
        added = [token for token in self.tokenizer.get_added_vocab() if len(token.strip()) > 1]
        return re.compile("|".join(map(re.escape, added)) or _MATCHES_NOTHING)

    @cached_property
    def _answer_lead(self) -> str:
        """A template that ends in `Assistant:` leaves the space to the answer's first token."""
        return " " if self._chat(Prompt("?"), tokenize=False).endswith(":") else ""

    @property
    def weights(self) -> Any:
        loader = "AutoModelForImageTextToText" if self._takes_images else "AutoModelForCausalLM"
        return load_model(loader, self.name, self._device)


class _LocalAnswer:
    def __init__(self, model: HuggingFaceModel, prompt: Prompt) -> None:
        self._model = model
        self._prompt = prompt
        self.passes = 0

    @cached_property
    def _begun(self) -> tuple[list[int], Picture | None, PrefixCache]:
        return self._model.begin(self._prompt)

    def score(self, written: Sequence[int], candidates: Sequence[int], draft: Draft = tuple) -> Floats:
        scores: Floats = self._after(written, draft).log_probabilities[list(candidates)].cpu().numpy()
        return scores

    def likelihoods(self, passages: Sequence[Passage]) -> Floats:
        checkpoint()
        prompt_tokens, picture, cache = self._begun
        longest = max(len(passage.tokens) for passage in passages)
        if picture or not cache.takes_trees(len(prompt_tokens) + longest):
            return likelihoods_by_token(passages, self.score)
        self.passes += 1
        return cache.likelihoods(prompt_tokens, passages)

    def favourites(self, written: Sequence[int], count: int) -> list[int]:
        return list(self._after(written).log_probabilities.topk(count).indices.tolist())

    def hidden_state(self) -> Floats:
        state: Floats = self._after([]).hidden_state.double().cpu().numpy()
        return state

    def _after(self, written: Sequence[int], draft: Draft = tuple) -> Output:
        checkpoint()
        prompt_tokens, picture, cache = self._begun
        tokens = [*prompt_tokens, *written]
        if not cache.has_scored(tokens, picture):
            self.passes += 1
            cache.run(tokens, draft(), picture)
        return cache.output(tokens)
