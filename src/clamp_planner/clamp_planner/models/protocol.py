"""What the decoder and the goal reader need from a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from clamp_core.arrays import Floats, Pixels

if TYPE_CHECKING:
    from PIL.Image import Image

# Larger images cost prefill time, and the plan needs only the scene's gist.
_IMAGE_SIDE = 768

CACHED_SPELLINGS = 20_000
"""A model remembers the tokens of this many texts, since replans spell the same lines again."""

Draft = Callable[[], Sequence[Sequence[int]]]
"""Ways in which an answer may go on, listed only if the model has to run. `tuple` lists none."""


@dataclass(frozen=True, eq=False)
class Prompt:
    """A chat whose last answer the model is to write. All of its text stays text, never control tokens."""

    request: str
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    """Earlier requests, each with its answer."""
    image: Pixels | None = None
    """Shown with the request; a text model ignores it."""
    lead: str = ""
    """The start of the request, before the image. What replans share goes here, so that it stays cached."""

    @property
    def earlier_turns(self) -> list[tuple[str, str]]:
        """The role and text of each message before the request."""
        turns = [("system", self.system)] if self.system else []
        for request, answer in self.examples:
            turns += [("user", request), ("assistant", answer)]
        return turns


def shrunk(pixels: Pixels) -> "Image":
    """Returns an RGB array as the image that a model is shown, scaled down if it is large."""
    from PIL.Image import fromarray

    image = fromarray(pixels)
    image.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE))
    return image


class Passage(NamedTuple):
    """The start of an answer, of which the tokens from `start` on are to be scored."""

    tokens: Sequence[int]
    start: int


class Answer(Protocol):
    """The model's answer to one prompt."""

    @property
    def passes(self) -> int:
        """How often the model has been run for this answer."""

    def score(self, written: Sequence[int], candidates: Sequence[int], draft: Draft = tuple) -> Floats:
        """Log-probability, up to a constant, of each candidate as the token after the answer so far.

        `draft` lists ways in which the answer may go on. A model may pass over them too, and so need no
        pass for the later calls that follow one of them.
        """

    def likelihoods(self, passages: Sequence[Passage]) -> Floats:
        """The true log-probability of each passage's scored tokens, so that passages can be compared."""

    def favourites(self, written: Sequence[int], count: int) -> list[int]:
        """The likeliest next tokens of the whole vocabulary; none if the model cannot say."""

    def hidden_state(self) -> Floats | None:
        """The last layer's, at the end of the prompt; None if the model cannot say."""


class LanguageModel(Protocol):
    """A frozen model that scores tokens. It never generates: the caller chooses each token."""

    @property
    def name(self) -> str: ...

    @property
    def reveals_image_state(self) -> bool:
        """Whether it takes images, and gives its hidden state."""

    @property
    def end_token(self) -> int:
        """The token that ends an answer."""

    def load(self) -> None:
        """Gets ready now and not at the first score."""

    def encode(self, text: str) -> list[int]:
        """The canonical tokens of an answer that starts with `text`."""

    def decode(self, tokens: Sequence[int]) -> str:
        """The text of tokens from within an answer, with any leading space."""

    def answer(self, prompt: Prompt) -> Answer:
        """Begins an answer. The model does not run until a score is asked for."""
