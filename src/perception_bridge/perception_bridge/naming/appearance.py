"""What a thing looks like: its name, its colour, and the evidence that a phrase means it."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from clamp_core.arrays import Floats
from clamp_core.protocols import Description
from clamp_core.scene import Kind
from perception_bridge.colors import COLORS
from perception_bridge.naming.matcher import PhraseMatcher
from perception_bridge.naming.vocabulary import Noun, Vocabulary

UNNAMED = "object"
LEAST_MATCH = -0.5
"""The log-odds from which a phrase matches."""

# Log-odds, before the picture is seen.
_COMMON = 1.5
_ASKED_FOR = 0.75
_SOLID_YET_HOLLOW = -2.0
_DEEP_YET_FLAT = -5.0
# A logistic regression gave these weights. docs/results/language-and-perception.md says on which frames.
_BASE = 1.0
_PER_SUPPORT = 0.72
_SUPPORT_RANGE = (-8, 2)
_IF_UNLISTED = 2.0
_PER_COLOR_GAIN = 0.65
_COLOR_GAIN_RANGE = (-3, 2)
_PER_LOG_COLOR = 0.85
_FAIR_COLOR = 0.45
_OTHER_KIND = -2.0
"""The support below which a phrase's noun is probably not for this thing."""
_SURE_NAME = 0.6
"""The probability from which a label is "soup can" and not just "can"."""
# The cosine of two pictures' embeddings. That of an orange and an orange ball can reach 0.95.
_ALIKE = 0.96
_LIDLESS = frozenset(["cup", "mug", "bowl", "glass", "teacup", "tumbler", "beaker", "ramekin"])


class Evidence(NamedTuple):
    """For one thing and one phrase."""

    log_odds: float
    """That the phrase means this thing, if no other fits it better."""
    fit: float
    """The matcher's log-odds for the phrase as a caption, by which things are compared."""
    support: float
    """The log-odds of the phrase's noun against all other names."""
    color: float
    """The probability of the phrase's colour, or 1 if it has none."""


def name_fits(matcher: PhraseMatcher, vocabulary: Vocabulary, picture: Floats) -> Floats:
    """Returns the log-odds of each of the vocabulary's names."""
    priors = _COMMON * np.array([noun.is_common for noun in vocabulary.nouns])
    return np.asarray(matcher.fit(picture, vocabulary.embeddings) + priors)


def _odds_by_shape(noun: Noun, kind: Kind) -> float:
    if kind == "container" and not noun.is_vessel:
        return _SOLID_YET_HOLLOW
    return _DEEP_YET_FLAT if kind == "surface" and noun.head in _LIDLESS else 0.0


class Appearance:
    """A phrase is weighed against every other name that the thing might have. That gives "none of these"."""

    def __init__(
        self,
        matcher: PhraseMatcher,
        vocabulary: Vocabulary,
        picture: Floats,
        color_shares: Floats,
        kind: Kind,
        guess: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        """`color_shares` are those of its pixels, for each of `COLORS`. `guess` offers further names."""
        self.picture = picture
        self._matcher = matcher
        self._nouns = vocabulary.nouns
        self._known_phrases = vocabulary.by_phrase
        self._guess = guess
        self._by_shape = np.array([_odds_by_shape(noun, kind) for noun in self._nouns])
        self._fits = name_fits(matcher, vocabulary, picture) + self._by_shape
        # Pixels are fooled by the light, and the matcher by what such things usually look like.
        self._colors = (color_shares + softmax(matcher.fit(picture, vocabulary.colors))) / 2

    @cached_property
    def label(self) -> str:
        guesses = {noun: self._fit(noun) + _ASKED_FOR for noun in self._guess()}
        if max(guesses.values(), default=-np.inf) > self._fits.max():
            return max(guesses, key=guesses.__getitem__)
        chances = softmax(self._fits)
        heads = np.array([noun.head for noun in self._nouns])
        best = int(chances.argmax())
        if chances[best] > _SURE_NAME and not self._nouns[best].is_common:
            return self._nouns[best].name
        likely = dict.fromkeys(heads[np.argsort(-chances)[:10]].tolist())
        return str(max(likely, key=lambda head: chances[heads == head].sum()))

    @property
    def color(self) -> str:
        return COLORS[int(self._colors.argmax())]

    @property
    def is_open_vessel(self) -> bool:
        """Whether it looks like a cup or a bowl. A tub or a pot may have its lid on."""
        is_open = [noun.is_vessel and noun.head in _LIDLESS for noun in self._nouns]
        return bool(softmax(self._fits)[is_open].sum() > 0.5)

    def resembles(self, other: Description) -> bool:
        return isinstance(other, Appearance) and bool(self.picture @ other.picture > _ALIKE)

    def matches(self, phrase: str) -> bool:
        return self.evidence_for(phrase).log_odds > LEAST_MATCH

    def evidence_for(self, phrase: str) -> Evidence:
        *adjectives, noun = phrase.replace("grey", "gray").split()
        colors = [COLORS.index(word) for word in adjectives if word in COLORS]
        words = [*(word for word in adjectives if word not in COLORS), noun]
        plain_fit = self._fit(" ".join(words))
        support, is_listed = self._support(words, plain_fit)
        log_odds = _BASE + _PER_SUPPORT * np.clip(support, *_SUPPORT_RANGE)
        # A brand, or what is in a packet, has no listed name to speak for it.
        if not is_listed and self._nouns[int(self._fits.argmax())].is_package:
            log_odds += _IF_UNLISTED
        if not colors:
            return Evidence(float(log_odds), plain_fit, support, 1.0)
        fit = self._fit(phrase)
        color = float(self._colors[colors].mean())
        by_color = _PER_COLOR_GAIN * np.clip(fit - plain_fit, *_COLOR_GAIN_RANGE)
        by_color += _PER_LOG_COLOR * np.log((color + 0.01) / _FAIR_COLOR)
        # The right colour does not make a bowl an apple.
        if support < _OTHER_KIND:
            by_color = min(by_color, 0)
        return Evidence(float(log_odds + by_color), fit, support, color)

    def _support(self, words: list[str], fit: float) -> tuple[float, bool]:
        """Returns the log-odds of the words against other names, and whether a listed name means them."""
        agrees = np.array([noun.is_a(words) for noun in self._nouns])
        # That it is a can says nothing against "soup can".
        is_broader = np.array([set(noun.name.split()) < set(words) for noun in self._nouns])
        own = fit + _ASKED_FOR + (self._by_shape[agrees].max() if agrees.any() else 0)
        in_favor = logsumexp([own, *self._fits[agrees]])
        return float(in_favor - logsumexp(self._fits[~agrees & ~is_broader])), bool(agrees.any())

    def _fit(self, phrase: str) -> float:
        embedding = self._known_phrases.get(phrase)
        if embedding is None:
            embedding = self._matcher.embed_phrase(phrase)
        return float(self._matcher.fit(self.picture, embedding))
