"""A reader model behind any server with OpenAI's chat API, such as Ollama, llama.cpp or vLLM."""

import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urldefrag

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.models.endpoint import Endpoint, RejectedError
from clamp_planner.models.served import as_text, chosen_model
from clamp_planner.models.word_mask import words_of

_ASK = "Finish the last line as in the examples. Reply with only the words that end it."
_OPTION_TOKENS = 12
_LEAST_LINE_TOKENS = 60
_TOP_TOKENS = 10
# Stands for an answer that is too unlikely to be reported.
_UNLIKELY = 1e-4
_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)
# Each server has its own way to keep a model from thinking aloud, and only some report probabilities.
_EXTRAS = {
    "chat_template_kwargs": {"enable_thinking": False},
    "reasoning_effort": "none",
    "logprobs": True,
    "top_logprobs": _TOP_TOKENS,
}


class ChatReader:
    """A `ReadingModel` at a server's address, which may end in `#NAME` to pick one of several models.

    That API has no masks, so an answer that a mask would not have allowed counts as none.
    """

    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint(url)
        self._choice = urldefrag(url).fragment
        self._extras: dict[str, Any] = _EXTRAS

    def load(self) -> None:
        self.shares("Yes or no?\n", ["Answer:"], ["yes", "no"])

    def shares(self, lead: str, lines: Sequence[str], options: Sequence[str]) -> Floats:
        rows = [_shares_in(*self._reply(lead, line, _OPTION_TOKENS), options) for line in lines]
        return np.array(rows).reshape(len(lines), len(options))

    def finish_line(self, lead: str, line: str, words: Collection[str], source: str) -> str:
        text, _ = self._reply(lead, line, _LEAST_LINE_TOKENS + len(source))
        return text if set(words_of(text)) <= set(words) else ""

    @cached_property
    def _name(self) -> str:
        return chosen_model(self._endpoint, self._choice).name

    def _reply(self, lead: str, line: str, most_tokens: int) -> tuple[str, dict[str, float]]:
        messages = [{"role": "system", "content": _ASK}, {"role": "user", "content": lead + as_text(line)}]
        body = {"model": self._name, "messages": messages, "temperature": 0, "max_tokens": most_tokens}
        try:
            return self._endpoint.ask("/v1/chat/completions", body | self._extras, _read_reply)
        except RejectedError:
            if not self._extras:
                raise
        self._extras = {}
        return self._reply(lead, line, most_tokens)


def _read_reply(reply: Any) -> tuple[str, dict[str, float]]:
    """Its first line, unless that was cut short, and the probabilities of its first token, if given."""
    choice = reply["choices"][0]
    text, *more = _THOUGHTS.sub("", choice["message"]["content"] or "").strip().lower().split("\n")
    tokens = (choice.get("logprobs") or {}).get("content") or [{"top_logprobs": []}]
    firsts: dict[str, float] = {}
    for entry in tokens[0]["top_logprobs"]:
        token = entry["token"].strip().lower()
        firsts[token] = firsts.get(token, 0) + math.exp(entry["logprob"])
    return "" if choice.get("finish_reason") == "length" and not more else text, firsts


def _shares_in(text: str, firsts: dict[str, float], options: Sequence[str]) -> Floats:
    """An answer that is none of the options counts for the last, which is always the cautious one."""
    weights = np.array(
        [sum(p for token, p in firsts.items() if token and o.startswith(token)) for o in options]
    )
    if weights.sum() < 0.5:
        said = text.strip(" .")
        weights = np.eye(len(options))[options.index(said) if said in options else -1]
    return np.asarray((weights + _UNLIKELY) / (weights + _UNLIKELY).sum())
