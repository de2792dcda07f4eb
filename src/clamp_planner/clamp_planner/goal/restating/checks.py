"""Finds where a restatement may not say what the request did. Such a doubt is put to the person."""

import re
from collections.abc import Collection
from itertools import pairwise

from clamp_planner.goal.grammar import english, unsupported
from clamp_planner.goal.grammar.english import split_list
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import singular, stem
from clamp_planner.goal.judge import Judge
from clamp_planner.models.word_mask import words_of

_CORRECTION = re.compile(
    r"\b(no(?=,| wait| no| sorry| the| in| on| make)|sorry|oops|whoops|wait|actually|i meant?|hold on|hang on"
    r"|erm?|(scratch|make|forget|cancel) (that|it)|never ?mind|second thoughts?|or rather|my bad)\b|\.\.\.|--"
)
_STUMBLE = re.compile(r"\b(\w+(?: \w+)?)\W+\1\b")
_POLITENESS = re.compile(
    r"when(ever)? you('re| get| have| can| are)[\w ]*|(good |^)(morning|afternoon|evening)|for later"
)
_QUESTION = re.compile(r"(is|are|was|were|did|does|has|what|where|which|who|why)\b.*\?")
_NEGATED = re.compile(
    r"(?:\b(?:not|dont|never|without|avoid|stop|no need|no longer)|n't) (?!forget|mind|matter)"
    r"([\w ]+?)(?= but | and |[^\w ]|$)"
)
_BESIDE = re.compile(
    r"\b(next to|beside|behind|under|underneath|below|near|in front of|(?:left|right) of) "
    r"(?:the |an? |my )?([\w ]+)"
)
_AFTERTHOUGHT = re.compile(r"\bbut [^,.;]+(?=[.!]*$)")
_LIMITED = re.compile(
    r"(\w+) (?:(?:that|which) (?:are|is) |that's )?(?:\w+ing )?(?:in|on|from|off) the (?=(\w+))"
)
_SECOND_PLACE = re.compile(r"\b(in|on|into|onto) the \w+( \w+)? and the \w+( \w+)?[.!]*$")
_ALSO = re.compile(r"\band (?:the|an?|my) (\w+)")
_OF_ORDER = ("then", "after", "before", "when", "once", "until", "while")
_SET_ASIDE = re.compile(
    r"(?:instead of|rather than|not|n't want|n't put|n't need) (?:the |my |an? )?(\w+(?: \w+)?)"
)
_NAME = re.compile(r"\b(?:the|an?|my|all|two|three) (?=((?:[\w-]+ ?)+))")
_EXCEPTION = re.compile(
    r"\b(except|apart from|other than|besides|bar|but (not|the|leave)|unless|stays?|alone)\b"
)
_NEGATING = frozenset(split_list("not, except, without, only, instead, don't"))
_SMALL_WORDS = frozenset(
    {word for phrase in (*english.FIXED_PHRASES, *unsupported.REASONS) for word in phrase.split()}
    | {*english.DETERMINERS, *english.NUMBERS, *english.PRONOUNS, *english.WHOLE_PHRASES, "of", "me", "other"}
)
_LEAD_IN = 12
_IRREGULAR_VERBS = frozenset(split_list("went, came, got, lives, sits, lies"))
_TWO = frozenset(split_list("both, couple, pair"))
_GETTING_THERE = frozenset(split_list("find, locate, walk, reach, approach, see"))


class Comparison:
    """A request, on one line and in lower case, beside its restatement."""

    def __init__(self, request: str, restated: str, vocabulary: Vocabulary) -> None:
        self._request = request
        self._restated = restated
        self._vocabulary = vocabulary
        # A "sorry" or a "wait" with nothing before it takes nothing back.
        corrections = [
            match
            for match in _CORRECTION.finditer(request)
            if _NAME.search(request[: match.start()]) or match.start() > _LEAD_IN
        ]
        self._is_corrected = bool(corrections)
        self._last_word = request[corrections[-1].end() :] if corrections else request
        """What was said after the last correction."""
        self._said = words_of(_POLITENESS.sub(" ", _CORRECTION.sub(" ", request)))
        self._kept = words_of(restated)
        kept = set(map(singular, self._kept))
        self._dropped = [word for word in self._said if singular(word) not in kept]

    def doubt(self, judge: Judge, bystanders: Collection[str]) -> str:
        """Why the two may differ, or nothing. `bystanders` are the nouns of things outside the goal."""
        if _QUESTION.fullmatch(self._request):
            return "That may be a question."
        if (
            word := self._lost_qualifier()
            or self._lost_limit()
            or self._lost_order()
            or self._lost_relation()
        ):
            return f"I cannot act on '{word}'."
        if self._keeps_what_was_taken_back():
            return "I cannot tell what was taken back."
        if _SECOND_PLACE.search(self._request):
            return "The last words may name a second place, or a second thing."
        if self._changes_a_number():
            return "I cannot tell how many are meant."
        if self._loses_negation():
            return "I cannot tell what is ruled out."
        if not self._is_corrected and (word := self._cut_from_name() or self._lost_thing(bystanders)):
            return f"I cannot tell what to make of '{word}'."
        if word := next((w for w in _ALSO.findall(self._last_word) if w in self._dropped), ""):
            return f"I cannot tell what to make of '{word}'."
        if verb := self._lost_verb(judge):
            return f"'{verb}' may ask for more than I can do."
        return ""

    def _lost_qualifier(self) -> str:
        # With a verb of motion, "only" limits what moves. With any other, it may rule out the rest.
        moves = (english.PUTTING - english.CAUSING).union(["go", "goes"]).intersection(self._said)
        crucial = () if self._is_corrected else ("or",) if moves else ("or", "only")
        if not moves and self._restated.startswith("put only"):
            return "only"
        if afterthought := _AFTERTHOUGHT.search(self._last_word):
            names = set(words_of(afterthought[0])) - _SMALL_WORDS
            if names and names.isdisjoint(self._kept) and _NEGATING.isdisjoint(self._kept):
                return afterthought[0]
        pairs = (" ".join(pair) for pair in pairwise(self._dropped))
        lost_words = (w for w in (*self._dropped, *pairs) if unsupported.changes_the_task(w) or w in crucial)
        return next(lost_words, "")

    def _lost_limit(self) -> str:
        """In "the pens that are on the tray", the last words say which of them are meant."""
        for noun, place in _LIMITED.findall(self._last_word):
            is_several = singular(noun) != noun or noun in english.COLLECTIVES or noun == "everything"
            if is_several and noun in self._kept and place in self._dropped:
                return str(place)
        return ""

    def _lost_order(self) -> str:
        """To take a thing and then place it may become one command. Two commands keep their order."""
        is_one_command = "and" not in self._kept and "," not in self._restated
        harmless = (
            {"then", "after", "before"} if "then" in self._kept else {"then"} if is_one_command else set()
        )
        return next((word for word in self._dropped if word in _OF_ORDER and word not in harmless), "")

    def _lost_relation(self) -> str:
        """A landmark may go unsaid, but "beside it" may not become "in it", nor "open" become "close"."""
        for relation, landmark in _BESIDE.findall(self._last_word):
            if landmark.split()[0] in self._kept and not _BESIDE.search(self._restated):
                return str(relation)
        if _NEGATED.search(self._request) or self._is_corrected:
            return ""
        states = (word for word in self._dropped if word in ("open", "close", "shut"))
        return next((word for word in states if english.SYNONYMS.get(word, word) not in self._kept), "")

    def _keeps_what_was_taken_back(self) -> bool:
        """A correction takes back a name or a number, and a stumble repeats a word."""
        if not self._is_corrected:
            return False
        names = {second for first, second in pairwise(self._said) if first in english.DETERMINERS}
        drops_one = any(
            word in names or word in english.NUMBERS or word in english.COLORS for word in self._dropped
        )
        new_words = [
            w
            for w in words_of(self._last_word)
            if w not in _SMALL_WORDS and not self._vocabulary.knows_verb(w)
        ]
        loses_new = bool(new_words) and all(word in self._dropped for word in new_words)
        return loses_new or not (drops_one or _STUMBLE.search(self._request))

    def _changes_a_number(self) -> bool:
        said = _numbers(self._said)
        kept = _numbers(self._kept)
        invents = kept - said - ({2} if _TWO.intersection(self._said) else set())
        loses = (
            said - kept - ({2} if _TWO.intersection(self._kept) or "of the two" in self._request else set())
        )
        plurals = [word for word in self._said if singular(word) != word or word in english.COLLECTIVES]
        sweeps = "all" in self._kept and not (
            plurals or english.UNIVERSAL.union(["everything"]).intersection(self._said)
        )
        return bool(invents or sweeps or (loses and not self._is_corrected))

    def _loses_negation(self) -> bool:
        """Whether what was ruled out is now asked for."""
        if not _NEGATING.isdisjoint(self._kept):
            return False
        if _EXCEPTION.search(self._request) and "leave" not in self._kept:
            return True
        for scope in map(str.split, _NEGATED.findall(self._request)):
            # "Don't leave it open" is well put as "close it", but "don't touch it" has no other wording.
            if stem(scope[0]) in map(stem, english.TOUCHING | english.MOVING):
                return True
            names = [word for word in scope[1:] if word not in _SMALL_WORDS and word not in english.PUTTING]
            is_removal = "out" in self._kept or "off" in self._kept
            if names and not is_removal and all(word in self._kept for word in names):
                return True
        return False

    def _cut_from_name(self) -> str:
        """A word that stood in one name with a word that is kept, as "juice" does in "the apple juice"."""
        for run in _NAME.findall(self._request):
            name: list[str] = []
            for word in run.split():
                is_verb = word.endswith(("ing", "ed")) or word in _IRREGULAR_VERBS
                if word in _SMALL_WORDS or (name and is_verb):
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
            takes_object = index == 0 or following in english.DETERMINERS | english.PRONOUNS | {"me"}
            is_in_name = index > 0 and self._said[index - 1] in english.DETERMINERS
            is_known = word in _SMALL_WORDS | _GETTING_THERE or self._vocabulary.knows_verb(word)
            # In "um, the pen", a comma cuts the word off from what would be its object.
            takes_object = takes_object and f"{word} {following}" in self._request
            if word not in self._dropped or not takes_object or is_in_name or is_known:
                continue
            # "That hat suits the hook" tells of something, and asks for nothing.
            if singular(word) != word:
                return word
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
