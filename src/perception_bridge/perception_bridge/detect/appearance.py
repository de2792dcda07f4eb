"""An object's name, and the phrases that it matches, as two models agree on them."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from clamp_core.arrays import Floats
from clamp_core.protocols import Description
from perception_bridge.colors import could_be
from perception_bridge.detect.matcher import PhraseMatcher

UNNAMED = "object"

# In the matcher's log-odds.
_CONVINCING = -3.5
_CONVINCING_WITH_ADJECTIVES = -1.0
_NEARLY_AS_GOOD = 2.2
_HARMLESS_ADJECTIVE = 0.3
_WEIGHT_OF_GUESS = 0.4
# In the namer's probabilities.
_SERIOUS_GUESS = 0.25
_FAIR_GUESS = 0.05
# The cosine of two pictures' embeddings. That of an orange and an orange ball can reach 0.95.
_ALIKE = 0.96


class Appearance:
    """The vision-language model offers nouns, so there is no fixed list; the matcher picks among them."""

    def __init__(
        self, matcher: PhraseMatcher, picture: Floats, guess: Callable[[], Mapping[str, float]], color: Floats
    ) -> None:
        self._matcher = matcher
        self._picture = picture
        self._guess = guess
        self._color = color

    @cached_property
    def _guesses(self) -> Mapping[str, float]:
        return self._guess()

    @cached_property
    def label(self) -> str:
        def score(noun: str) -> float:
            return self._fit(noun) + _WEIGHT_OF_GUESS * math.log(self._guesses[noun] + 1e-9)

        return max(self._guesses, key=score, default=UNNAMED)

    def resembles(self, other: Description) -> bool:
        if not isinstance(other, Appearance):
            return False
        first, second = self._picture, other._picture
        return bool(first @ second > _ALIKE * np.linalg.norm(first) * np.linalg.norm(second))

    def matches(self, phrase: str) -> bool:
        """Something is always the closest to a phrase, so it has to fit about as well as the best name."""
        *adjectives, noun = phrase.split()
        if not all(could_be(adjective, self._color) for adjective in adjectives):
            return False
        if adjectives and self._fit(phrase) < self._fit(noun) - _HARMLESS_ADJECTIVE:
            return False
        if noun == self.label:
            return True
        best_fit = max(map(self._fit, [self.label, *self._guesses]))
        if self._fit(noun) <= best_fit - _NEARLY_AS_GOOD:
            return False
        return self._is_supported(noun, best_fit) or self._is_best_caption(adjectives, noun)

    def _is_supported(self, noun: str, best_fit: float) -> bool:
        fit = self._fit(noun)
        probability = self._guesses.get(noun, 0)
        if fit > _CONVINCING or probability > _SERIOUS_GUESS:
            return True
        # With no convincing name, one that both models rate about as well is as good as the label.
        none_convinces = best_fit <= _CONVINCING + _NEARLY_AS_GOOD / 4
        is_tied = probability > _FAIR_GUESS and fit > best_fit - _NEARLY_AS_GOOD / 2
        return none_convinces and is_tied

    def _is_best_caption(self, adjectives: Sequence[str], noun: str) -> bool:
        """A bare noun suggests its usual colour, so a thing of another one is judged with its adjectives."""
        if not adjectives:
            return False
        fit = self._fit(" ".join([*adjectives, noun]))
        if fit < _CONVINCING_WITH_ADJECTIVES:
            return False
        rivals = (" ".join([*adjectives, guess]) for guess in self._guesses)
        return all(fit > self._fit(rival) - _NEARLY_AS_GOOD / 4 for rival in rivals)

    def _fit(self, phrase: str) -> float:
        return self._matcher.fit(self._picture, phrase)
