"""How much sense a step makes, by the model.

The likelihood of "in the bin" after "I put the peel" is set against that after "I put the thing". Otherwise
the commonest word would win, whatever is put there. The model is asked apart from the plan's own prompt,
since a small one that has seen the objects listed mostly copies from the list.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from clamp_core.colors import COLOR_NAMES
from clamp_core.plan import Step
from clamp_planner.binding.wording import Template
from clamp_planner.decode.scores import finite
from clamp_planner.decode.sentences import Sentences
from clamp_planner.models.protocol import Answer, LanguageModel, Passage, Prompt
from clamp_planner.models.trie import shared_length

# Subtracting all of it favours rare names. This share did best on the tables of benchmarks/tidying.py.
_BASELINE_SHARE = 0.75
_ANYTHING = ("the thing", "the item", "it")
_ANY_REQUEST = "Do something sensible."
# About a hundred sentences with their baselines. More would make one pass take much memory.
_MOST_EXPECTED = 700
_EXAMPLES = (
    ("Put things where they belong.", "I put the pencil in the drawer.\nI put the hat on the hook."),
    ("Dry the towel.", "I put the towel on the radiator."),
)


class Gist(NamedTuple):
    """A step's sentence as it is judged. Steps with the same gist make equal sense."""

    template: Template
    phrases: tuple[str, ...]


class _Reading(NamedTuple):
    """Words that follow the start of a sentence, in answer to a request."""

    request: str
    begun: str
    words: str


class Sense:
    """Judges the steps of one problem. Nothing is scored twice."""

    def __init__(self, model: LanguageModel, sentences: Sentences, instruction: str) -> None:
        self._model = model
        self._sentences = sentences
        self._instruction = " ".join(instruction.split())
        self._answers: dict[str, Answer] = {}
        self._likelihoods: dict[_Reading, float] = {}
        self._expected: list[_Reading] = []

    @property
    def passes(self) -> int:
        return sum(answer.passes for answer in self._answers.values())

    def gist(self, step: Step) -> Gist:
        phrases = tuple(self._plain_phrases[name] for name in step.arguments)
        return Gist(self._sentences.templates[step.action], phrases)

    def can_judge(self, step: Step) -> bool:
        """Names such as `b` and `l1-0` say nothing."""
        return all(len(self._plain_phrases[name].removeprefix("the ")) > 1 for name in step.arguments)

    def expect(self, gists: Sequence[Gist]) -> None:
        """Notes a comparison that is likely to come, so that it can share the model's next pass."""
        if len(self._expected) < _MOST_EXPECTED:
            self._expected += [reading for own in self._terms(gists).values() for reading, _ in own]

    def compare(self, gists: Sequence[Gist]) -> dict[Gist, float]:
        """Scores steps against each other, in nats. The best gets zero."""
        if not gists:
            return {}
        terms = self._terms(gists)
        self._read([reading for own in terms.values() for reading, _ in own])
        scores = {
            gist: sum(weight * self._likelihoods[reading] for reading, weight in own)
            for gist, own in terms.items()
        }
        best = max(scores.values())
        return {gist: score - best for gist, score in scores.items()}

    def _terms(self, gists: Sequence[Gist]) -> dict[Gist, list[tuple[_Reading, float]]]:
        """Each score is a weighted sum of likelihoods."""
        request = self._request(gists)
        # Only the instruction can say which thing to act on.
        subjects = {gist.phrases[gist.template.gaps[0]] for gist in gists}
        first_gap = 0 if request != _ANY_REQUEST and len(subjects) > 1 else 1
        return {gist: list(_terms_of(gist, request, first_gap)) for gist in gists}

    def _request(self, gists: Sequence[Gist]) -> str:
        """The instruction, unless it names one of the things to choose from: the model would only echo it."""
        nouns = [{phrase.split()[-1] for phrase in gist.phrases} for gist in gists]
        choices = set.union(*nouns) - set.intersection(*nouns)
        if not self._instruction or choices.intersection(_words(self._instruction.lower())):
            return _ANY_REQUEST
        return f"{self._instruction[0].upper()}{self._instruction[1:].rstrip('.')}."

    def _read(self, readings: Sequence[_Reading]) -> None:
        """Has the model score those that are new, all at once for each request."""
        if all(reading in self._likelihoods for reading in readings):
            return
        new = [each for each in dict.fromkeys([*readings, *self._expected]) if each not in self._likelihoods]
        for request in dict.fromkeys(reading.request for reading in new):
            if request not in self._answers:
                self._answers[request] = self._model.answer(Prompt(request, examples=_EXAMPLES))
            asked = [reading for reading in new if reading.request == request]
            found = self._answers[request].likelihoods([self._passage(reading) for reading in asked])
            self._likelihoods.update(zip(asked, finite(found).tolist(), strict=True))

    def _passage(self, reading: _Reading) -> Passage:
        tokens = self._model.encode(reading.begun + reading.words)
        return Passage(tokens, shared_length(self._model.encode(reading.begun), tokens))

    @cached_property
    def _plain_phrases(self) -> dict[str, str]:
        return plain_phrases(self._sentences.objects)


def _terms_of(gist: Gist, request: str, first_gap: int) -> Iterator[tuple[_Reading, float]]:
    """For each object, its words after the objects before it, less the same words after "the thing"."""
    template, phrases = gist
    count = len(template.gaps)
    for gap in range(first_gap, count):
        begun = template.up_to(gap, phrases)
        through = template.filled(phrases) if gap == count - 1 else template.up_to(gap + 1, phrases)
        words = through[len(begun) :]
        yield _Reading(request, begun, words), 1.0
        if gap == 0:
            # The first object has none before it, so the request is all that can differ.
            yield _Reading(_ANY_REQUEST, begun, words), -1.0
            continue
        # A mean is steadier than one baseline. Half are without the request, so that it still has a say.
        baselines = list(product((request, _ANY_REQUEST), _ANYTHING))
        for asked, anything in baselines:
            vague = template.up_to(gap, [anything] * count)
            yield _Reading(asked, vague, words), -_BASELINE_SHARE / len(baselines)


def plain_phrases(names: Collection[str]) -> dict[str, str]:
    """Each name without its numbers, and with its colour only if that tells it from another of its kind.

    A model would otherwise send the red apple to the red bin, for the colour alone.
    """
    words = {name: tuple(_words(name)) or (name,) for name in names}
    kinds = Counter(map(_without_color, set(words.values())))
    plain = {
        name: own if kinds[_without_color(own)] > 1 else _without_color(own) for name, own in words.items()
    }
    return {name: f"the {' '.join(own)}" for name, own in plain.items()}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def _without_color(words: tuple[str, ...]) -> tuple[str, ...]:
    return words[1:] if len(words) > 1 and words[0] in COLOR_NAMES else words
