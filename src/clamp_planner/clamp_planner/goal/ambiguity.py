"""Refuses a clause whose words are all understood, but which has a second reading in this scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.references import Reference, Referencer
from clamp_planner.goal.relations import Relations
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent


@dataclass(frozen=True)
class Reading:
    """One clause, with the things that its phrases pick out."""

    clause: ParsedClause
    subjects: Sequence[Reference]
    targets: Sequence[Reference]
    referencer: Referencer
    setting: Setting

    def require_unambiguous(self) -> None:
        """Raises `RefusalError`, which says how to put it more plainly, if there is a second reading."""
        self._require_distinct_subjects()
        self._require_no_tower()
        self._require_destination()
        self._require_no_mere_shift()
        self._require_no_mere_push()
        self._require_no_exchange()
        self._require_whole_things()
        self._require_subjects_no_places()

    @property
    def _things(self) -> list[Referent]:
        return [thing for subject in self.subjects for thing in subject.things]

    @property
    def _places(self) -> list[Referent]:
        return [thing for target in self.targets for thing in target.things]

    def _is_there(self, thing: Referent) -> bool:
        """Whether the thing is already as the clause asks."""
        return Relations(self.setting).holds_already(self.clause, thing, self._places)

    def _require_distinct_subjects(self) -> None:
        """In "the pens, the red one and the blue one" the list explains, and adds nothing."""
        definite = [set(subject.things) for subject in self.subjects if not subject.choose]
        if any(first <= second for first, second in permutations(definite, 2)):
            raise self._refusal("names a thing twice over. Name each thing once.")

    def _require_no_tower(self) -> None:
        count = sum(subject.count for subject in self.subjects)
        if self.clause.one_subject and count > 1:
            raise self._refusal("may mean a tower. Say what goes on what.")

    def _require_destination(self) -> None:
        clause = self.clause
        there = [self._is_there(thing) for thing in self._things]
        describes = clause.may_describe and any(there)
        preserves = clause.may_preserve and any(there) and not all(there)
        # "Put everything in the jar on the tray", when the jar is on the tray.
        nests = clause.inner_place and any(
            map(self._is_there, self.referencer.picked_out(clause.inner_place))
        )
        if describes or preserves or nests:
            raise self._refusal("may say where things are now, not where they go. Use 'into' or 'onto'.")

    def _require_no_mere_shift(self) -> None:
        """The middle of the desk counts as the desk, so a thing that is on the desk would stay put."""
        words = self.clause.target.words if self.clause.target else ()
        if not (self.clause.moves and len(words) > 1 and words[-1] in english.PARTS):
            return
        is_name = any(place.is_described_by(words[-1]) for place in self._places)
        if not is_name and all(map(self._is_there, self._things)):
            raise self._refusal("asks for another spot in the same place, and I cannot aim at a spot.")

    def _require_no_mere_push(self) -> None:
        """A thing is "in front of" another at any distance, but a push asks for it to move."""
        is_push = not english.PUSHING.isdisjoint(self.setting.said.split())
        is_seen = any(thing.entity for thing in self._things)
        if (
            is_push
            and is_seen
            and self.clause.moves
            and self._places
            and all(map(self._is_there, self._things))
        ):
            raise self._refusal(
                "is true already, and does not say how far. Name another place, such as 'next to'."
            )

    def _require_no_exchange(self) -> None:
        """With the key in the jar, "the pen in the jar instead of the key" may ask for the key to go."""
        if not self.targets:
            return
        for mention in self.clause.subjects:
            for exception in mention.excluded:
                if any(map(self._is_there, self.referencer.picked_out(exception))):
                    raise self._refusal(
                        f"leaves out '{exception.text}', which is there now. Say where that should end up."
                    )

    def _require_whole_things(self) -> None:
        """A carton may be called "the milk", but "put the milk in the cup" is about what it holds."""
        pours = any(place.head in english.VESSELS for place in self._places)
        for subject in self.subjects:
            for thing in subject.named_by_contents:
                if pours or (thing.stores and self.clause.places):
                    doubt = self._refusal(
                        f"may mean what is inside {thing.name}, and I cannot pour. "
                        "To move the whole thing, use that name."
                    )
                    self.setting.asker.confirm(doubt, f"I cannot pour. Shall I move the whole {thing.name}?")

    def _require_subjects_no_places(self) -> None:
        """In "put the pen in the jar, then the box" the box may be the pen's next place."""
        if self.clause.place_implied and any(thing.stores for thing in self._things):
            raise self._refusal("may name a second place, not a second thing. Say each step in full.")

    def _refusal(self, reason: str) -> RefusalError:
        return RefusalError(f"'{self.clause.text}' {reason}")
