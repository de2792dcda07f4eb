"""Which objects a noun phrase can mean: by its words first, then by sight, then by a model."""

from collections.abc import Sequence

from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import name_words, same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.likeness import Likeness, by_other_name, in_group, might_name, respelled, with_quality
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.things import Referent, either, listed

_MOST_OPTIONS = 6


class NoMatchError(UnseenError):
    """Nothing is called by a phrase, which may have taken in words that are no part of a name."""

    def __init__(self, message: str, mention: Mention) -> None:
        super().__init__(message)
        self.mention = mention


class NameMatcher:
    def __init__(self, things: Sequence[Referent], judge: Judge | None, asker: Asker) -> None:
        self._things = things
        self._judge = judge
        self._asker = asker
        self.sorted_into: Sequence[Mention] = ()
        """The phrases for several things that the request sends to different places."""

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

    def by_words(self, words: Sequence[str], determined: bool = True) -> list[Referent]:
        """The things that have those words in their names, or were seen to fit them."""
        *modifiers, head = words
        phrase = " ".join([*modifiers, singular(head)])
        # A detector would match "the bowl somehow" by the word that it knows.
        things = [thing for thing in self._things if not thing.is_followed_by_more(words)]
        seen = [thing for thing in things if thing.entity and phrase in thing.entity.phrases]
        found = [thing for thing in self._things if thing in seen or _by_words(thing, modifiers, head)]
        return found or [thing for thing in things if _by_modifiers(thing, words, determined)]

    def might_name(self, mention: Mention, things: Sequence[Referent], has_rival: bool) -> list[Referent]:
        """Those that the phrase could be a loose name for. It is for where other signs agree."""
        if self._judge is None or not things:
            return []
        words = [respelled(self._judge, word, self._things) for word in mention.words]
        return might_name(self._judge, words, things, has_rival)

    def matching(
        self, mention: Mention, words: Sequence[str], among: Sequence[Referent], many: bool
    ) -> list[Referent]:
        """The things that the phrase covers. Where that is in doubt, the person is asked.

        `words` are the mention's, less any that pick by position or size. The model is asked only about
        things that are `among` those given. `many` says whether several things are meant.
        """
        found = [] if mention.describes else self.by_words(words, mention.determined)
        if not found and mention.is_place and (english.BINS - {"recycling"}).issuperset(words):
            found = [thing for thing in among if thing.is_bin and "recycling" not in thing.words]
        if self._judge and not found and not mention.describes:
            words = [respelled(self._judge, word, self._things) for word in words]
            found = self.by_words(words, mention.determined)
        # A glass bottle is not "the glass" that something can be put in, nor a trash can "the trash" to move.
        if self._judge and not any(thing in among or same_noun(words[-1], thing.head) for thing in found):
            found = []
        if self._judge and many and words[-1] in english.WASTE:
            found = []
        # With "paper in the bin, and bags in the chest", a paper bag is a bag.
        nouns = {singular(other.words[-1]) for other in self.sorted_into} - {singular(words[-1])}
        if mention in self.sorted_into:
            found = [thing for thing in found if singular(thing.head) not in nouns]
        others = [thing for thing in among if thing not in found]
        sure, doubtful, ranked = self._beyond_names(mention, words, found, others, many)
        found += sure
        if not found:
            found = self._ask_what_is_meant(mention, doubtful if many and doubtful else ranked, many)
        elif doubtful and mention.quantity != "any":
            found += self._ask_whether_covered(mention, doubtful) if many else doubtful
        return [thing for thing in self._things if thing in found]

    def _beyond_names(
        self,
        mention: Mention,
        words: Sequence[str],
        found: Sequence[Referent],
        others: Sequence[Referent],
        many: bool,
    ) -> Likeness:
        """What else the phrase covers. One name with the word in it does not show that no other is meant."""
        noun = singular(words[-1])
        namesakes = [thing for thing in others if any(same_noun(noun, word) for word in thing.words)]
        nothing_more = Likeness([], [], namesakes)
        is_generic = noun in english.GENERIC_NOUNS and not mention.describes
        is_type = any(noun in thing.type_words for thing in self._things)
        means_all = many and mention.quantity != "any"
        if found and (len(words) == 1 if is_generic else is_type):
            return nothing_more
        is_category = noun in english.CATEGORIES and not any(thing.is_package_of(noun) for thing in found)
        rivals = [other.group for other in self.sorted_into if other is not mention] if means_all else []
        if self._judge is None:
            is_seen = any(t.entity and t.entity.phrases and noun in t.entity.phrases for t in found)
            in_doubt = (
                found
                and means_all
                and not (is_generic or is_seen)
                and _names_cannot_tell(noun, found, others)
            )
            return Likeness([], list(others), []) if in_doubt else nothing_more
        if (is_generic and not (means_all and noun != "one")) or (mention.is_place and noun in english.WASTE):
            return nothing_more
        if not rivals and (noun in english.WASTE or (is_generic and len(words) == 2)):
            quality = words[0] if is_generic else "rubbish"
            unknown = [t for t in others if not (t.stores or (quality in english.COLORS and t.colors))]
            return with_quality(self._judge, quality, unknown)
        if found and not (
            is_generic or is_category or (means_all and self._may_have_more(noun, found, others, rivals))
        ):
            return nothing_more
        is_in_a_name = any(same_noun(word, thing.head) for thing in others for word in words)
        is_known_group = is_generic or is_category or mention.describes or found or rivals
        if is_known_group or (not is_in_a_name and self._judge.is_group(words[-1])):
            return self._in_group(self._judge, mention, words, others, rivals)
        likeness = by_other_name(self._judge, words, others, mention.is_place)
        # A word that cannot be checked may be what picks some out of several.
        unchecked = [w for w in words[:-1] if w in english.LOOKS and not all(t.looks for t in likeness.sure)]
        has_choice = (
            len({thing.kind if not means_all or mention.count else thing for thing in likeness.sure}) > 1
        )
        return Likeness([], likeness.sure, likeness.ranked) if many and unchecked and has_choice else likeness

    def _in_group(
        self,
        judge: Judge,
        mention: Mention,
        words: Sequence[str],
        others: Sequence[Referent],
        rivals: list[str],
    ) -> Likeness:
        elsewhere = [
            t for other in self.sorted_into if other is not mention for t in self.by_words(other.words)
        ]
        is_broad = mention.describes or singular(words[-1]) in english.CATEGORIES or judge.is_group(words[-1])
        colors = english.COLORS.intersection(words[:-1])
        free = [
            t
            for t in others
            if t not in elsewhere and not (colors and t.colors and colors.isdisjoint(t.colors))
        ]
        likeness = in_group(judge, mention.group, rivals, free, is_broad)
        # A fruit bowl is no fruit, and a bin is no rubbish.
        holders = [thing for thing in free if thing.stores and singular(words[-1]) in thing.name]
        return Likeness(*([thing for thing in things if thing not in holders] for things in likeness))

    def _may_have_more(
        self, noun: str, found: Sequence[Referent], others: Sequence[Referent], rivals: Sequence[str]
    ) -> bool:
        """Things that differ only by colour or number are all that their noun is used for here."""
        are_alike = len(found) > 1 and len({thing.kind for thing in found}) == 1
        return bool(rivals) or not are_alike or _names_cannot_tell(noun, found, others)

    def _ask_what_is_meant(self, mention: Mention, likely: Sequence[Referent], many: bool) -> list[Referent]:
        seen = "I see" if any(thing.entity for thing in self._things) else "The objects are"
        message = f"Nothing matches '{mention.text}'. {seen}: {listed(self._things) or 'none'}."
        if any(thing.is_followed_by_more(mention.words) for thing in self._things):
            message += f" Leave out '{mention.words[-1]}' if it is no part of a name."
        doubt = NoMatchError(message, mention)
        groups: dict[str, list[Referent]] = {}
        for thing in likely:
            groups.setdefault(thing.spoken_name if many else thing.name, []).append(thing)
        offered = list(groups.values())[:_MOST_OPTIONS]
        if not offered:
            raise doubt
        options = [" and ".join(thing.name for thing in group) for group in offered]
        return offered[
            self._asker.choose(doubt, f"By '{mention.text}', do you mean {either(options)}?", options)
        ]

    def _ask_whether_covered(self, mention: Mention, doubtful: Sequence[Referent]) -> list[Referent]:
        doubt = RefusalError(f"I cannot tell whether '{mention.text}' covers {listed(doubtful)}. Use names.")
        if len(doubtful) > _MOST_OPTIONS:
            raise doubt
        return [t for t in doubtful if self._asker.is_so(doubt, f"Does '{mention.text}' include {t.name}?")]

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
    # "The keys" may be a key ring.
    if thing.head in english.COLLECTIONS and singular(words[-1]) != words[-1]:
        return True
    return thing.is_package_of(words[-1]) and (thing.head in english.PACKAGING or not thing.stores)
