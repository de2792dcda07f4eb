"""Which objects a noun phrase can mean: by its words first, then by sight, then by a model."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import name_words, same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.things import Referent, listed

_CERTAIN = 0.93
_SURE = 0.8
_LIKELY = 0.5
_DOUBTFUL = 0.35
_POSSIBLE = 0.15


class NameMatcher:
    def __init__(self, things: Sequence[Referent], judge: Judge | None) -> None:
        self._things = things
        self._judge = judge

    def named(self, mention: Mention) -> Referent | None:
        """The thing whose very name was given. Written as plain words, a name with numbered twins is none."""
        for thing in self._things:
            if mention.tokens == [thing.name] and (
                len(thing.words) > 1 or not (mention.determined or thing.entity)
            ):
                return thing
            spelled_out = (
                "".join(mention.words) == "".join(name_words(thing.name)) and mention.quantity == "the"
            )
            if spelled_out and not any(
                t.words[:-1] == thing.words and t.words[-1].isdigit() for t in self._things
            ):
                return thing if thing.entity is None or thing.words[-1].isdigit() else None
        return None

    def matching(
        self, mention: Mention, words: Sequence[str], among: Sequence[Referent], many: bool
    ) -> list[Referent]:
        """`words` are the mention's, less any that pick by position or size."""
        *modifiers, head = words
        noun = singular(head)
        # A detector or a model would match "the bowl somehow" by the word that it knows.
        things = [thing for thing in self._things if not thing.is_followed_by_more(words)]
        seen = [t for t in things if t.entity and " ".join([*modifiers, noun]) in t.entity.phrases]
        found = [t for t in self._things if t in seen or _by_words(t, modifiers, head)]
        found = found or [t for t in things if _by_modifiers(t, words, mention.determined)]
        others = [thing for thing in among if thing in things and thing not in found]
        if noun in english.GENERIC_NOUNS:
            covers_all = many and mention.quantity != "any"
            doubtful = self._also_described(modifiers, others) if covers_all and found else []
        elif any(noun in thing.type_words for thing in self._things):
            doubtful = []
        elif not found or self._may_cover_more(mention, noun, found, many):
            if self._judge:
                odds = [(thing, _odds(self._judge, thing, modifiers, noun, mention)) for thing in others]
                found, doubtful = _sorted_by_odds(noun, found, odds)
            else:
                doubtful = others if not seen and _names_cannot_tell(noun, found, others) else []
        else:
            doubtful = []
        if doubtful and found and mention.quantity != "any":
            raise RefusalError(
                f"I cannot tell whether '{mention.text}' covers {listed(doubtful)}. Use names."
            )
        return [thing for thing in self._things if thing in found]

    def _may_cover_more(self, mention: Mention, noun: str, found: Sequence[Referent], many: bool) -> bool:
        """One name with the word in it does not show that no other thing is meant too."""
        if mention.quantity == "any":
            return False
        # "The tool" may have rivals, but "the trash" is the trash can.
        is_category = noun in english.CATEGORIES and not any(thing.is_package_of(noun) for thing in found)
        return many or (is_category and self._judge is not None)

    def _also_described(self, modifiers: Sequence[str], others: Sequence[Referent]) -> list[Referent]:
        """A banana is among "the yellow things", though its name does not say so."""
        if self._judge is None or not modifiers:
            return []
        by_color = english.COLORS.issuperset(modifiers)
        unknown = [thing for thing in others if not by_color or english.COLORS.isdisjoint(thing.modifiers)]
        asked = " ".join([*modifiers, "thing"])
        return [thing for thing in unknown if self._judge.is_a(thing.head, asked) >= _LIKELY]


def _sorted_by_odds(
    noun: str, named: Sequence[Referent], odds: Sequence[tuple[Referent, float]]
) -> tuple[list[Referent], list[Referent]]:
    """The things that the noun covers, and those in doubt. `named` have matched it without the model."""
    found, doubtful = list(named), []
    for thing, probability in odds:
        # A namer may call one block a cube, but whoever wrote a problem file chose its names.
        if named and noun not in english.CATEGORIES and thing.entity is None:
            if probability >= _SURE:
                doubtful.append(thing)
        elif probability >= _SURE:
            found.append(thing)
        elif probability >= _DOUBTFUL:
            doubtful.append(thing)
    return found, doubtful


def _names_cannot_tell(noun: str, found: Sequence[Referent], others: Sequence[Referent]) -> bool:
    """Whether the things that have the noun in their names may be only some of those that it covers."""
    if noun in english.CATEGORIES:
        return True
    # "The melons" are more than one honeydew melon, and a watermelon is among them.
    lone_compound = len(found) == 1 and not english.COLORS.issuperset(found[0].modifiers)
    return lone_compound or any(thing.head.endswith(noun) and thing.head != noun for thing in others)


def _odds(judge: Judge, thing: Referent, modifiers: Sequence[str], head: str, mention: Mention) -> float:
    """The probability that the phrase covers a thing whose name does not match it."""
    unmatched = [word for word in modifiers if not _describes(word, thing)]
    own = [word for word in thing.modifiers if word not in modifiers and word not in english.COLORS]
    # A toy car may be a toy, though a toy box is none.
    if head in english.CATEGORIES and head in thing.modifiers and not thing.stores:
        return _DOUBTFUL
    # A cookie jar is no cookie.
    if any(same_noun(head, word) for word in thing.modifiers) or head in english.COLORS - english.ALSO_A_NOUN:
        return 0
    # A word that cannot be checked may be what tells two things apart.
    if unmatched and (own or not mention.determined or english.COLORS & set(unmatched)):
        return 0
    if same_noun(head, thing.head) and not unmatched:
        return 0
    if head in english.WASTE and not thing.stores:
        return _DOUBTFUL
    odds = _odds_of_kind(judge, thing, own, " ".join([*unmatched, head]))
    # The model is slow to count the less typical members of a category.
    if head in english.CATEGORIES and not thing.stores and _POSSIBLE <= odds < _DOUBTFUL:
        return _DOUBTFUL
    if odds < _SURE:
        return odds
    # Each word must be true of every such thing: all lemons are citrus, but only some are fresh.
    if any(judge.is_a(thing.head, word) < _CERTAIN for word in unmatched):
        return _DOUBTFUL
    # The model calls an orange a tangerine, but less readily than it calls a block a cube.
    is_synonym = head not in english.CATEGORIES and not same_noun(head, thing.head)
    if is_synonym and odds < _CERTAIN and judge.same_thing(singular(thing.head), head) < _LIKELY:
        return _DOUBTFUL
    return odds


def _odds_of_kind(judge: Judge, thing: Referent, own: Sequence[str], asked: str) -> float:
    whole = judge.is_a(" ".join([*own, singular(thing.head)]), asked)
    if not own or whole < _DOUBTFUL or thing.head in english.PACKAGING:
        return whole
    # The first word must not be all that fits: a pine cone is no tree, since a cone is none.
    by_head = judge.is_a(singular(thing.head), asked)
    return min(whole, by_head if min(judge.is_a(word, asked) for word in own) < _SURE else _DOUBTFUL)


def _by_words(thing: Referent, modifiers: Sequence[str], head: str) -> bool:
    # "Everything" leaves out the furniture.
    nouns = {thing.head, thing.alias, *thing.type_words}
    nouns = nouns - english.GENERIC_NOUNS if thing.is_fixture else nouns | english.GENERIC_NOUNS
    if any(same_noun(head, noun) for noun in nouns) and all(_describes(word, thing) for word in modifiers):
        return True
    # "Block 2" and "cup red" put the noun first.
    return (
        bool(modifiers)
        and same_noun(modifiers[-1], thing.head)
        and {*modifiers[:-1], head} <= {*thing.words} - {thing.head}
    )


def _describes(word: str, thing: Referent) -> bool:
    return any(same_noun(word, own) for own in (*thing.words, *thing.type_words))


def _by_modifiers(thing: Referent, words: Sequence[str], determined: bool) -> bool:
    """As in "red on green" and "the milk"; but "the orange" is no orange block."""
    if not all(any(same_noun(word, own) for own in thing.modifiers) for word in words):
        return False
    if words[-1] in english.COLORS:
        return not (determined and words[-1] in english.ALSO_A_NOUN)
    return thing.is_package_of(words[-1]) and (thing.head in english.PACKAGING or not thing.stores)
