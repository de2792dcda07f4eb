"""How llama.cpp and vLLM are asked for the scores of chosen tokens."""

import logging
import math
from collections.abc import Callable
from typing import Any, Protocol
from urllib.parse import urlencode

from clamp_core.errors import SetupError
from clamp_core.models.endpoint import Endpoint, RejectedError
from clamp_planner.models.protocol import Prompt

log = logging.getLogger(__name__)

Scorer = Callable[[list[int], list[int]], dict[int, float]]
"""From the answer so far and the candidates to their log-probabilities, up to a constant.

With no candidates, it gives the likeliest token's true log-probability; or nothing, if the constant is zero.
"""

_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}}
_OVERWHELMING_BIAS = 100
_VLLM_MAX_IDS = 128
_VLLM_LEAST_VERSION = "0.26.0"
"""The first whose HTTP API has `logprob_token_ids`. Earlier ones ignore the field."""


class Server(Protocol):
    def tokenize(self, text: str) -> list[int]: ...

    def detokenize(self, tokens: list[int]) -> str: ...

    def end_token(self) -> int: ...

    def scorer(self, prompt: Prompt, png: str) -> Scorer:
        """`png` is the prompt's image in base64, or empty."""


class LlamaCpp:
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint = endpoint
        self._model_field = {"model": name}
        # Unless a model is named, a router describes only itself.
        path = f"/props?{urlencode(self._model_field)}"
        self._end_text, self._image_marker = endpoint.ask(path, None, _end_text_and_image_marker)

    def tokenize(self, text: str, **options: bool) -> list[int]:
        return self._endpoint.ask("/tokenize", {**self._model_field, "content": text, **options}, _tokens)

    def detokenize(self, tokens: list[int]) -> str:
        return self._endpoint.ask(
            "/detokenize", {**self._model_field, "tokens": tokens}, lambda r: str(r["content"])
        )

    def end_token(self) -> int:
        return self.tokenize(self._end_text)[-1]

    def scorer(self, prompt: Prompt, png: str) -> Scorer:
        marker = self._image_marker if png else ""
        body = {**self._model_field, "messages": _messages(prompt, prompt.lead + marker + prompt.request)}
        text = self._endpoint.ask("/apply-template", body | _NO_THINKING, lambda reply: str(reply["prompt"]))
        if not marker:
            tokens = self.tokenize(text, add_special=True)
            return lambda written, candidates: self._scores(tokens + written, candidates)

        def with_image(written: list[int], candidates: list[int]) -> dict[int, float]:
            begun = self.detokenize(written)
            return self._scores({"prompt_string": text + begun, "multimodal_data": [png]}, candidates)

        return with_image

    def _scores(self, prompt: object, candidates: list[int]) -> dict[int, float]:
        """Only the likeliest tokens are reported, so one bias lifts all the candidates to the top."""
        if not candidates:
            return self._likeliest(prompt)
        body = {
            **self._model_field,
            "prompt": prompt,
            "n_predict": 1,
            "n_probs": len(candidates),
            "post_sampling_probs": True,
            "samplers": [],
            "logit_bias": [[token, _OVERWHELMING_BIAS] for token in candidates],
            "response_fields": ["completion_probabilities"],
        }

        def read(reply: Any) -> dict[int, float]:
            entries = reply["completion_probabilities"][0]["top_probs"]
            return {entry["id"]: math.log(entry["prob"]) for entry in entries if entry["prob"]}

        return self._endpoint.ask("/completion", body, read)

    def _likeliest(self, prompt: object) -> dict[int, float]:
        options = {
            "n_predict": 1,
            "n_probs": 1,
            "temperature": 0,
            "response_fields": ["completion_probabilities"],
        }

        def read(reply: Any) -> dict[int, float]:
            entry = reply["completion_probabilities"][0]["top_logprobs"][0]
            return {int(entry["id"]): float(entry["logprob"])}

        return self._endpoint.ask("/completion", {**self._model_field, "prompt": prompt, **options}, read)


class Vllm:
    def __init__(self, endpoint: Endpoint, name: str) -> None:
        self._endpoint = endpoint
        self._model_field = {"model": name}
        self._takes_images = True

    def tokenize(self, text: str) -> list[int]:
        return self._tokenized(prompt=text, add_special_tokens=False)

    def detokenize(self, tokens: list[int]) -> str:
        return self._endpoint.ask(
            "/detokenize", {**self._model_field, "tokens": tokens}, lambda r: str(r["prompt"])
        )

    def end_token(self) -> int:
        """It is what the chat template puts after an answer."""
        chat = [{"role": "user", "content": "?"}, {"role": "assistant", "content": "yes"}]
        unfinished = self._tokenized(messages=chat, add_generation_prompt=False, continue_final_message=True)
        finished = self._tokenized(messages=chat, add_generation_prompt=False, continue_final_message=False)
        ending = finished[len(unfinished) :] or self.tokenize("\n")
        return ending[0]

    def scorer(self, prompt: Prompt, png: str) -> Scorer:
        tokens = self._tokenized(messages=_messages(prompt, prompt.lead + prompt.request), **_NO_THINKING)

        def score(written: list[int], candidates: list[int]) -> dict[int, float]:
            if png and self._takes_images:
                try:
                    return self._with_image(prompt, png, written, candidates)
                except RejectedError as error:
                    # vLLM does not say whether its model takes images until it is sent one.
                    log.warning("Planning without the image. %s", error)
                    self._takes_images = False
            body = {"prompt": tokens + written, "logprobs": 1}
            return self._scores("/v1/completions", body, candidates, lambda found: found["top_logprobs"][0])

        return score

    def _with_image(
        self, prompt: Prompt, png: str, written: list[int], candidates: list[int]
    ) -> dict[int, float]:
        content = [
            {"type": "text", "text": prompt.lead},
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}},
            {"type": "text", "text": prompt.request},
        ]
        body: dict[str, Any] = {"messages": _messages(prompt, content), "logprobs": True}
        if written:
            begun = self.detokenize(written)
            body["messages"].append({"role": "assistant", "content": begun})
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        return self._scores(
            "/v1/chat/completions",
            body | _NO_THINKING,
            candidates,
            lambda found: {entry["token"]: entry["logprob"] for entry in found["content"][0]["top_logprobs"]},
        )

    def _scores(
        self,
        path: str,
        body: dict[str, Any],
        candidates: list[int],
        by_name: Callable[[Any], dict[str, float]],
    ) -> dict[int, float]:
        scores: dict[int, float] = {}
        for start in range(0, len(candidates), _VLLM_MAX_IDS):
            asked = candidates[start : start + _VLLM_MAX_IDS]

            def read(reply: Any, asked: list[int] = asked) -> dict[int, float]:
                found = by_name(reply["choices"][0]["logprobs"])
                if any(f"token_id:{token}" not in found for token in asked):
                    raise SetupError(
                        f"The server at {self._endpoint.url} did not score the tokens that were asked for. "
                        f"Use vLLM {_VLLM_LEAST_VERSION} or later."
                    )
                return {token: float(found[f"token_id:{token}"]) for token in asked}

            options = {"max_tokens": 1, "logprob_token_ids": asked, "return_tokens_as_token_ids": True}
            scores |= self._endpoint.ask(path, self._model_field | body | options, read)
        return scores

    def _tokenized(self, **request: object) -> list[int]:
        return self._endpoint.ask("/tokenize", self._model_field | request, _tokens)


def _messages(prompt: Prompt, request: object) -> list[dict[str, object]]:
    turns = [*prompt.earlier_turns, ("user", request)]
    return [{"role": role, "content": content} for role, content in turns]


def _end_text_and_image_marker(props: Any) -> tuple[str, str]:
    """The marker is empty for a model that takes no images."""
    marker = props["media_marker"] if props["modalities"]["vision"] else ""
    return props["eos_token"], marker


def _tokens(reply: Any) -> list[int]:
    return [int(token) for token in reply["tokens"]]
