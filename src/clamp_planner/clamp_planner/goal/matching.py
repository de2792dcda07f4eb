"""Which objects a noun phrase can mean: by its words first, then by sight, then by a model."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError
from clamp_planner.goal.coverage import also_described, covered_and_doubtful
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import name_words, same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.things import Referent, listed


class NameMatcher:
    def __init__(self, things: Sequence[Referent], judge: Judge | None) -> None:
        self._things = things
        self._judge = judge

    def named(self, mention: Mention) -> Referent | None:
        """The thing whose very name was given, if one's was."""
        for thing in self._things:
            # "The cup", or any one word for a thing that was seen, may be a noun that fits several.
            can_only_be_name = len(thing.words) > 1 or not (mention.determined or thing.entity)
            if mention.tokens == [thing.name] and can_only_be_name:
                return thing
            is_spelled_out = "".join(mention.words) == "".join(name_words(thing.name))
            if is_spelled_out and mention.quantity == "the" and not self._has_numbered_twin(thing):
                return thing if thing.entity is None or thing.words[-1].isdigit() else None
        return None

    def matching(
        self, mention: Mention, words: Sequence[str], among: Sequence[Referent], many: bool
    ) -> list[Referent]:
        """The things that the phrase covers. Raises `RefusalError` if it might cover others too.

        `words` are the mention's, less any that pick by position or size. The model is asked only about
        things that are `among` those given. `many` says whether several things are meant.
        """
        *modifiers, head = words
        noun = singular(head)
        phrase = " ".join([*modifiers, noun])
        # A detector or a model would match "the bowl somehow" by the word that it knows.
        things = [thing for thing in self._things if not thing.is_followed_by_more(words)]
        seen = [thing for thing in things if thing.entity and phrase in thing.entity.phrases]
        found = [thing for thing in self._things if thing in seen or _by_words(thing, modifiers, head)]
        if not found:
            found = [thing for thing in things if _by_modifiers(thing, words, mention.determined)]

        others = [thing for thing in among if thing in things and thing not in found]
        doubtful: list[Referent] = []
        is_type = any(noun in thing.type_words for thing in self._things)
        if noun in english.GENERIC_NOUNS:
            covers_all = many and mention.quantity != "any"
            if self._judge and modifiers and covers_all and found:
                doubtful = also_described(self._judge, modifiers, others)
        elif not is_type and (not found or self._may_cover_more(mention, noun, found, many)):
            if self._judge:
                found, doubtful = covered_and_doubtful(self._judge, mention, modifiers, noun, found, others)
            elif not seen and _names_cannot_tell(noun, found, others):
                doubtful = others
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

    def _has_numbered_twin(self, thing: Referent) -> bool:
        """With a `red_cup_2` about, the words "red cup" do not single out `red_cup`."""
        return any(other.words[:-1] == thing.words and other.words[-1].isdigit() for other in self._things)


def _names_cannot_tell(noun: str, found: Sequence[Referent], others: Sequence[Referent]) -> bool:
    """Whether the things that have the noun in their names may be only some of those that it covers."""
    if noun in english.CATEGORIES:
        return True
    # "The melons" are more than one honeydew melon, and a watermelon is among them.
    lone_compound = len(found) == 1 and not english.COLORS.issuperset(found[0].modifiers)
    return lone_compound or any(thing.head.endswith(noun) and thing.head != noun for thing in others)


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
    return thing.is_package_of(words[-1]) and (thing.head in english.PACKAGING or not thing.stores)
