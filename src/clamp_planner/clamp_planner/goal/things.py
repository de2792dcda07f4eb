"""Which objects a noun phrase can mean: by its words first, then by sight, then by a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from clamp_core.errors import RefusalError
from clamp_core.scene import Entity
from clamp_planner.goal import english
from clamp_planner.goal.chunks import Mention
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.words import name_words, same_noun, singular

_SURE = 0.8
_DOUBTFUL = 0.35


@dataclass(frozen=True)
class Thing:
    name: str
    type: str
    type_words: frozenset[str] = frozenset()
    """Its type and those above it."""
    stores: bool = False
    """Whether things can be put in it."""
    entity: Entity | None = None
    alias: str = ""
    found_later: bool = False
    """It was out of sight when the instruction was given."""
    handled: bool = False
    """The robot has been at it since then."""

    @property
    def is_fixture(self) -> bool:
        return self.entity is not None and self.entity.kind == "fixture"

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(word for word in name_words(self.name) if word != "of")

    @property
    def head(self) -> str:
        """The noun: the can of `soda_can_2` and of `can_of_soda`, and the block of `block_red`."""
        words = name_words(self.name.replace("-", "_").split("_of_")[0])
        nouns = [word for word in words if len(word) > 1 and not word.isdigit()]
        plain = [word for word in nouns if word not in english.COLORS]
        return (plain or nouns or words or (self.name,))[-1]

    @property
    def modifiers(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if word != self.head and not word.isdigit())


class Matcher:
    def __init__(self, things: Sequence[Thing], judge: Judge | None) -> None:
        self._things = things
        self._judge = judge

    def named(self, mention: Mention) -> Thing | None:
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
        self, mention: Mention, words: Sequence[str], among: Sequence[Thing], many: bool
    ) -> list[Thing]:
        """`words` are the mention's, less any that pick by position or size."""
        *modifiers, head = words
        phrase = " ".join([*modifiers, singular(head)])
        found = [
            t
            for t in self._things
            if _by_words(t, modifiers, head) or (t.entity and phrase in t.entity.phrases)
        ]
        found = found or [t for t in self._things if _by_modifiers(t, words, mention.determined)]
        # A namer may call one block a cube, so "all the blocks" cannot rest on words alone.
        uncertain = [t for t in among if t not in found and (not found or (many and t.entity))]
        generic = singular(head) in english.GENERIC_NOUNS or any(
            singular(head) in t.type_words for t in self._things
        )
        if self._judge and not generic:
            odds = {
                thing.name: self._odds(self._judge, thing, modifiers, singular(head), mention)
                for thing in uncertain
            }
            found += [thing for thing in uncertain if odds[thing.name] >= _SURE]
            doubtful = [name for name, p in odds.items() if _DOUBTFUL <= p < _SURE]
            if doubtful and found and mention.quantity != "any":
                raise RefusalError(
                    f"I cannot tell whether '{mention.text}' covers {', '.join(doubtful)}. Use names."
                )
        return [thing for thing in self._things if thing in found]

    @staticmethod
    def _odds(judge: Judge, thing: Thing, modifiers: Sequence[str], head: str, mention: Mention) -> float:
        unmatched = [word for word in modifiers if not _describes(word, thing)]
        own = [word for word in thing.modifiers if word not in modifiers and word not in english.COLORS]
        # A cookie jar is no cookie, and a word that cannot be checked may be what tells two things apart.
        if (
            any(same_noun(head, word) for word in thing.modifiers)
            or head in english.COLORS - english.ALSO_A_NOUN
        ):
            return 0
        if unmatched and (own or not mention.determined or english.COLORS & set(unmatched)):
            return 0
        asked = " ".join([*unmatched, head])
        if same_noun(head, thing.head):
            # "The ripe banana" is more than a name says; "the trash bin" is not.
            return (
                min(judge.is_a(thing.head, asked), judge.is_a(thing.head, unmatched[-1])) if unmatched else 0
            )
        whole = judge.is_a(" ".join([*own, singular(thing.head)]), asked)
        if not own or whole < _DOUBTFUL or thing.head in english.PACKAGING:
            return whole
        # The first word must not be all that fits: a pine cone is no tree, since a cone is none.
        by_head = judge.is_a(singular(thing.head), asked)
        return min(whole, by_head if min(judge.is_a(word, asked) for word in own) < _SURE else _DOUBTFUL)


def _by_words(thing: Thing, modifiers: Sequence[str], head: str) -> bool:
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


def _describes(word: str, thing: Thing) -> bool:
    return any(same_noun(word, own) for own in (*thing.words, *thing.type_words))


def _by_modifiers(thing: Thing, words: Sequence[str], determined: bool) -> bool:
    """As in "red on green" and "the milk"; but "the orange" is no orange block."""
    if not all(any(same_noun(word, own) for own in thing.modifiers) for word in words):
        return False
    if words[-1] in english.COLORS:
        return not (determined and words[-1] in english.ALSO_A_NOUN)
    return thing.head in english.PACKAGING or (
        thing.head in english.PACKAGING_OR_STORAGE and not thing.stores
    )
