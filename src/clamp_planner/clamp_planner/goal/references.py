"""From a noun phrase to the objects that it picks out, or to a question or a refusal."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from clamp_core.errors import RefusalError, UnseenError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.words import same_noun, singular
from clamp_planner.goal.matching import NameMatcher
from clamp_planner.goal.names import called, likeliest_first, nearly_called, perhaps_called
from clamp_planner.goal.nouns import Nouns
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.spatial import (
    at_middle_of_table,
    names_middle_of_table,
    nearest_to,
    select,
    told_apart,
)
from clamp_planner.goal.things import Referent, either, listed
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


class Referencer:
    """Resolves the noun phrases of one instruction, in which earlier phrases bear on later ones."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._things = setting.things
        self._asker = setting.asker
        self.matcher = NameMatcher(setting.things, setting.judge, setting.asker)
        self._nouns = Nouns(setting, self.matcher)
        self._named: list[Referent] = []
        self._maybe: list[Referent] = []
        """Those among which an indefinite phrase has yet to choose."""
        self._swept: list[Referent] = []
        """Those that an "all" or a plural has taken in."""

    def refer(self, mention: Mention, fits: Fits, role: str, preferred: Sequence[Fits] = ()) -> Reference:
        """The things that the phrase picks out.

        `fits` says which things the predicate accepts, and `role` words that for a refusal. Each of
        `preferred` narrows them down, unless it would leave none.
        Raises `UnseenError` if nothing matches, and `RefusalError` if it is not clear what does.
        """
        fitting = [thing for thing in self._things if fits(thing)]
        if thing := self._known_by_its_place(mention, fitting):
            found, many, selector = [thing], False, None
        else:
            found, many, selector = self._nouns.matches(mention, fitting)
            found = self._narrowed(mention, found, many)
        usable = [thing for thing in found if fits(thing)]
        vague = singular(mention.words[-1]) in english.GENERIC_NOUNS
        if not usable or (many and not vague and mention.quantity != "any" and usable != found):
            unfit = ", ".join(f"{thing.name} ({thing.type})" for thing in found if thing not in usable)
            raise RefusalError(f"'{mention.text}' means {unfit}, which cannot be {role}.")
        if not selector and (not many or mention.quantity == "any"):
            for is_preferred in preferred:
                usable = list(filter(is_preferred, usable)) or usable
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

    def candidates(self, mention: Mention, fits: Fits) -> list[Referent]:
        """What its nouns could mean, before where things are is taken into account."""
        return self._nouns.matches(mention, list(filter(fits, self._things))).things

    def picked_out(self, mention: Mention) -> list[Referent]:
        """The things meant by a phrase that only describes another, as an exception or a place does."""
        if mention.quantity == "any" or mention.other:
            raise RefusalError(f"I cannot tell which '{mention.text}' means. Name it.")
        found, many, selector = self._nouns.matches(mention, self._things)
        found = self._narrowed(mention, found, many)
        return list(self._counted(mention, self._meant(found, many, selector), many).things)

    def pair_named(self, mention: Mention) -> list[Referent]:
        """The two things after "between"."""
        if mention.quantity == "pronoun" or (mention.partner and mention.partner.quantity == "pronoun"):
            raise RefusalError(f"I cannot tell what 'between {mention.text}' means. Name both things.")
        things = self.picked_out(mention)
        if mention.partner:
            things += self.picked_out(mention.partner)
        if len(set(things)) != 2 or len(things) != 2:
            raise RefusalError(f"'between' takes two things, but I find: {listed(things)}. Name the two.")
        return things

    def note_named(self, names: Collection[str]) -> None:
        """Makes a later "other" or "another" leave out these things."""
        self._named += [thing for thing in self._things if thing.name in names]

    def one_of(self, doubt: RefusalError, said: str, things: Sequence[Referent]) -> Referent:
        """Asks the person which is meant."""
        things = likeliest_first(things, said)
        options = told_apart(things, self._setting.camera)
        return things[
            self._asker.choose(doubt, f"Which do you mean by '{said}': {either(options)}?", options)
        ]

    def those_at(self, things: Sequence[Referent], preposition: str, place: Mention) -> list[Referent]:
        """Those that are at anything which the phrase may name. Their being there tells which it is."""
        setting = self._setting
        if self._is_middle_of_table(preposition, place):
            return at_middle_of_table(things, setting.camera)
        if states := setting.states_naming(preposition, place):
            return [thing for thing in things if setting.is_in_state(thing, states)]
        senses = setting.senses_of(preposition)
        if preposition == "between":
            ends = [end.name for end in self.pair_named(place)]
            return [
                t for t in things if any(setting.holds(Atom(s.predicate, (t.name, *ends))) for s in senses)
            ]
        is_named = self._nouns.names_something(place)
        if is_named:
            found, many, selector = self._nouns.matches(place, self._things)
            places = self._meant(self._narrowed(place, found, many), many, selector)
            if there := [thing for thing in things if setting.is_related(thing, senses, places)]:
                return there
        else:
            near = nearly_called(place.words, self._things)
            taken = [each for each in near if any(setting.is_related(t, senses, [each]) for t in things)]
            if taken:
                doubt = RefusalError(f"Nothing is plainly '{place.text}'.")
                meant = self.one_of(doubt, place.text, taken)
                return [thing for thing in things if setting.is_related(thing, senses, [meant])]
        # People call a desk a table. With a table in the room too, that takes a surer sign.
        present = [
            other for other in self._things if any(setting.is_related(t, senses, [other]) for t in things)
        ]
        if is_named:
            present = [each for each in present if len(things) == 1 and not setting.is_movable(each)]
        places = self.matcher.might_name(place, present, has_rival=is_named)
        if places and len(things) > 1 and any(each.entity for each in places):
            # The camera saw no such place, and the model knows only a rough name. That must not choose.
            places = [self.one_of(RefusalError(f"Nothing is plainly '{place.text}'."), place.text, places)]
        if not (places or is_named) and preposition == "from" and self._is_misnamed(place, things, present):
            return list(things)
        return [thing for thing in things if setting.is_related(thing, senses, places)]

    def _is_middle_of_table(self, preposition: str, place: Mention) -> bool:
        is_seen = any(thing.entity for thing in self._things)
        return is_seen and preposition in ("from", "in", "on", "at") and names_middle_of_table(place.words)

    def _known_by_its_place(self, mention: Mention, among: Sequence[Referent]) -> Referent | None:
        """Asks about a thing that looks only roughly as was said, if no surer one is in the place."""
        is_one = mention.quantity == "the" and not (mention.is_plural or mention.other or mention.excluded)
        if not (is_one and mention.located and mention.words) or mention.not_located or mention.holding:
            return None
        sure = called(mention.words, among)
        doubtful = [thing for thing in perhaps_called(mention.words, among) if thing not in sure]
        if not doubtful or not english.SELECTORS.keys().isdisjoint(mention.words):
            return None
        there = [*sure, *doubtful]
        for preposition, place in mention.located:
            sure = sure and self.those_at(sure, preposition, place)
            there = there and self._one_at(there, preposition, place)
        if sure or not there or not set(there) <= set(doubtful):
            return None
        doubt = RefusalError(f"Nothing that is plainly '{mention.text}' is in that place.")
        return self.one_of(doubt, mention.text, there)

    def _one_at(self, things: Sequence[Referent], preposition: str, place: Mention) -> list[Referent]:
        """As `those_at`, for a phrase that means one thing. People say "next to" of the nearest."""
        if preposition == "next to" and all(thing.entity for thing in things) and place.words:
            is_named = self._nouns.names_something(place)
            if is_named or nearly_called(place.words, self._things):
                found, many, selector = self._nouns.matches(place, self._things)
                places = self._meant(self._narrowed(place, found, many), many, selector)
                senses = self._setting.senses_of("from")
                apart = [thing for thing in things if not self._setting.is_related(thing, senses, places)]
                return nearest_to(apart, places)
        return self.those_at(things, preposition, place)

    def _is_misnamed(self, source: Mention, things: Sequence[Referent], places: Sequence[Referent]) -> bool:
        """Whether furniture that is not here must mean the piece that the only such thing lies on.

        A problem file lists all that there is. A camera may have missed both the source and a second thing.
        """
        judge = self._setting.judge
        if judge is None or len(things) != 1 or len(places) != 1 or any(t.entity for t in self._things):
            return False
        place = places[0]
        if place.stores or place.looks or self._setting.is_movable(place):
            return False
        *modifiers, noun = source.words
        said = modifiers[-1] if modifiers and noun in english.PARTS else noun
        return judge.is_furniture(singular(said)) and judge.is_furniture(place.kind)

    def those_holding(self, things: Sequence[Referent], content: Mention) -> list[Referent]:
        inside = self.candidates(content, self._setting.is_movable)
        senses = self._setting.senses_of("from")
        needed = content.count or (len(inside) if content.is_plural and content.determined else 1)
        return [
            t for t in things if sum(self._setting.is_related(each, senses, [t]) for each in inside) >= needed
        ]

    def _narrowed(self, mention: Mention, found: list[Referent], many: bool) -> list[Referent]:
        """Leaves out what "other", the exceptions, and the phrase's place and contents rule out."""
        left = [thing for thing in found if not (mention.other and thing in self._named)]
        if mention.other and left == found:
            # As in "the red bowl, no, the other bowl", of which only the last is restated.
            left = [thing for thing in found if thing.spoken_name not in self._setting.said] or found
        has_no_first = left == found and len(found) > 1
        is_unclear = has_no_first or any(thing in self._maybe for thing in left)
        if mention.other and mention not in self.matcher.sorted_into and is_unclear:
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
        means_all = many and mention.quantity != "any" and not mention.count
        for preposition, place in mention.located:
            left = left and self._located(mention, left, preposition, place, means_all)
        for preposition, place in mention.not_located:
            there = (self.those_at if many else self._one_at)(left, preposition, place)
            if not (there or self._setting.states_naming(preposition, place)):
                there = self._at_place_asked_about(left, preposition, place)
            left = [thing for thing in left if thing not in there]
        for content in mention.holding:
            reason = f"I see no '{mention.text}' with {content.text} in or on it."
            left = left and (self.those_holding(left, content) or self._anyway(mention, left, reason))
        if not left:
            raise RefusalError(
                f"The instruction rules out everything that '{mention.text}' could mean: {listed(found)}."
            )
        return left

    def _at_place_asked_about(
        self, things: list[Referent], preposition: str, place: Mention
    ) -> list[Referent]:
        """A place that is not understood must not pass for one at which nothing is."""
        senses = self._setting.senses_of(preposition)
        if preposition == "between" or self._is_middle_of_table(preposition, place):
            return []
        if not senses:
            raise RefusalError(f"I cannot act on 'not {preposition} {place.text}'. Name the thing.")
        places = self.picked_out(place)
        return [thing for thing in things if self._setting.is_related(thing, senses, places)]

    def _located(
        self, mention: Mention, things: list[Referent], preposition: str, place: Mention, means_all: bool
    ) -> list[Referent]:
        setting = self._setting
        where = f"in or on {place.text}" if preposition == "from" else f"{preposition} {place.text}"
        senses = setting.senses_of(preposition)
        is_state = bool(setting.states_naming(preposition, place))
        is_state = is_state or self._is_middle_of_table(preposition, place)
        if not is_state and not (senses and any(map(setting.placements_of, things))):
            # No fact tells what furniture stands by. A thing that can be moved may be meant as a goal.
            loose = filter(setting.is_movable, self._things)
            is_loose = any(same_noun(word, thing.head) for thing in loose for word in place.words)
            may_be_goal = is_loose or (preposition in ("in", "on") and self._nouns.names_something(place))
            if setting.judge and not (may_be_goal or means_all):
                return things
            return self._anyway(mention, things, f"I cannot act on '{where}'.")
        if (
            means_all
            and len(things) > 1
            and not is_state
            and preposition != "between"
            and not self._are_all_at(things, preposition, place)
        ):
            places = self.picked_out(place)
            there = [thing for thing in things if setting.is_related(thing, senses, places)]
        else:
            is_one = mention.quantity == "the" and not means_all
            there = (self._one_at if is_one else self.those_at)(things, preposition, place)
        if there and mention.alternatives and there != things:
            raise RefusalError(f"I cannot tell which of '{mention.text}' is {where}. Name one.")
        if there:
            return there
        hiding = [thing.name for thing in self._things if thing.is_fixture and thing.head in place.words]
        if hiding:
            raise UnseenError(f"I do not see '{mention.text}' {where}.", hiding)
        if singular(mention.words[-1]) in english.GENERIC_NOUNS:
            raise RefusalError(f"There is nothing {where}.")
        return self._anyway(mention, things, f"'{mention.text}' is not {where}.")

    def _are_all_at(self, things: list[Referent], preposition: str, place: Mention) -> bool:
        """A loose name for a place will do where it does not choose among the things."""
        if preposition != "from" or self._nouns.names_something(place):
            return False
        return self.those_at(things, preposition, place) == things

    def _anyway(self, mention: Mention, things: list[Referent], reason: str) -> list[Referent]:
        """Those that fit all but one part of the phrase, if the person agrees."""
        names = [thing.name for thing in things]
        self._asker.confirm(
            RefusalError(reason), f"Shall I use {either(names)} for '{mention.text}' all the same?"
        )
        return things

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
        try:
            return [select(selector, things, self._setting.camera)]
        except RefusalError as doubt:
            return [self.one_of(doubt, selector, things)]

    def _counted(self, mention: Mention, things: list[Referent], many: bool) -> Reference:
        if not many and len(things) > 1:
            doubt = RefusalError(
                f"'{mention.text}' could be any of: {listed(things)}. Use one of these names."
            )
            things = [self.one_of(doubt, mention.text, things)]
        count = mention.count or len(things)
        if len(things) < count or (len(things) > count and mention.quantity == "all"):
            raise RefusalError(f"'{mention.text}' means {count}, but I find {len(things)}: {listed(things)}.")
        return Reference(
            tuple(things),
            choose=count if count < len(things) else None,
            sweeping=mention.quantity == "all" and not mention.count,
        )
