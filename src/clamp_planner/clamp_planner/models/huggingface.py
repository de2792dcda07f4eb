"""A local transformers model: any causal text model, or SmolVLM, Qwen3-VL or InternVL with the image."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from PIL import Image

from clamp_core.arrays import Floats, Pixels
from clamp_core.errors import InputError
from clamp_core.interrupt import checkpoint
from clamp_core.model_cache import load_model, load_pretrained, load_processor, single_tile
from clamp_planner.models.protocol import Prompt

# Larger images cost prefill time, and the plan needs only the scene's gist.
_IMAGE_SIDE = 768
_PLAIN_TEMPLATE = "{% for message in messages %}{{ message['content'] }}\n\n{% endfor %}"
_CACHED_PREAMBLES = 4


class HuggingFaceModel:
    """Nothing is loaded until it is needed; the weights only at the first score."""

    def __init__(self, name: str, device: str = "auto") -> None:
        self._name = name
        self._device = device
        self._pass_after = lru_cache(_CACHED_PREAMBLES)(lambda _preamble: _IncrementalPass(self._weights))

    @property
    def end_token(self) -> int:
        return int(self._tokenizer.eos_token_id)

    def load(self) -> None:
        """Loads everything now and not at the first score."""
        self.answer(Prompt("?")).score([], [self.end_token])

    def encode(self, text: str) -> list[int]:
        spaced = self._answer_lead + text if text else ""
        return list(self._tokenizer.encode(spaced, add_special_tokens=False, split_special_tokens=True))

    def answer(self, prompt: Prompt) -> _Answer:
        return _Answer(self, prompt)

    def begin(self, prompt: Prompt) -> tuple[list[int], _IncrementalPass]:
        """The prompt's tokens, and a pass that already holds as much of them as is cached."""
        if prompt.image is None or not self._sees:
            tokens = self._chat(prompt, tokenize=True, return_dict=False)
            return list(tokens[0] if self._sees else tokens), self._pass_after(
                (prompt.system, prompt.examples)
            )
        inputs = self._chat(
            prompt,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs=single_tile(self._name),
        )
        return inputs["input_ids"][0].tolist(), _IncrementalPass(self._weights, inputs)

    def _chat(self, prompt: Prompt, **options: Any) -> Any:
        turns = [("system", prompt.system)] if prompt.system else []
        for request, answer in prompt.examples:
            turns += [("user", request), ("assistant", answer)]
        turns.append(("user", prompt.request))
        # A space after its first character turns a control token into plain text.
        turns = [
            (role, self._control_tokens.sub(lambda m: f"{m[0][0]} {m[0][1:]}", text)) for role, text in turns
        ]
        if not self._sees:
            return self._tokenizer.apply_chat_template(
                [{"role": role, "content": text} for role, text in turns],
                chat_template=self._tokenizer.chat_template or _PLAIN_TEMPLATE,
                add_generation_prompt=True,
                enable_thinking=False,
                **options,
            )
        messages: list[Any] = [
            {"role": role, "content": [{"type": "text", "text": text}]} for role, text in turns
        ]
        if prompt.image is not None:
            messages[-1]["content"].insert(0, {"type": "image", "image": _shrunk(prompt.image)})
        return load_processor(self._name).apply_chat_template(messages, add_generation_prompt=True, **options)

    @cached_property
    def _config(self) -> Any:
        return load_pretrained("AutoConfig", self._name)

    @cached_property
    def _sees(self) -> bool:
        return hasattr(self._config, "vision_config")

    @cached_property
    def _tokenizer(self) -> Any:
        return (
            load_processor(self._name).tokenizer
            if self._sees
            else load_pretrained("AutoTokenizer", self._name)
        )

    @cached_property
    def _control_tokens(self) -> re.Pattern[str]:
        added = [token for token in self._tokenizer.get_added_vocab() if len(token.strip()) > 1]
        return re.compile("|".join(map(re.escape, added)) or r"(?!)")

    @cached_property
    def _answer_lead(self) -> str:
        """A template that ends in `Assistant:` leaves the space to the answer's first token."""
        return " " if self._chat(Prompt("?"), tokenize=False).endswith(":") else ""

    @property
    def _weights(self) -> Any:
        loader = "AutoModelForImageTextToText" if self._sees else "AutoModelForCausalLM"
        return load_model(loader, self._name, self._device)


class _Answer:
    def __init__(self, model: HuggingFaceModel, prompt: Prompt) -> None:
        self._model = model
        self._prompt = prompt

    @cached_property
    def _begun(self) -> tuple[list[int], _IncrementalPass]:
        return self._model.begin(self._prompt)

    def score(self, written: Sequence[int], candidates: Sequence[int]) -> Floats:
        checkpoint()
        prompt_tokens, forward = self._begun
        scores: Floats = forward.log_probabilities([*prompt_tokens, *written])[list(candidates)].cpu().numpy()
        return scores


class _IncrementalPass:
    """A key-value cache that keeps whatever prefix the next sequence shares with the last."""

    def __init__(self, weights: Any, image_inputs: Any = None) -> None:
        from transformers import DynamicCache

        self._weights = weights
        self._image_inputs = image_inputs
        self._cache = DynamicCache()
        self._tokens: list[int] = []
        self._latest: Any = None
        # Qwen3-VL keeps this offset on the model, where any other prompt would overwrite it.
        self._rope_offset = 0

    def log_probabilities(self, tokens: list[int]) -> Any:
        """Over the token that follows."""
        import torch

        if tokens == self._tokens:
            return self._latest
        self._check_length(len(tokens))
        pairs = zip(tokens[:-1], self._tokens, strict=False)
        shared = next(
            (i for i, (a, b) in enumerate(pairs) if a != b), min(len(tokens) - 1, len(self._tokens))
        )
        self._cache.crop(shared - self._cache.get_seq_length())
        # If the pass is interrupted, the next call must not trust more than the shared prefix.
        self._tokens = tokens[:shared]
        with torch.inference_mode():
            inputs = self._inputs(tokens, shared)
            logits = self._weights(**inputs, cache=self._cache, use_cache=True, logits_to_keep=1).logits
            if "image_grid_thw" in inputs:
                self._rope_offset = int(self._weights.model.rope_deltas)
            self._tokens, self._latest = tokens, logits[0, -1].float().log_softmax(-1)
        return self._latest

    def _inputs(self, tokens: list[int], start: int) -> dict[str, Any]:
        import torch

        device = self._weights.device
        inputs = {"input_ids": torch.tensor([tokens[start:]], device=device)}
        if start == 0 and self._image_inputs is not None:
            pixels = self._image_inputs.to(device=device, dtype=self._weights.dtype)
            inputs |= {key: value for key, value in pixels.items() if key.startswith(("pixel_", "image_"))}
            if "image_grid_thw" in inputs:
                kinds = pixels["mm_token_type_ids"]
                inputs["mm_token_type_ids"] = torch.nn.functional.pad(
                    kinds, (0, len(tokens) - kinds.shape[1])
                )
        elif hasattr(self._weights.base_model, "rope_deltas"):
            positions = torch.arange(start, len(tokens), device=device) + self._rope_offset
            inputs["position_ids"] = positions.expand(3, 1, -1)
        return inputs

    def _check_length(self, length: int) -> None:
        limit = getattr(self._weights.config.get_text_config(), "max_position_embeddings", length)
        if length > limit:
            raise InputError(
                f"The prompt needs {length} tokens, but {self._weights.name_or_path} takes {limit}. "
                "Use a model with a longer context, or none."
            )


def _shrunk(pixels: Pixels) -> Image.Image:
    image = Image.fromarray(pixels)
    image.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE))
    return image
