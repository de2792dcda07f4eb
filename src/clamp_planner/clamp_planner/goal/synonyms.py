"""Which thing a phrase is another name for, by a model's view. A thing that is only like it must not pass."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import is_english, same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.likeness import Likeness
from clamp_planner.goal.things import Referent

# Log-odds.
_SURE = 1.0
_FAIR = 0.5
_LIKELY = 0.0
_DOUBTFUL = -1.5
_WOULD_NOT_DO = -1.0
_CLEAR_LEAD = 1.0
# Two of a family share a noun, as a wine glass and a beer glass do, so that is no sign that they are one.
_SURE_OF_KIN = 2.0
_ROOT = 4
"""Letters."""
_SHORT_WORD = 3
_NEAR_SPELLING = 0.74
_OWN_PLACES = english.SURFACES | english.STORAGE | english.VESSELS | english.PACKAGING_OR_STORAGE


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


def by_other_name(
    judge: Judge, mention: Mention, words: Sequence[str], things: Sequence[Referent]
) -> Likeness:
    """For a phrase that names one kind of thing. `words` are the mention's, respelled."""
    said = kind_in(words)
    possible = [thing for thing in things if not _looks_otherwise(thing, words[:-1])]
    kinds = [thing.kind for thing in possible]
    odds = _odds_of_names(judge, said, words[-1], kinds)
    # The parser has turned "chest of drawers" round, and the model knows no "drawers chest".
    if (as_spoken := " of ".join(reversed(words[-2:]))) in mention.text and len(said) == 2:
        odds = {kind: max(odds[kind], judge.same_thing(as_spoken, [kind])[0]) for kind in kinds}

    best = max(odds.values(), default=_DOUBTFUL)
    ranked = sorted(possible, key=lambda thing: -odds[thing.kind])
    contenders = [t for t in ranked if odds[t.kind] >= best - _CLEAR_LEAD and odds[t.kind] > _DOUBTFUL]
    sure = [thing for thing in contenders if odds[thing.kind] > _bar_for(said, thing)]
    # The model takes a jug for a mug, by their spelling, unless it is asked in another way.
    sure = [t for t in sure if _would_do(judge, said, t)]
    sure = sure or _fairly_named(judge, said, possible)
    # A colour that cannot be checked may be what tells this thing from another of a like name.
    has_rival = sum(each > _DOUBTFUL for each in odds.values()) > 1
    sure = [thing for thing in sure if _may_have_colors(judge, thing, words, has_rival)]
    if mention.is_place and not sure:
        # What is put on a part is on the whole. But on a car is not on its seat, nor is a drawer an oven.
        wholes = [t for t in possible if t.is_surface and not t.stores and len(t.kind.split()) < len(said)]
        sure = [thing for thing in wholes if _is_same_place(judge, said, thing)]
        sure = sure or _furniture_of_any_material(judge, mention, words, things)
    sure = [thing for thing in sure if not _are_easily_mixed_up(said[-1], thing.head)]
    doubtful = [thing for thing in contenders if thing not in sure]
    others = [thing for thing in things if thing not in possible]
    namesakes = [thing for thing in others if same_noun(thing.head, said[-1])]
    return Likeness(_of_that_size(judge, words, sure), doubtful, [*namesakes, *ranked])


def might_name(
    judge: Judge, words: Sequence[str], things: Sequence[Referent], has_rival: bool
) -> list[Referent]:
    """The same, for where other signs agree already, so that a loose name will do."""
    said = kind_in(words)
    possible = [thing for thing in things if not _looks_otherwise(thing, words[:-1])]
    possible = [thing for thing in possible if _may_have_colors(judge, thing, words, len(things) > 1)]
    odds = judge.loosely_same(" ".join(said), [thing.kind for thing in possible])
    pairs = zip(possible, odds, strict=True)
    if has_rival:
        return [thing for thing, each in pairs if each > _LIKELY and not same_noun(thing.head, said[-1])]
    return [
        thing
        for thing, each in pairs
        if each > _DOUBTFUL or _is_called(thing.kind, said) or _is_same_place(judge, said, thing)
    ]


def _fairly_named(judge: Judge, said: Sequence[str], things: Sequence[Referent]) -> list[Referent]:
    """For a phrase that is no strict synonym of any: those that it is an everyday name for."""
    phrase = " ".join(said)
    others = [thing for thing in things if not _is_part_or_whole(thing.kind, said)]
    first_odds = judge.loosely_same(phrase, [thing.kind for thing in others])
    hopeful = [thing for thing, odds in zip(others, first_odds, strict=True) if odds > _LIKELY]
    odds = judge.fair_name(phrase, [thing.kind for thing in hopeful])
    return [
        thing
        for thing, each in zip(hopeful, odds, strict=True)
        if each > min(_FAIR, _bar_for(said, thing)) and each >= odds.max() - _CLEAR_LEAD
    ]


def _furniture_of_any_material(
    judge: Judge, mention: Mention, words: Sequence[str], things: Sequence[Referent]
) -> list[Referent]:
    """A deck chair may be "the canvas chair". Among small things, a material makes a kind: a paper towel."""
    *modifiers, noun = words
    if not (modifiers and judge.is_furniture(noun)):
        return []
    rest = [word for word in modifiers if not judge.is_material(word, noun)]
    if rest == modifiers or any(thing.is_described_by(w) for thing in things for w in {*modifiers} - {*rest}):
        return []
    found = by_other_name(judge, mention, [*rest, noun], things).sure
    return [thing for thing in found if not any(judge.is_material(w, thing.head) for w in thing.modifiers)]


def _of_that_size(judge: Judge, words: Sequence[str], things: list[Referent]) -> list[Referent]:
    """Of several kinds that the noun fits, a size may name one, as "big spoon" does a serving spoon."""
    kinds = list(dict.fromkeys(thing.kind for thing in things))
    sizes = [word for word in words[:-1] if english.LOOKS.get(word, ("",))[0] == "size"]
    if len(kinds) < 2 or not sizes:
        return things
    odds = judge.fair_name(" ".join([*words[:-1], singular(words[-1])]), kinds)
    second, best = np.sort(odds)[-2:]
    if best <= _FAIR or second > _DOUBTFUL:
        return things
    return [thing for thing in things if thing.kind == kinds[int(odds.argmax())]]


def _is_same_place(judge: Judge, said: Sequence[str], thing: Referent) -> bool:
    """What is on "the piano lid" is on the piano, and the other way round."""
    if not _is_part_or_whole(thing.kind, said):
        return False
    whole, part = sorted((" ".join(said), thing.kind), key=len)
    # An oven tray and a desk shelf are places of their own.
    return part.split()[-1] not in _OWN_PLACES and judge.is_part_of(part, whole) > _LIKELY


def kind_in(words: Sequence[str]) -> list[str]:
    """A phrase's words in the singular, less those for how the thing looks."""
    return [*(word for word in words[:-1] if word not in english.LOOKS), singular(words[-1])]


def _odds_of_names(judge: Judge, said: Sequence[str], noun: str, kinds: Sequence[str]) -> dict[str, float]:
    """`noun` is the last word as it was spoken, since "keys" may be a key chain where "key" is not."""
    odds = dict.fromkeys(kinds, np.inf)
    unknown = [kind for kind in odds if not _is_called(kind, said)]
    overlapping = [kind for kind in unknown if _is_part_or_whole(kind, said)]
    others = [kind for kind in unknown if kind not in overlapping]
    bare, spoken = " ".join(said), " ".join([*said[:-1], noun])
    # Pliers and tongs have no singular.
    plural = [kind for kind in others if singular(kind) != kind]
    for phrase, names in ((spoken, plural), (bare, [kind for kind in others if kind not in plural])):
        odds |= zip(names, judge.same_thing(phrase, names), strict=True)
    for kind in overlapping:
        odds[kind] = max(_odds_of_short_name(judge, phrase, kind) for phrase in (spoken, bare))
    return odds


def _are_easily_mixed_up(first: str, second: str) -> bool:
    """However it is asked, the model takes one short word for another that starts as it does: pot for pan."""
    return first != second and len(first) == len(second) <= _SHORT_WORD and first[0] == second[0]


def _would_do(judge: Judge, said: Sequence[str], thing: Referent) -> bool:
    """A name that has the very words, or lacks or adds one, has had its second opinion already."""
    if _is_called(thing.kind, said) or _is_part_or_whole(thing.kind, said):
        return True
    return bool(judge.would_do(" ".join(said), [thing.kind])[0] > _WOULD_NOT_DO)


def _odds_of_short_name(judge: Judge, phrase: str, kind: str) -> float:
    same = judge.same_thing(phrase, [kind])[0]
    return float(same + judge.is_short_for(*sorted((phrase, kind), key=len))) / 2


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
    """Whether it is of another colour, size or material than was said, or well may be of another material."""
    for word in modifiers:
        if thing.is_described_by(word):
            continue
        # No list has every material, as of a glass bowl or a steel tray.
        aspect, value = english.LOOKS.get(word, ("material", word))
        known = {own for of, own in thing.looks if of == aspect}
        may_differ = aspect == "material" and word in english.LOOKS and _has_unsaid_word(thing, modifiers)
        if (known or may_differ) and value not in known:
            return True
    return False


def _may_have_colors(judge: Judge, thing: Referent, words: Sequence[str], has_rival: bool) -> bool:
    """A word of its name may tell a colour: a coat stand can be white, and milk chocolate cannot."""
    *modifiers, noun = words
    if not _has_unsaid_word(thing, modifiers):
        return True
    colors = [word for word in modifiers if english.LOOKS.get(word) == ("color", word)]
    unchecked = [color for color in colors if color not in thing.colors]
    return all(
        not has_rival and judge.may_be_colored(color, singular(noun), thing.kind) for color in unchecked
    )


def _has_unsaid_word(thing: Referent, modifiers: Sequence[str]) -> bool:
    return not set(thing.kind.split()[:-1]) <= set(modifiers)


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
