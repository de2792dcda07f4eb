"""What the goal reader needs from a language model, and the same from a local one."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Protocol

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.interrupt import checkpoint
from clamp_planner.models.huggingface import HuggingFaceModel
from clamp_planner.models.prefix_cache import PrefixCache
from clamp_planner.models.protocol import Passage
from clamp_planner.models.word_mask import WordMask

# The goal reader has about 24 leads, and the longest takes many seconds to read again.
_LEADS_KEPT = 26
_LINES_A_PASS = 24
# On a CPU, starting a pass costs about as much as 30 tokens in it, so a long guess is worth its risk.
_DRAFT_TOKENS = 14
_LONGEST_MATCH = 3


class ReadingModel(Protocol):
    """Goes on with a text. Its `lead` is an explanation with examples, and is the same from call to call."""

    def load(self) -> None:
        """Gets ready now and not at the first question."""

    def shares(self, lead: str, lines: Sequence[str], options: Sequence[str]) -> Floats:
        """For each line after the lead, the probability of each option as its ending: lines x options."""

    def finish_line(self, lead: str, line: str, words: Collection[str], source: str) -> str:
        """The likeliest rest of the line that has only those words. `source` is a guess at it, to copy from.

        Empty if there is none of about that length.
        """


class LocalReader:
    """A `ReadingModel` that runs here. It has no chat template, so that a question costs only its words."""

    def __init__(self, model: HuggingFaceModel) -> None:
        self._model = model
        self._cache_for = lru_cache(_LEADS_KEPT)(lambda _lead: PrefixCache(model.weights))
        self._tokens_of_lead = lru_cache(_LEADS_KEPT)(self._opening)

    def load(self) -> None:
        self.shares("Yes or no?\n", ["Answer:"], ["yes", "no"])

    def shares(self, lead: str, lines: Sequence[str], options: Sequence[str]) -> Floats:
        firsts = [self._tokens(f" {option}")[0] for option in options]
        rows = []
        for start in range(0, len(lines), _LINES_A_PASS):
            checkpoint()
            begun = [tuple(self._tokens(line)) for line in lines[start : start + _LINES_A_PASS]]
            passages = [Passage((*tokens, firsts[0]), len(tokens)) for tokens in begun]
            logits = self._cache_for(lead).logits_within(self._tokens_of_lead(lead), passages)
            rows += [logits[tokens][firsts].float().softmax(-1).cpu().numpy() for tokens in begun]
        return np.array(rows).reshape(len(lines), len(options))

    def finish_line(self, lead: str, line: str, words: Collection[str], source: str) -> str:
        cache = self._cache_for(lead)
        prompt = [*self._tokens_of_lead(lead), *self._tokens(line)]
        copied = self._tokens(f" {source}")
        mask = WordMask(self._tokens, words)
        written: list[int] = []
        while len(written) < 2 * len(copied) + _DRAFT_TOKENS:
            checkpoint()
            tokens = [*prompt, *written]
            if not cache.has_scored(tokens, None):
                cache.run(tokens, [_sequel_in(copied, written)], None)
            allowed = mask.allowed()
            token = allowed[int(cache.output(tokens).log_probabilities[allowed].argmax())]
            written.append(token)
            if mask.take(token):
                return str(self._model.tokenizer.decode(written)).strip()
        return ""

    def _tokens(self, text: str) -> list[int]:
        """Text that looks like a control token stays text."""
        return list(self._model.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def _opening(self, lead: str) -> list[int]:
        return list(self._model.tokenizer.encode(lead))


def _sequel_in(source: Sequence[int], written: Sequence[int]) -> Sequence[int]:
    """A guess at the next tokens: those that follow the last few written, where the source has them."""
    if not written:
        return source[:_DRAFT_TOKENS]
    for length in range(min(_LONGEST_MATCH, len(written)), 0, -1):
        for end in range(length, len(source)):
            if source[end - length : end] == written[-length:]:
                return source[end : end + _DRAFT_TOKENS]
    return ()
