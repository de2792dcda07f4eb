"""Which objects a noun phrase means by its words alone: those of a name, or those that perception matched."""

from collections.abc import Sequence

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import name_words, same_noun, singular
from clamp_planner.goal.things import Referent


def named(mention: Mention, things: Sequence[Referent]) -> Referent | None:
    """The thing whose very name was given, if one's was."""
    for thing in things:
        # "The cup", or any one word for a thing that was seen, may be a noun that fits several.
        can_only_be_name = len(thing.words) > 1 or not (mention.determined or thing.entity)
        if mention.tokens == [thing.name] and can_only_be_name:
            return thing
        is_spelled_out = "".join(mention.words) == "".join(name_words(thing.name))
        if is_spelled_out and mention.quantity == "the" and not _has_numbered_twin(thing, things):
            return thing if thing.entity is None or thing.words[-1].isdigit() else None
    return None


def called(words: Sequence[str], things: Sequence[Referent], determined: bool = True) -> list[Referent]:
    """The things that have those words in their names, or were seen to fit them."""
    *modifiers, head = words
    # A detector would match "the bowl somehow" by the word that it knows.
    possible = [thing for thing in things if not thing.is_followed_by_more(words)]
    seen = [
        thing for thing in things if (thing in possible or thing.is_fixture) and _was_seen_as(thing, words)
    ]
    found = [thing for thing in things if thing in seen or _by_words(thing, modifiers, head)]
    return found or [thing for thing in possible if _by_modifiers(thing, words, determined)]


def nearly_called(words: Sequence[str], things: Sequence[Referent]) -> list[Referent]:
    """The things that were seen to come near those words, the nearest first. They are only to ask about."""
    phrase = _phrase(words)
    scores = {
        t: dict(t.entity.scores)[phrase] for t in things if t.entity and phrase in t.entity.near_phrases
    }
    return sorted(scores, key=lambda thing: -scores[thing])


def likeliest_first(things: Sequence[Referent], said: str) -> list[Referent]:
    """By how well each was seen to fit the longest phrase that is among the words said."""

    def score(thing: Referent) -> float:
        scores = (
            {phrase: each for phrase, each in thing.entity.scores if phrase in said} if thing.entity else {}
        )
        return scores[max(scores, key=len)] if scores else 0

    return sorted(things, key=lambda thing: -score(thing))


def perhaps_called(words: Sequence[str], things: Sequence[Referent]) -> list[Referent]:
    """The things that were seen to come near those words, or to fit their noun alone."""
    seen = [thing for thing in things if thing.entity]
    return list(dict.fromkeys([*nearly_called(words, seen), *called(words[-1:], seen)]))


def is_in_name(selector: str, noun: str, things: Sequence[Referent]) -> bool:
    """Whether a word such as "left" tells which name is meant, and not which place.

    With a `right_bracket` in view, "the left bracket" is no bracket on the left; "the leftmost" one is.
    """
    aspect, _ = english.LOOKS[selector]
    namesakes = [thing for thing in things if same_noun(noun, thing.head) or _is_part_called(thing, noun)]
    is_ranking = selector.endswith(("est", "most"))
    has_like_word = any(own == aspect for thing in namesakes for own, _ in thing.looks)
    return any(selector in thing.words for thing in namesakes) or (has_like_word and not is_ranking)


def bins_called(words: Sequence[str], things: Sequence[Referent]) -> list[Referent]:
    """As a place, "the trash" is a bin, and "the compost" is the compost bin."""
    by_contents = [thing for thing in things if thing.head == "bin" and tuple(words) == thing.modifiers]
    if by_contents or not (english.BINS - {"recycling"}).issuperset(words):
        return by_contents
    return [thing for thing in things if thing.is_bin and "recycling" not in thing.words]


def _was_seen_as(thing: Referent, words: Sequence[str]) -> bool:
    """The camera is not asked about a word such as "middle", which may be in a fixture's name."""
    asked = [word for word in words[:-1] if not (word in english.SELECTORS and word in thing.words)]
    phrases = {_phrase(words), _phrase([*asked, words[-1]])} if thing.is_fixture else {_phrase(words)}
    return bool(thing.entity and not phrases.isdisjoint(thing.entity.phrases))


def _is_part_called(thing: Referent, noun: str) -> bool:
    """As a drawer is a "layer" of its chest."""
    phrases = thing.entity.phrases if thing.entity and thing.is_fixture else ()
    return any(same_noun(noun, phrase.split()[-1]) for phrase in phrases)


def _phrase(words: Sequence[str]) -> str:
    *modifiers, head = words
    return " ".join([*modifiers, singular(head)])


def _has_numbered_twin(thing: Referent, things: Sequence[Referent]) -> bool:
    """With a `red_cup_2` about, the words "red cup" do not single out `red_cup`."""
    return any(other.words[:-1] == thing.words and other.words[-1].isdigit() for other in things)


def _by_words(thing: Referent, modifiers: Sequence[str], head: str) -> bool:
    # "Everything" leaves out the furniture.
    nouns = {thing.head, thing.alias, *thing.type_words}
    nouns = nouns - english.GENERIC_NOUNS if thing.is_fixture else nouns | english.GENERIC_NOUNS
    if any(same_noun(head, noun) for noun in nouns) and all(
        thing.is_described_by(word) for word in modifiers
    ):
        return True
    # "Block 2" and "cup red" put the noun first.
    if not modifiers or not same_noun(modifiers[-1], thing.head):
        return False
    describing = {*modifiers[:-1], head}
    return describing <= set(thing.words) - {thing.head}


def _by_modifiers(thing: Referent, words: Sequence[str], determined: bool) -> bool:
    """As in "red on green" and "the milk"; but "the orange" is no orange block."""
    for word in words:
        if not any(same_noun(word, own) for own in thing.modifiers):
            return False
    if words[-1] in english.COLORS:
        return not (determined and words[-1] in english.ALSO_A_NOUN)
    # "The keys" may be a key ring.
    if thing.head in english.COLLECTIONS and singular(words[-1]) != words[-1]:
        return True
    return thing.is_package_of(words[-1]) and (thing.head in english.PACKAGING or not thing.stores)
