"""Finds where a restatement may not say what the request did. Such a doubt is put to the person."""

import re
from collections.abc import Collection
from itertools import pairwise

from clamp_planner.goal.grammar import english, unsupported
from clamp_planner.goal.grammar.english import split_list
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import singular, stem
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.restating.restater import words_of

_CORRECTION = re.compile(
    r"\b(no(?=,| wait| no| sorry| the| in| on| make)|sorry|oops|whoops|wait|actually|i meant?|hold on|hang on"
    r"|erm?|(scratch|make|forget|cancel) (that|it)|never ?mind|second thoughts?|or rather|my bad)\b|\.\.\.|--"
)
_STUMBLE = re.compile(r"\b(\w+(?: \w+)?)\W+\1\b")
_SET_ASIDE = re.compile(
    r"(?:instead of|rather than|not|n't want|n't put|n't need) (?:the |my |an? )?(\w+(?: \w+)?)"
)
_TWO_NAMES = re.compile(r"\bthe \w+( \w+)?, the\b")
_NAME = re.compile(r"\b(?:the|an?|my|all|two|three) (?=((?:[\w-]+ ?)+))")
_EXCEPTION = re.compile(
    r"\b(except|apart from|other than|besides|bar|but (not|the|leave)|unless|stays?|alone)\b"
)
_NEGATIONS = frozenset(split_list("not, don't, dont, never, without, shouldn't, mustn't, avoid"))
_NEGATING = frozenset(split_list("not, except, without, only, instead, don't, leave"))
_SCOPE_OF_NEGATION = 4
_DETERMINERS = english.DEFINITE | english.INDEFINITE | english.UNIVERSAL
_SMALL_WORDS = frozenset(
    {word for phrase in (*english.FIXED_PHRASES, *unsupported.REASONS) for word in phrase.split()}
    | {*_DETERMINERS, *english.NUMBERS, *english.PRONOUNS, *english.WHOLE_PHRASES, "of", "me", "other"}
)
_TWO = frozenset(split_list("both, couple, pair"))
_GETTING_THERE = frozenset(split_list("find, locate, walk, reach, approach, see"))


class Comparison:
    """A request, on one line and in lower case, beside its restatement."""

    def __init__(self, request: str, restated: str, vocabulary: Vocabulary) -> None:
        self._request = request
        self._restated = restated
        self._vocabulary = vocabulary
        self._is_corrected = bool(_CORRECTION.search(request))
        self._said = words_of(_CORRECTION.sub(" ", request).replace("for later", ""))
        self._kept = words_of(restated)
        kept = set(map(singular, self._kept))
        self._dropped = [word for word in self._said if singular(word) not in kept]

    def doubt(self, judge: Judge, bystanders: Collection[str]) -> str:
        """Why the two may differ, or nothing. `bystanders` are the nouns of things outside the goal."""
        if word := self._lost_qualifier():
            return f"I cannot act on '{word}'."
        if self._keeps_what_was_taken_back():
            return "I cannot tell what was taken back."
        if self._changes_a_number():
            return "I cannot tell how many are meant."
        if self._loses_negation():
            return "I cannot tell what is ruled out."
        if not self._is_corrected and (word := self._cut_from_name() or self._lost_thing(bystanders)):
            return f"I cannot tell what to make of '{word}'."
        if verb := self._lost_verb(judge):
            return f"'{verb}' may ask for more than I can do."
        return ""

    def _lost_qualifier(self) -> str:
        # With a verb of motion, "only" limits what moves. With any other, it may rule out the rest.
        moves = (english.PUTTING - english.CAUSING).union(["go", "goes"]).intersection(self._said)
        crucial = () if self._is_corrected else ("or",) if moves else ("or", "only")
        return next(
            (word for word in self._dropped if unsupported.changes_the_task(word) or word in crucial), ""
        )

    def _keeps_what_was_taken_back(self) -> bool:
        """A correction takes back a name or a number, and a stumble repeats a word."""
        if not self._is_corrected:
            is_pair = self._request.count(",") == 1 and bool(_TWO_NAMES.search(self._request))
            return is_pair and "and" in self._kept and "and" not in self._said
        names = {second for first, second in pairwise(self._said) if first in _DETERMINERS}
        drops_one = any(
            word in names or word in english.NUMBERS or word in english.COLORS for word in self._dropped
        )
        only_leads_in = (
            not _CORRECTION.search(" ".join(self._request.split()[3:]))
            and self._said[0] not in self._kept[1:]
        )
        return not (drops_one or only_leads_in or _STUMBLE.search(self._request))

    def _changes_a_number(self) -> bool:
        said = _numbers(self._said)
        kept = _numbers(self._kept)
        invents = kept - said - ({2} if _TWO.intersection(self._said) else set())
        loses = (
            said - kept - ({2} if _TWO.intersection(self._kept) or "of the two" in self._request else set())
        )
        return bool(invents or (loses and not self._is_corrected))

    def _loses_negation(self) -> bool:
        """Whether what was ruled out is now asked for."""
        is_negated = not _NEGATING.isdisjoint(self._kept)
        if _EXCEPTION.search(self._request) and not is_negated:
            return True
        for index, word in enumerate(self._said):
            scope = self._said[index + 1 : index + 1 + _SCOPE_OF_NEGATION]
            if word not in _NEGATIONS or len(scope) < 2 or scope[0] in ("forget", "mind"):
                continue
            # "Don't leave it open" is well put as "close it", but "don't touch it" has no other wording.
            if stem(scope[0]) in map(stem, english.TOUCHING | english.MOVING) and not is_negated:
                return True
            if " ".join(scope) in " ".join(self._kept) and _NEGATING.isdisjoint(set(self._kept) - {"leave"}):
                return True
        return False

    def _cut_from_name(self) -> str:
        """A word that stood in one name with a word that is kept, as "juice" does in "the apple juice"."""
        for run in _NAME.findall(self._request):
            name: list[str] = []
            for word in run.split():
                if word in _SMALL_WORDS or (name and word.endswith(("ing", "ed"))):
                    break
                name.append(word)
            lost = [word for word in name if word in self._dropped and not self._vocabulary.knows_verb(word)]
            if lost and any(word in self._kept for word in name):
                return lost[0]
        return ""

    def _lost_thing(self, bystanders: Collection[str]) -> str:
        set_aside = words_of(" ".join(_SET_ASIDE.findall(self._request)))
        lost = (word for word in self._dropped if singular(word) in bystanders and word not in set_aside)
        return next(lost, "")

    def _lost_verb(self, judge: Judge) -> str:
        """An unknown verb may be a casual word for a known one, or a task of its own."""
        new_verb = self._kept[0]
        for index, (word, following) in enumerate(pairwise(self._said)):
            takes_object = index == 0 or following in _DETERMINERS | english.PRONOUNS | {"me"}
            is_in_name = index > 0 and self._said[index - 1] in _DETERMINERS
            is_known = word in _SMALL_WORDS | _GETTING_THERE or self._vocabulary.knows_verb(word)
            # In "um, the pen", a comma cuts the word off from what would be its object.
            takes_object = takes_object and f"{word} {following}" in self._request
            if word not in self._dropped or not takes_object or is_in_name or is_known:
                continue
            # In "slice the pear and put it on the plate", nothing stands for the first verb.
            if re.search(
                rf"\b{re.escape(word)} (the|an?|it|them)\b.*\b(and|then) {re.escape(new_verb)}\b",
                self._request,
            ):
                return word
            if judge.same_action((self._request.rstrip(".!?"), word), (self._restated, new_verb)) < 0:
                return word
        return ""


def _numbers(words: Collection[str]) -> set[int]:
    """One is left out, since it is a pronoun too."""
    digits = {int(word) for word in words if word.isdecimal()}
    return (digits | {english.NUMBERS[word] for word in words if word in english.NUMBERS}) - {1}
