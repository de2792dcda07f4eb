"""What the decoder and the goal reader need from a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from clamp_core.arrays import Floats, Pixels


@dataclass(frozen=True, eq=False)
class Prompt:
    """A chat whose last answer the model is to write. All of its text stays text, never control tokens."""

    request: str
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    """Earlier requests, each with its answer."""
    image: Pixels | None = None
    """Shown with the request; a text model ignores it."""


class Answer(Protocol):
    """The model's answer to one prompt."""

    def score(self, written: Sequence[int], candidates: Sequence[int]) -> Floats:
        """Log-probability of each candidate as the token after `written`, the answer so far.

        Costs one pass over the tokens that the previous call did not share.
        """


class LanguageModel(Protocol):
    @property
    def end_token(self) -> int:
        """The token that ends an answer."""

    def encode(self, text: str) -> list[int]:
        """The canonical tokens of an answer that starts with `text`."""

    def answer(self, prompt: Prompt) -> Answer: ...
