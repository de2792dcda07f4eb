"""Words that change what a request asks for in a way that no goal can express. Each is refused by name."""

import re
from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.english import split_list
from clamp_planner.goal.grammar.words import singular

_MANNER = "I cannot choose how the arm moves or which way a thing faces. Say only what should end up where."
_TIME = "I act once and at once, and cannot wait or repeat. Ask when it is time, with no word of time."
_AMOUNT = "I cannot tell how many or how much that is. Give a number, say 'all', or name each thing."
_ONLY = "It may ask that other things be taken away. Leave it out, and say where each thing goes."
_CORRECTION = "I cannot tell what it takes back. Give the whole instruction again."
_NO_GOAL = "Say what should end up where. A condition comes first, as in 'if the jar is empty, close it'."
_PERSON = "I know nothing of what people do, say or want. Name the things, and say where they go."
_PLACE = "It names no place that I can put a thing. Say what it goes in or on."
_NEGATION = "Say where each thing goes, or forbid a step, as in 'do not touch the knife'."

REASONS = {
    phrase: reason
    for reason, phrases in {
        _MANNER: "upside down, upright, sideways, halfway, fast",
        _TIME: "later, soon, today, tonight, tomorrow, yesterday, twice, always, until, yet, asap, o'clock",
        _AMOUNT: """half, most, more, less, fewer, few, several, many, enough, at least, at most,
            almost, a couple of, a lot of, lots of""",
        _ONLY: "only, just, alone",
        _CORRECTION: "no, sorry, oops, wait, actually, i mean, never mind, instead, stop",
        _NO_GOAL: """if, unless, when, whenever, while, once, what, what's, where, where's, which, who, why,
            how, do, does, did, was, were, may, might, would, could, will, maybe, perhaps, for, so, because,
            otherwise, respectively""",
        _PLACE: "around, against, through, toward, towards, outside",
        _NEGATION: "neither, none, nothing, shouldn't, mustn't, can't, cannot, isn't",
    }.items()
    for phrase in split_list(phrases)
}

# These may start a name, as in "night light", so they count only at the end of a phrase.
_TIMES = frozenset(
    split_list(
        """time, second, minute, hour, moment, day, week, morning, noon, afternoon, evening, night, midnight,
        overnight, monday, tuesday, wednesday, thursday, friday, saturday, sunday, weekend"""
    )
)
_PEOPLE = frozenset(split_list("i, i'm, i've, me, you, you're, you've, we, us, he, she, him"))
# Slowly and carefully, but not jelly, lily, fly or assembly.
_ADVERB = re.compile(r"[a-z]{2,}([^lpfbi]|ful|al)ly")


def no_place(phrase: str) -> RefusalError:
    return cannot_act_on(phrase, _PLACE)


def cannot_act_on(phrase: str, reason: str = "") -> RefusalError:
    return RefusalError(f"I cannot act on '{phrase}'. {reason or REASONS.get(phrase, _NO_GOAL)}")


def changes_the_task(word: str) -> bool:
    """Whether it is a word of manner, time or amount, which no restatement may leave out unasked."""
    is_adverb = bool(_ADVERB.fullmatch(word)) and word not in (
        "actually",
        "really",
        "finally",
        "kindly",
        "lovely",
    )
    return (
        is_adverb
        or word == "some"
        or word in _TIMES
        or (REASONS.get(word) in (_MANNER, _TIME, _AMOUNT) and word != "more")
    )


def require_no_adverb(word: str) -> None:
    if _ADVERB.fullmatch(word):
        raise cannot_act_on(word, _MANNER)


def require_thing(nouns: Sequence[str], determined: bool) -> None:
    """Refuses a noun phrase that has taken in other words: "the bowl slowly", "the pens you like"."""
    *earlier, last = nouns
    if not _PEOPLE.isdisjoint(earlier):
        raise cannot_act_on(" ".join(nouns), _PERSON)
    if singular(last) in _TIMES:
        raise cannot_act_on(last, _TIME)
    if len(nouns) > 1 or not determined:
        require_no_adverb(last)
