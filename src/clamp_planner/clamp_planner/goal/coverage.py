"""Decides what to ask the model about a phrase, beyond the things that have its words in their names.

One name with the word in it does not show that no other thing is meant too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import same_noun, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.likeness import Likeness, in_group, with_quality
from clamp_planner.goal.names import called
from clamp_planner.goal.synonyms import by_other_name
from clamp_planner.goal.things import Referent


@dataclass(frozen=True)
class Coverage:
    mention: Mention
    words: Sequence[str]
    """The mention's, respelled, and less any that are tested in another way."""
    many: bool
    found: Sequence[Referent]
    """The things that have matched by their names."""
    others: Sequence[Referent]
    """The rest of those that could be meant."""
    rivals: Sequence[Mention]
    """The phrases for several things that the request sends elsewhere."""

    def beyond_names(self, judge: Judge | None) -> Likeness:
        namesakes = [thing for thing in self.others if thing.is_described_by(self._noun)]
        nothing_more = Likeness([], [], namesakes)
        is_type = any(self._noun in thing.type_words for thing in self.found)
        if self.found and (len(self.words) == 1 if self._is_generic else is_type):
            return nothing_more
        if judge is None:
            return Likeness([], list(self.others), []) if self._is_in_doubt_unaided() else nothing_more

        is_one_thing = self._is_generic and not (self._means_all and self._noun != "one")
        if is_one_thing or (self.mention.is_place and self._noun in english.WASTE):
            return nothing_more
        if not self._rival_groups and (
            self._noun in english.WASTE or (self._is_generic and len(self.words) == 2)
        ):
            return self._with_quality(judge)
        if self._is_group(judge):
            members = self._in_group(judge)
            if members.sure or not self._may_be_a_name:
                return members
            named = self._by_other_name(judge)
            return named if named.sure else members
        return nothing_more if self.found else self._by_other_name(judge)

    @property
    def _noun(self) -> str:
        return singular(self.words[-1])

    @property
    def _is_generic(self) -> bool:
        return self._noun in english.GENERIC_NOUNS and not self.mention.describes

    @property
    def _means_all(self) -> bool:
        return self.many and self.mention.quantity != "any"

    @property
    def _may_be_a_name(self) -> bool:
        """Only the model took it for a category, and a member that is left out would do no harm."""
        is_listed = self._is_generic or self._noun in english.CATEGORIES or self.mention.describes
        return not (is_listed or self.found or self._means_all)

    @property
    def _rival_groups(self) -> list[str]:
        return [rival.group for rival in self.rivals] if self._means_all else []

    def _is_in_doubt_unaided(self) -> bool:
        is_seen = any(thing.entity and self._noun in thing.entity.phrases for thing in self.found)
        is_by_names = bool(self.found) and not (self._is_generic or is_seen)
        return is_by_names and self._means_all and self._names_cannot_tell()

    def _names_cannot_tell(self) -> bool:
        """Whether the things that have the noun in their names may be only some of those that it covers."""
        noun = self._noun
        if noun in english.CATEGORIES:
            return True
        # "The melons" are more than one honeydew melon, and a watermelon is among them.
        is_lone_compound = len(self.found) == 1 and not english.COLORS.issuperset(self.found[0].modifiers)
        return is_lone_compound or any(
            thing.head.endswith(noun) and thing.head != noun for thing in self.others
        )

    def _is_group(self, judge: Judge) -> bool:
        is_package = any(thing.is_package_of(self._noun) for thing in self.found)
        is_category = self._noun in english.CATEGORIES and not is_package
        if self._is_generic or is_category or self.mention.describes or self._rival_groups:
            return True
        if self.found:
            # Things that differ only by colour or number are all that their noun is used for here.
            are_alike = len(self.found) > 1 and len({thing.kind for thing in self.found}) == 1
            return self._means_all and (not are_alike or self._names_cannot_tell())
        is_in_a_name = any(same_noun(word, thing.head) for thing in self.others for word in self.words)
        return not is_in_a_name and judge.is_group(self.words[-1])

    def _with_quality(self, judge: Judge) -> Likeness:
        quality = self.words[0] if self._is_generic else "rubbish"
        loose = [thing for thing in self.others if not thing.stores]
        return with_quality(
            judge, quality, [t for t in loose if not (quality in english.COLORS and t.colors)]
        )

    def _in_group(self, judge: Judge) -> Likeness:
        elsewhere = [thing for rival in self.rivals for thing in called(rival.words, self.others)]
        colors = english.COLORS.intersection(self.words[:-1])
        miscolored = [
            thing for thing in self.others if colors and thing.colors and colors.isdisjoint(thing.colors)
        ]
        # A fruit bowl is no fruit, and a toolbox is no tool.
        holders = [thing for thing in self.others if thing.stores and self._noun in thing.name]
        free = [thing for thing in self.others if thing not in (*elsewhere, *miscolored, *holders)]
        is_listed = self.mention.describes or self._noun in english.CATEGORIES
        is_broad = is_listed or (self.many and judge.is_group(self.words[-1]))
        likeness = in_group(judge, self.mention.group, self._rival_groups, free, is_broad)
        # If "the fresh fruit" comes out as all the fruit, nothing shows that "fresh" was checked.
        is_qualified = self._noun in english.CATEGORIES and len(self.words) > 1 and not self._rival_groups
        if is_qualified and likeness.sure == in_group(judge, self.words[-1], [], free, is_broad).sure:
            return Likeness([], [*likeness.sure, *likeness.doubtful], likeness.ranked)
        return likeness

    def _by_other_name(self, judge: Judge) -> Likeness:
        likeness = by_other_name(judge, self.mention, self.words, self.others)
        # A word that cannot be checked may be what picks some out of several.
        says_looks = not english.LOOKS.keys().isdisjoint(self.words[:-1])
        is_unchecked = says_looks and not all(thing.looks for thing in likeness.sure)
        takes_each = self._means_all and not self.mention.count
        has_choice = len({thing if takes_each else thing.kind for thing in likeness.sure}) > 1
        if self.many and is_unchecked and has_choice:
            return Likeness([], likeness.sure, likeness.ranked)
        return likeness
