"""From a noun phrase to the objects that it picks out, or to a refusal that says why not."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.goal.grammar.words import is_plural_of, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.matching import NameMatcher
from clamp_planner.goal.spatial import select
from clamp_planner.goal.things import Referent, listed
from clamp_planner.pddl.model import Atom

Fits = Callable[[Referent], bool]


@dataclass(frozen=True, eq=False)
class Reference:
    """The things that one noun phrase picks out."""

    things: tuple[Referent, ...]
    choose: int | None = None
    """Any this many of them will do; None means all."""
    sweeping: bool = False
    """An "all" or "every" took them in, without naming or counting them."""
    indefinite: bool = False
    """As "a pen" and "two pens" are, even when there are no more to choose from."""
    rivals: int = 0
    """How many others a word such as "leftmost" has set aside."""
    named_by_contents: tuple[Referent, ...] = ()
    """Such as a carton that was called "the milk"."""

    @property
    def count(self) -> int:
        """How many things the phrase asks for."""
        return self.choose or len(self.things)


class _Matches(NamedTuple):
    things: list[Referent]
    many: bool = False
    """Whether the phrase means several things."""
    selector: str | None = None
    """A word such as "leftmost" that picks one of them."""


class Referencer:
    """Resolves the noun phrases of one instruction, in which earlier phrases bear on later ones."""

    def __init__(
        self,
        things: Sequence[Referent],
        facts: frozenset[Atom],
        camera: Floats,
        vocabulary: Vocabulary,
        judge: Judge | None,
    ) -> None:
        self._things = things
        self._facts = facts
        self._camera = camera
        self._vocabulary = vocabulary
        self._matcher = NameMatcher(things, judge)
        self._named: list[Referent] = []
        self._maybe: list[Referent] = []
        """Those among which an indefinite phrase has yet to choose."""
        self._swept: list[Referent] = []
        """Those that an "all" or a plural has taken in."""

    def refer(self, mention: Mention, fits: Fits, role: str) -> Reference:
        """The things that the phrase picks out.

        `fits` says which things the predicate accepts, and `role` words that for a refusal.
        Raises `UnseenError` if nothing matches, and `RefusalError` if it is not clear what does.
        """
        found, many, selector = self._matches(mention, [thing for thing in self._things if fits(thing)])
        found = self._narrowed(mention, found)
        usable = [thing for thing in found if fits(thing)]
        vague = singular(mention.words[-1]) in english.GENERIC_NOUNS
        if not usable or (many and not vague and mention.quantity != "any" and usable != found):
            unfit = ", ".join(f"{thing.name} ({thing.type})" for thing in found if thing not in usable)
            raise RefusalError(f"'{mention.text}' means {unfit}, which cannot be {role}.")
        reference = self._counted(mention, self._meant(usable, many, selector), many)
        reference = replace(
            reference,
            indefinite=mention.quantity == "any",
            rivals=len(usable) - len(reference.things),
            named_by_contents=tuple(t for t in reference.things if t.is_package_of(mention.words[-1])),
        )
        if reference.choose is None:
            self._named += reference.things
            if many:
                self._swept += reference.things
        else:
            self._maybe += reference.things
        return reference

    def note_named(self, names: Collection[str]) -> None:
        """Makes a later "other" or "another" leave out these things."""
        self._named += [thing for thing in self._things if thing.name in names]

    def holds(self, atom: Atom) -> bool:
        """Whether the fact was true when the instruction was given."""
        return atom in self._facts

    def is_related(self, thing: Referent, senses: Sequence[Sense], places: Sequence[Referent]) -> bool:
        """Whether the thing stood in any of these relations to any of the places."""
        return any(self.holds(sense.atom(thing.name, place.name)) for sense in senses for place in places)

    def _matches(self, mention: Mention, among: Sequence[Referent]) -> _Matches:
        if mention.quantity == "pronoun" or not mention.words:
            raise RefusalError(f"I cannot tell what '{mention.text}' means there. Name it.")
        if thing := self._matcher.named(mention):
            return _Matches([thing])
        *modifiers, head = mention.words
        in_names = {word for thing in self._things for word in thing.words}
        selectors = [word for word in modifiers if word in english.SELECTORS and word not in in_names]
        modifiers = [word for word in modifiers if word not in selectors]
        # "Scissors" is no plural if a thing has that name.
        plural = head not in in_names and (
            singular(head) != head or any(is_plural_of(head, w) for w in in_names)
        )
        many = mention.quantity != "the" or plural or (head in english.COLLECTIVES and not selectors)
        if selectors and (len(selectors) > 1 or many):
            raise RefusalError(f"I cannot tell which things '{mention.text}' covers. Name them.")
        matched: list[Referent] = []
        for noun in mention.stands_for or [head]:
            matched += self._matcher.matching(mention, [*modifiers, noun], among, many)
        if not matched:
            raise self._nothing_matches(mention)
        found = [thing for thing in self._things if thing in matched]
        return _Matches(found, many, selectors[0] if selectors else None)

    def _nothing_matches(self, mention: Mention) -> RefusalError:
        seen = "I see" if any(thing.entity for thing in self._things) else "The objects are"
        message = f"Nothing matches '{mention.text}'. {seen}: {listed(self._things) or 'none'}."
        # In "the bowl somehow" nothing is missing, so there is nothing to search for.
        if any(thing.is_followed_by_more(mention.words) for thing in self._things):
            return RefusalError(f"{message} Leave out '{mention.words[-1]}' if it is no part of a name.")
        return UnseenError(message)

    def _narrowed(self, mention: Mention, found: list[Referent]) -> list[Referent]:
        """Leaves out what "other", the exceptions and the present place of the phrase rule out."""
        left = [thing for thing in found if not (mention.other and thing in self._named)]
        if mention.other and (left == found or any(thing in self._maybe for thing in left)):
            raise RefusalError(f"I cannot tell which '{mention.text}' leaves out. Name that one first.")
        for exception in mention.excluded:
            ruled_out = self.picked_out(exception)
            if any(thing in self._swept for thing in ruled_out):
                raise RefusalError(
                    f"Put the exception of '{exception.text}' right after the things that it is among."
                )
            if exception.listed and not any(thing in found for thing in ruled_out):
                raise RefusalError(
                    f"I cannot tell whether '{exception.text}' is left out or added. Use two sentences."
                )
            left = [thing for thing in left if thing not in ruled_out]
        for preposition, place in mention.located:
            there = self._those_at(left, preposition, place)
            if left and not there:
                raise self._not_there(mention, preposition, place)
            left = there
        if not left:
            raise RefusalError(
                f"The instruction rules out everything that '{mention.text}' could mean: {listed(found)}."
            )
        return left

    def picked_out(self, mention: Mention) -> list[Referent]:
        """The things meant by a phrase that only describes another, as an exception or a place does."""
        if mention.quantity == "any" or mention.other:
            raise RefusalError(f"I cannot tell which '{mention.text}' means. Name it.")
        found, many, selector = self._matches(mention, self._things)
        found = self._narrowed(mention, found)
        return list(self._counted(mention, self._meant(found, many, selector), many).things)

    def _meant(self, things: list[Referent], many: bool, selector: str | None) -> list[Referent]:
        # One thing that the speaker could see comes before one that a search has turned up.
        seen_at_first = [thing for thing in things if not thing.found_later]
        if seen_at_first and not many:
            things = seen_at_first
        if selector is None:
            return things
        moved = [thing.name for thing in things if thing.handled and not thing.is_fixture]
        if moved:
            raise RefusalError(f"I have moved {moved[0]}, so I cannot tell which was {selector}. Name it.")
        return [select(selector, things, self._camera)]

    def _those_at(self, things: list[Referent], preposition: str, place: Mention) -> list[Referent]:
        meanings = ("in", "on", "at") if preposition == "from" else (preposition,)
        for meaning in meanings:
            # A state such as `on-table` has the place in its name.
            if states := self._vocabulary.states(meaning, *place.words):
                return [thing for thing in things if self.holds(Atom(states[0].predicate, (thing.name,)))]
        senses = [sense for meaning in meanings for sense in self._vocabulary.relations(meaning)]
        places = self.picked_out(place)
        return [thing for thing in things if self.is_related(thing, senses, places)]

    def _not_there(self, mention: Mention, preposition: str, place: Mention) -> RefusalError:
        where = f"in or on {place.text}" if preposition == "from" else f"{preposition} {place.text}"
        hiding = [thing.name for thing in self._things if thing.is_fixture and thing.head in place.words]
        if hiding:
            return UnseenError(f"I do not see '{mention.text}' {where}.", hiding)
        return RefusalError(f"'{mention.text}' is not {where}.")

    @staticmethod
    def _counted(mention: Mention, things: list[Referent], many: bool) -> Reference:
        if not many and len(things) > 1:
            raise RefusalError(f"'{mention.text}' could be any of: {listed(things)}. Use one of these names.")
        count = mention.count or len(things)
        if len(things) < count or (len(things) > count and mention.quantity == "all"):
            raise RefusalError(f"'{mention.text}' means {count}, but I find {len(things)}: {listed(things)}.")
        return Reference(
            tuple(things),
            choose=count if count < len(things) else None,
            sweeping=mention.quantity == "all" and not mention.count,
        )
