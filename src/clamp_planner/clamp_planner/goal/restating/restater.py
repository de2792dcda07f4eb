"""Asks a model for a request in plain commands. It sees no scene, so it cannot swap in a present thing."""

import re
import unicodedata
from functools import lru_cache

from clamp_planner.goal.grammar.english import split_list
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import name_words, singular
from clamp_planner.goal.restating.examples import LEAD, NOTHING
from clamp_planner.limits import MAX_RESTATED_LENGTH
from clamp_planner.models.reading import ReadingModel
from clamp_planner.models.word_mask import words_of

_RESTATEMENTS_KEPT = 256
# The parser takes what is in square brackets for one phrase, which it could not do with
# "the things to write with".
_DESCRIPTION = re.compile(
    r"(all )?(the )?(things|items|stuff|everything|anything) (that |which )?"
    r"(?P<use>((i|you|we|one) (can|could|would)|can|for|to(?! the| a| my)|(is |are )?(used|made))"
    r"\b[\w ]+)"
    r"(?= (in|into|on|onto|to) (the|an?|my) [\w -]+$)"
)
_COMMAND_WORDS = frozenset(
    split_list(
        """put, move, take, pick, up, down, away, back, throw, tidy, empty, swap, leave, open, close, switch,
        in, into, on, onto, to, from, out, of, off, with, next, the, a, an, all, one, two, more, another, it,
        thing, things, everything, that, is, are, there, and, or, then, except, only, if, otherwise,
        do, not"""
    )
)


class Restater:
    def __init__(self, model: ReadingModel, vocabulary: Vocabulary) -> None:
        self._model = model
        verbs = (name_words(action)[:1] for action in vocabulary.domain.actions)
        self._command_words = _COMMAND_WORDS.union([NOTHING], *verbs)
        self.restate = lru_cache(_RESTATEMENTS_KEPT)(self._restate)

    def _restate(self, request: str) -> str:
        """Under a mask, by which every name is copied from the request. Empty if there is no restatement."""
        said = on_one_line(request)
        if len(said) > MAX_RESTATED_LENGTH:
            return ""
        own = words_of(said)
        words = self._command_words.union(own, map(singular, own))
        # A right guess saves passes of the model, and a wrong one costs only time.
        guess = re.sub(r"^.*?\b(?=(the|an?|all|two) )", "put ", said, count=1)
        restated = self._model.finish_line(LEAD, f"Request: {said}\nCommand:", words, guess)
        restated = _DESCRIPTION.sub(r"[things \g<use>]", restated.rstrip("."))
        return _with_articles_as_said(restated, said)


def on_one_line(request: str) -> str:
    """So that no part of it can pass for another example."""
    plain = unicodedata.normalize("NFKC", request).lower().replace("\u2019", "'").replace("\ufeff", "")
    return " ".join(plain.split())


def _with_articles_as_said(restated: str, said: str) -> str:
    """The model likes to write "the", but "a pen" leaves a choice that "the pen" does not."""

    def as_said(match: re.Match[str]) -> str:
        word = re.escape(match[1])
        indefinite = re.search(rf"\ban? {word}\b", said)
        # What has been named once is "the" thing from then on.
        is_definite = re.search(rf"\bthe {word}\b", said) or match[1] in words_of(restated[: match.start()])
        return indefinite[0] if indefinite and not is_definite else match[0]

    return re.sub(r"\bthe ([\w-]+)", as_said, restated)
