"""Which things a phrase means, when their names do not say: by a model's view of synonyms and categories."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import compress
from typing import NamedTuple

import numpy as np

from clamp_core.arrays import Floats, Mask
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import is_english, same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.things import Referent

# Log-odds.
_SURE = 1.0
_LIKELY = 0.0
_DOUBTFUL = -1.5
_WOULD_NOT_DO = -1.0
_DOUBTFUL_MEMBER = -0.5
_SURE_MEMBER = 1.0
# Beside members that are this much clearer, a doubtful one is none.
_FAR_BELOW = 3.5
_CLEAR_LEAD = 1.0
# Two of a family share a noun, as a wine glass and a beer glass do, so that is no sign that they are one.
_SURE_OF_KIN = 2.0
# Where things are sorted into several groups, most are in one of them.
_SURE_IN_SORTING = -1.5
_DOUBTFUL_IN_SORTING = -3.0
_LEAD_IN_SORTING = 1.0
# A beanie is among "the hats", but the model also counts a lemon among "the limes".
_SURE_OF_NARROW = 2.0
_ROOT = 4
"""Letters."""
_NEAR_SPELLING = 0.74


class Likeness(NamedTuple):
    sure: list[Referent]
    doubtful: list[Referent]
    ranked: list[Referent]
    """All that were asked about, the likeliest first."""


def respelled(judge: Judge, word: str, things: Sequence[Referent]) -> str:
    """The word of a name that it is a slip for, or else itself. A lime is never respelled as a line."""
    known = sorted({own for thing in things for own in thing.words if own.isalpha()})
    if any(same_noun(word, own) for own in known) or is_english(word):
        return word
    for near in get_close_matches(singular(word), known, n=1, cutoff=_NEAR_SPELLING):
        meant = near if singular(word) == word or near.endswith("s") else f"{near}s"
        if judge.is_typo(word, meant) > _LIKELY:
            return meant
    return word


def by_other_name(judge: Judge, words: Sequence[str], things: Sequence[Referent]) -> Likeness:
    """For a phrase that names one kind of thing."""
    said = _kind_in(words)
    possible = [thing for thing in things if not _looks_otherwise(thing, words[:-1])]
    odds = _odds_of_names(judge, said, words[-1], [thing.kind for thing in possible])

    best = max(odds.values(), default=_DOUBTFUL)
    ranked = sorted(possible, key=lambda thing: -odds[thing.kind])
    contenders = [t for t in ranked if odds[t.kind] >= best - _CLEAR_LEAD and odds[t.kind] > _DOUBTFUL]
    sure = [thing for thing in contenders if odds[thing.kind] > _bar_for(said, thing)]
    # The model takes a jug for a mug, by their spelling, unless it is asked in another way.
    sure = [t for t in sure if _is_called(t.kind, said) or _would_do(judge, words, t)]
    doubtful = [thing for thing in contenders if thing not in sure]
    others = [thing for thing in things if thing not in possible]
    namesakes = [thing for thing in others if same_noun(thing.head, said[-1])]
    return Likeness(sure, doubtful, [*namesakes, *ranked])


def might_name(
    judge: Judge, words: Sequence[str], things: Sequence[Referent], has_rival: bool
) -> list[Referent]:
    """The same, for where other signs agree already, so that a loose name will do."""
    said = _kind_in(words)
    possible = [thing for thing in things if not _looks_otherwise(thing, words[:-1])]
    odds = judge.loosely_same(" ".join(said), [thing.kind for thing in possible])
    pairs = zip(possible, odds, strict=True)
    if has_rival:
        return [thing for thing, each in pairs if each > _LIKELY and not same_noun(thing.head, said[-1])]
    return [thing for thing, each in pairs if each > _DOUBTFUL or _is_called(thing.kind, said)]


def in_group(
    judge: Judge, group: str, rivals: Sequence[str], things: Sequence[Referent], is_broad: bool
) -> Likeness:
    """For a category. The `rivals` are those that the request sends elsewhere, and a thing is in only one."""
    groups = sorted({group, *rivals})
    # A colour misleads the model, which takes a green apple for a citrus fruit, unless it may be the point.
    needs_looks = bool(rivals) or not english.LOOKS.keys().isdisjoint(group.split())
    odds, fits = judge.members(groups, [thing.spoken_name if needs_looks else thing.kind for thing in things])
    column = groups.index(group)
    own = odds[:, column]
    lead = fits[:, column] - np.delete(fits, column, axis=1).max(axis=1, initial=-np.inf)
    least_sure, least = (
        (_SURE_IN_SORTING, _DOUBTFUL_IN_SORTING) if rivals else (_SURE_MEMBER, _DOUBTFUL_MEMBER)
    )
    if not is_broad:
        least_sure, least = _SURE_OF_NARROW, _LIKELY
    is_sure = (own > least_sure) & (lead > _LEAD_IN_SORTING) & (own >= odds.max(axis=1))
    if not rivals and " " not in group:
        # Asked in one way only, the model counts what is used with tools, such as a bolt, among them.
        is_sure[is_sure] = judge.really_are(singular(group), [t.kind for t in compress(things, is_sure)]) > 0
    is_doubtful = ~is_sure & (own > least) & (lead >= 0)
    if is_sure.any():
        is_doubtful &= own > own[is_sure].min() - _FAR_BELOW
    # What such things are kept in is seldom one of them.
    is_doubtful &= np.array([not thing.stores for thing in things], bool)
    return _likeness(things, own, is_sure, is_doubtful)


def with_quality(judge: Judge, quality: str, things: Sequence[Referent]) -> Likeness:
    """For "the yellow things", among which a banana is, though its name does not say so."""
    odds = judge.have_quality(quality, [thing.spoken_name for thing in things])
    return _likeness(things, odds, odds > _SURE_MEMBER, (odds <= _SURE_MEMBER) & (odds > _DOUBTFUL_MEMBER))


def _likeness(things: Sequence[Referent], own: Floats, is_sure: Mask, is_doubtful: Mask) -> Likeness:
    return Likeness(
        list(compress(things, is_sure)),
        list(compress(things, is_doubtful)),
        [things[index] for index in np.argsort(-own, kind="stable")],
    )


def _kind_in(words: Sequence[str]) -> list[str]:
    """A phrase's words in the singular, less those for how the thing looks."""
    return [*(word for word in words[:-1] if word not in english.LOOKS), singular(words[-1])]


def _odds_of_names(judge: Judge, said: Sequence[str], noun: str, kinds: Sequence[str]) -> dict[str, float]:
    """`noun` is the last word as it was spoken, since "keys" may be a key chain where "key" is not."""
    odds = dict.fromkeys(kinds, np.inf)
    unknown = [kind for kind in odds if not _is_called(kind, said)]
    overlapping = [kind for kind in unknown if _is_part_or_whole(kind, said)]
    others = [kind for kind in unknown if kind not in overlapping]
    odds |= zip(others, judge.same_thing(" ".join(said), others), strict=True)
    spoken = " ".join([*said[:-1], noun])
    for kind, same in zip(overlapping, judge.same_thing(spoken, overlapping), strict=True):
        odds[kind] = (same + judge.is_short_for(*sorted((spoken, kind), key=len))) / 2
    return odds


def _would_do(judge: Judge, words: Sequence[str], thing: Referent) -> bool:
    said = _kind_in(words)
    # "Keys" may be a key chain where "key" is not.
    noun = words[-1] if _is_part_or_whole(thing.kind, said) else said[-1]
    return bool(judge.would_do(" ".join([*said[:-1], noun]), [thing.kind])[0] > _WOULD_NOT_DO)


def _is_part_or_whole(kind: str, said: Sequence[str]) -> bool:
    """Whether one name is the other with a further noun, as in "remote control" and "phone charger"."""
    own = [singular(word) for word in kind.split()]
    return own[-1] != said[-1] and (set(own) < set(said) or set(said) < set(own))


def _is_called(kind: str, said: Sequence[str]) -> bool:
    """As a "side table" is by "table", a "bathtub" by "bath tub", and a "block" by "cube"."""
    *modifiers, head = kind.split()
    if [*said] == ["cube"] and head == "block":
        return True
    is_spelled_out = same_noun("".join(said), kind.replace(" ", ""))
    return is_spelled_out or (same_noun(said[-1], head) and set(said[:-1]) <= set(modifiers))


def _looks_otherwise(thing: Referent, modifiers: Sequence[str]) -> bool:
    """Whether it is, or well may be, of another colour, size or material than was said."""
    has_unsaid_word = not set(thing.kind.split()[:-1]) <= set(modifiers)
    for word in modifiers:
        if thing.is_described_by(word):
            continue
        # No list has every colour or material, as of a glass bowl, a steel tray or a tennis ball.
        aspect, value = english.LOOKS.get(word, ("material", word))
        known = {own for of, own in thing.looks if of == aspect}
        may_differ = has_unsaid_word and word in english.LOOKS and aspect in ("material", "color")
        if (known or may_differ) and value not in known:
            return True
    return False


def _bar_for(said: Sequence[str], thing: Referent) -> float:
    """A root that both names have, as a sprayer and a spray bottle do, is evidence beside the model's."""
    own = thing.kind.split()
    if len(own) > 1 and same_noun(said[-1], own[-1]):
        return _SURE_OF_KIN
    noun = said[-1]
    shares_root = any(
        word[:_ROOT] == noun[:_ROOT] or noun.endswith(word) for word in own if len(word) >= _ROOT
    )
    return _LIKELY if shares_root else _SURE
