"""A model behind a llama.cpp or vLLM server. It only scores tokens: the masks stay on this side."""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from urllib.parse import urldefrag

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.errors import SetupError, suggest
from clamp_core.models.endpoint import Endpoint
from clamp_planner.models.passages import likelihoods_by_token
from clamp_planner.models.protocol import CACHED_SPELLINGS, Draft, Passage, Prompt, shrunk
from clamp_planner.models.servers import LlamaCpp, Scorer, Server, Vllm

_SERVERS: dict[str, type[LlamaCpp | Vllm]] = {"llamacpp": LlamaCpp, "vllm": Vllm}
# A server does not list its control tokens, but they all open with one of these.
_CONTROL_START = re.compile(r"[<\[](?=\S)")


class _Listing(NamedTuple):
    """One of the models that a server offers."""

    name: str
    owner: str
    aliases: tuple[str, ...]
    router_status: str
    """Such as `loaded` or `unloaded`. Empty unless the server is llama.cpp's router."""


def _read_listing(entry: Any) -> _Listing:
    status = entry.get("status", {}).get("value", "")
    return _Listing(entry["id"], entry.get("owned_by", ""), tuple(entry.get("aliases", ())), status)


class ServedModel:
    """A `LanguageModel` at a server's address, which may end in `#NAME` to pick one of several models.

    Nothing is sent until a model is needed. A server that cannot score tokens then raises `SetupError`.
    """

    reveals_image_state = False

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self.name = url
        self._choice = urldefrag(url).fragment
        self._spelling = lru_cache(CACHED_SPELLINGS)(lambda text: self._server.tokenize(as_text(text)))

    @cached_property
    def end_token(self) -> int:
        return self._server.end_token()

    def load(self) -> None:
        self.answer(Prompt("?")).score([], [self.end_token])

    def encode(self, text: str) -> list[int]:
        return list(self._spelling(text)) if text else []

    def decode(self, tokens: Sequence[int]) -> str:
        # Alone, a token would lose its leading space with some tokenizers.
        lead = self.encode("(")
        return self._server.detokenize([*lead, *tokens]).partition("(")[2]

    def answer(self, prompt: Prompt) -> _ServedAnswer:
        return _ServedAnswer(self, prompt)

    def scorer(self, prompt: Prompt) -> Scorer:
        plain = replace(
            prompt,
            request=as_text(prompt.request),
            system=as_text(prompt.system),
            lead=as_text(prompt.lead),
            examples=tuple((as_text(request), as_text(answer)) for request, answer in prompt.examples),
        )
        png = io.BytesIO()
        if prompt.image is not None:
            shrunk(prompt.image).save(png, "PNG")
        return self._server.scorer(plain, base64.b64encode(png.getvalue()).decode())

    @cached_property
    def _server(self) -> Server:
        model = chosen_model(self._endpoint, self._choice)
        if model.owner not in _SERVERS:
            raise SetupError(
                f"The server at {self._endpoint.url} is neither llama.cpp nor vLLM, "
                "so it cannot score tokens."
            )
        return _SERVERS[model.owner](self._endpoint, model.name)


def chosen_model(endpoint: Endpoint, choice: str) -> _Listing:
    """The server's model of that name, or with no name its only one."""
    listed = endpoint.ask("/v1/models", None, lambda reply: list(map(_read_listing, reply["data"] or [])))
    return _named_model(endpoint, listed, choice) if choice else _default_model(endpoint, listed)


def _named_model(endpoint: Endpoint, listed: list[_Listing], choice: str) -> _Listing:
    for model in listed:
        if choice in (model.name, *model.aliases):
            return model
    hint = suggest(choice, (model.name for model in listed))
    raise SetupError(f"The server at {endpoint.url} has no model '{choice}'. {hint}")


def _default_model(endpoint: Endpoint, listed: list[_Listing]) -> _Listing:
    """Ollama and llama.cpp's router list every model on disk, and would load whichever is asked for."""
    if not listed:
        raise SetupError(f"The server at {endpoint.url} has no models. Start it with one.")
    if len(listed) == 1 or (listed[0].owner in _SERVERS and not listed[0].router_status):
        return listed[0]
    running = [model for model in listed if model.router_status != "unloaded"]
    if len(running) == 1:
        return running[0]
    names = ", ".join(model.name for model in listed)
    raise SetupError(
        f"The server at {endpoint.url} has several models: {names}. End the address with #NAME to pick one."
    )


class _ServedAnswer:
    def __init__(self, model: ServedModel, prompt: Prompt) -> None:
        self._model = model
        self._prompt = prompt
        self.passes = 0

    @cached_property
    def _scorer(self) -> Scorer:
        return self._model.scorer(self._prompt)

    def score(self, written: Sequence[int], candidates: Sequence[int], draft: Draft = tuple) -> Floats:
        """The draft goes unused: llama.cpp cannot score one, and vLLM would skip its prefix cache."""
        self.passes += 1
        scores = self._scorer(list(written), list(candidates))
        return np.array([scores.get(token, -np.inf) for token in candidates])

    def likelihoods(self, passages: Sequence[Passage]) -> Floats:
        return likelihoods_by_token(passages, self._true_scores)

    def _true_scores(self, written: Sequence[int], candidates: Sequence[int]) -> Floats:
        """Scores are known only up to a constant, which one token of known probability gives away."""
        anchor = self._scorer(list(written), [])
        asked = list(dict.fromkeys([*candidates, *anchor]))
        scores = self.score(written, asked)
        shift = sum(true - scores[asked.index(token)] for token, true in anchor.items())
        return np.asarray(scores[: len(candidates)] + shift)

    def favourites(self, written: Sequence[int], count: int) -> list[int]:
        return []

    def hidden_state(self) -> None:
        return None


def as_text(text: str) -> str:
    """In ASCII, because llama.cpp fails when the token that it samples is part of a character."""
    return _CONTROL_START.sub(r"\g<0> ", text).encode("ascii", "backslashreplace").decode()
