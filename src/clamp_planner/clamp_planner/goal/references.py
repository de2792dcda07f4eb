"""From a noun phrase to the objects that it picks out, or to a refusal that says why not."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from clamp_core.arrays import Floats
from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.grammar.words import is_plural_of, singular
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.matching import NameMatcher
from clamp_planner.goal.spatial import SELECTORS, select
from clamp_planner.goal.things import Referent, listed
from clamp_planner.pddl.model import Atom

Fits = Callable[[Referent], bool]


@dataclass(frozen=True, eq=False)
class Reference:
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


class Referencer:
    """For one instruction, whose earlier phrases bear on the later."""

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
        """`fits` says which things the predicate accepts; `role` words that for a refusal."""
        found, many, selector = self._found(mention, [thing for thing in self._things if fits(thing)])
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
            self._swept += reference.things if many else ()
        else:
            self._maybe += reference.things
        return reference

    def holds(self, atom: Atom) -> bool:
        return atom in self._facts

    def _found(self, mention: Mention, among: Sequence[Referent]) -> tuple[list[Referent], bool, str]:
        """The matches, whether several are meant, and a word that picks one of them."""
        if mention.quantity == "pronoun" or not mention.words:
            raise RefusalError(f"I cannot tell what '{mention.text}' means there. Name it.")
        if thing := self._matcher.named(mention):
            return [thing], False, ""
        *modifiers, head = mention.words
        in_names = {word for thing in self._things for word in thing.words}
        selectors = [word for word in modifiers if word in SELECTORS and word not in in_names]
        modifiers = [word for word in modifiers if word not in selectors]
        # "Scissors" is no plural if a thing has that name.
        plural = head not in in_names and (
            singular(head) != head or any(is_plural_of(head, w) for w in in_names)
        )
        many = mention.quantity != "the" or plural or (head in english.COLLECTIVES and not selectors)
        if selectors and (len(selectors) > 1 or many):
            raise RefusalError(f"I cannot tell which things '{mention.text}' covers. Name them.")
        matches = [
            self._matcher.matching(mention, [*modifiers, noun], among, many)
            for noun in mention.stands_for or [head]
        ]
        found = [thing for thing in self._things if any(thing in things for things in matches)]
        if not found:
            seen = "I see" if any(thing.entity for thing in self._things) else "The objects are"
            message = f"Nothing matches '{mention.text}'. {seen}: {listed(self._things) or 'none'}."
            # In "the bowl somehow" nothing is missing, so there is nothing to search for.
            if any(thing.is_followed_by_more(mention.words) for thing in self._things):
                raise RefusalError(f"{message} Leave out '{head}' if it is no part of a name.")
            raise UnseenError(message)
        return found, many, "".join(selectors)

    def _narrowed(self, mention: Mention, found: list[Referent]) -> list[Referent]:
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
            holds = self._location_test(preposition, place)
            if not (there := [thing for thing in left if holds(thing)]) and left:
                where = f"{preposition.replace('from', 'in or on')} {place.text}"
                if hiding := [t.name for t in self._things if t.is_fixture and t.head in place.words]:
                    raise UnseenError(f"I do not see '{mention.text}' {where}.", hiding)
                raise RefusalError(f"'{mention.text}' is not {where}.")
            left = there
        if not left:
            raise RefusalError(
                f"The instruction rules out everything that '{mention.text}' could mean: {listed(found)}."
            )
        return left

    def picked_out(self, mention: Mention) -> list[Referent]:
        """For a phrase that only describes another, such as an exception or a present place."""
        if mention.quantity == "any" or mention.other:
            raise RefusalError(f"I cannot tell which '{mention.text}' means. Name it.")
        found, many, selector = self._found(mention, self._things)
        found = self._narrowed(mention, found)
        return list(self._counted(mention, self._meant(found, many, selector), many).things)

    def _meant(self, things: list[Referent], many: bool, selector: str) -> list[Referent]:
        """One thing that the speaker could see comes before one that a search has turned up."""
        things = things if many else [thing for thing in things if not thing.found_later] or things
        for moved in (thing for thing in things if selector and thing.handled and not thing.is_fixture):
            raise RefusalError(f"I have moved {moved.name}, so I cannot tell which was {selector}. Name it.")
        return [select(selector, things, self._camera)] if selector else things

    def _location_test(self, preposition: str, place: Mention) -> Fits:
        meanings = ("in", "on", "at") if preposition == "from" else (preposition,)
        if states := [
            state for meaning in meanings for state in self._vocabulary.states(meaning, *place.words)
        ]:
            return lambda thing: Atom(states[0].predicate, (thing.name,)) in self._facts
        senses = [sense for meaning in meanings for sense in self._vocabulary.relations(meaning)]
        places = self.picked_out(place)
        return lambda thing: any(
            sense.atom(thing.name, other.name) in self._facts for sense in senses for other in places
        )

    @staticmethod
    def _counted(mention: Mention, things: list[Referent], many: bool) -> Reference:
        if not many and len(things) > 1:
            raise RefusalError(f"'{mention.text}' could be any of: {listed(things)}. Use one of these names.")
        count = mention.count or len(things)
        if len(things) < count or (len(things) > count and mention.quantity == "all"):
            raise RefusalError(f"'{mention.text}' means {count}, but I find {len(things)}: {listed(things)}.")
        return Reference(
            tuple(things),
            count if count < len(things) else None,
            mention.quantity == "all" and not mention.count,
        )
