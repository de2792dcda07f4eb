"""What the nouns and adjectives of a phrase could mean, before its place, exceptions and number count."""

from collections.abc import Sequence
from typing import NamedTuple

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import is_plural_of, singular
from clamp_planner.goal.matching import NameMatcher
from clamp_planner.goal.names import called, is_in_name, named
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent, listed


class Matches(NamedTuple):
    things: list[Referent]
    many: bool = False
    """Whether the phrase means several things."""
    selector: str | None = None
    """A word such as "leftmost" that picks one of them."""


class Nouns:
    """Sorts a phrase's words into those that name, those that a fact tests, and those that select."""

    def __init__(self, setting: Setting, matcher: NameMatcher) -> None:
        self._setting = setting
        self._things = setting.things
        self._matcher = matcher
        self._matched: dict[Mention, Matches] = {}

    def names_something(self, mention: Mention) -> bool:
        nouns = [word for word in mention.words if word not in english.SELECTORS] or mention.words
        return not nouns or bool(named(mention, self._things) or called(nouns, self._things))

    def matches(self, mention: Mention, among: Sequence[Referent]) -> Matches:
        """A phrase is matched once, so that no question is put twice."""
        if mention not in self._matched:
            self._matched[mention] = (self._match_any if mention.alternatives else self._match)(
                mention, among
            )
        return self._matched[mention]

    def _match_any(self, mention: Mention, among: Sequence[Referent]) -> Matches:
        """Of "a book or a magazine", one may be absent."""
        options = [mention, *mention.alternatives]
        present = [option for option in options if self.names_something(option)] or options[:1]
        found = [thing for option in present for thing in self._match(option, among).things]
        return Matches([thing for thing in self._things if thing in found], many=True)

    def _match(self, mention: Mention, among: Sequence[Referent]) -> Matches:
        if mention.quantity == "pronoun" or not mention.words:
            raise RefusalError(f"I cannot tell what '{mention.text}' means there. Name it.")
        if thing := named(mention, self._things):
            return Matches([thing])
        if mention.describes:
            return Matches(self._matcher.matching(mention, mention.words, among, many=True), many=True)
        *modifiers, head = mention.words
        in_full = called(mention.words, self._things)
        is_part = head in english.PARTS and mention.is_place
        is_portion = singular(head) in english.PORTIONS and " of " in mention.text
        if modifiers and (is_part or is_portion) and self._setting.judge and not in_full:
            *modifiers, head = modifiers
        in_names = {word for thing in self._things for word in thing.words}
        free = [word for word in modifiers if word not in in_names]
        selectors = [word for word in modifiers if word in english.SELECTORS]
        if any(thing.entity for thing in self._things):
            selectors = [word for word in selectors if not is_in_name(word, head, self._things)]
        else:
            # With no camera, a word of position or size is one more that only a name can confirm.
            selectors = [word for word in selectors if word in free and self._setting.judge is None]
        tests = {word: test for word in free if mention.determined and (test := self._setting.test_for(word))}
        modifiers = [word for word in modifiers if word not in (*selectors, *tests)]
        # "Scissors" is no plural if a thing has that name.
        plural = head not in in_names and (
            singular(head) != head or any(is_plural_of(head, w) for w in in_names)
        )
        many = mention.quantity != "the" or plural or (head in english.COLLECTIVES and not selectors)
        many = (
            many or mention in self._matcher.sorted_into or (head in english.WASTE and not mention.is_place)
        )
        if selectors and (len(selectors) > 1 or many):
            raise RefusalError(f"I cannot tell which things '{mention.text}' covers. Name them.")
        matched: list[Referent] = []
        nouns = [noun for noun in mention.stands_for if called([*modifiers, noun], self._things)]
        for noun in nouns or mention.stands_for[-1:] or [head]:
            matched += self._matcher.matching(mention, [*modifiers, noun], among, many)
        found = [t for t in self._things if t in matched and all(test(t) for test in tests.values())]
        if not found:
            raise RefusalError(f"'{mention.text}' is true of none of: {listed(matched)}.")
        return Matches(found, many, selectors[0] if selectors else None)
