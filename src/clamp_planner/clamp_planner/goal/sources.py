"""Keeps a request for a motion from being met by the place where the thing is already."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.references import Reference
from clamp_planner.goal.supports import placing_senses, supports_in
from clamp_planner.goal.things import either
from clamp_planner.pddl.model import Atom


class Sources:
    """Follows where each thing is from clause to clause, and which things were told to leave their places."""

    def __init__(self, vocabulary: Vocabulary, facts: Collection[Atom], asker: Asker) -> None:
        self._asker = asker
        self._facts = facts
        self._places = supports_in(facts, placing_senses(vocabulary))
        self._leaving: set[str] = set()
        """Those that were taken from somewhere, and have yet to be given a place."""
        self._handled: set[str] = set()
        """Those that an earlier clause has picked up or placed."""

    @property
    def vacated(self) -> set[str]:
        """The places that things are being taken from."""
        return self.places_of(self._leaving)

    def note_leaving(self, clause: ParsedClause, subjects: Sequence[Reference]) -> None:
        if clause.has_source:
            self._leaving.update(_names(subjects))

    def note_arrival(
        self, clause: ParsedClause, subjects: Sequence[Reference], targets: Sequence[Reference]
    ) -> None:
        if clause.carries and not clause.needs_sequel:
            self._handled.update(_names(subjects))
        if clause.places:
            for name in _names(subjects):
                self._places[name] = _names(targets)
                self._leaving.discard(name)

    def without_source(self, subjects: Sequence[Reference], target: Reference) -> Reference:
        """In "from the blue bowl to a bowl", a bowl is any but the blue one."""
        sources = self.places_of(self._leaving.intersection(_names(subjects)))
        others = tuple(thing for thing in target.things if thing.name not in sources)
        if not target.indefinite or not others or others == target.things:
            return target
        return replace(target, things=others, choose=1 if len(others) > 1 else None)

    def with_motion(
        self, clause: ParsedClause, subjects: Sequence[Reference], targets: list[Reference]
    ) -> list[Reference]:
        """The targets. Raises `RefusalError` if a clause that asks for a motion could be met with none."""
        if not clause.places:
            return targets
        names = _names(subjects)
        is_open = any(target.indefinite for target in targets)
        for name in names:
            # "Pick it up and put it back" has a goal on the way, so it does bring a motion.
            is_put_back = name in self._handled and not is_open
            if name in self._leaving and not is_put_back and self._is_there(name, clause, targets):
                raise RefusalError(
                    f"'{clause.text}' may leave {name} where it is taken from. Name another place."
                )
        shared = set(_names(targets)).intersection(*(self._places.get(name, ()) for name in names))
        if not (is_open and clause.moves and shared):
            return targets
        doubt = RefusalError(
            f"'{clause.text}' may or may not count {min(shared)}, which has {', '.join(names)} already. "
            "Name the place."
        )
        others = [thing for thing in targets[0].things if thing.name not in shared]
        if not others:
            raise doubt
        options = [thing.name for thing in others]
        chosen = others[self._asker.choose(doubt, f"Shall it go to {either(options)}?", options)]
        return [Reference((chosen,))]

    def _is_there(self, name: str, clause: ParsedClause, targets: Sequence[Reference]) -> bool:
        if targets:
            return not self.places_of([name]).isdisjoint(_names(targets))
        return all((Atom(state.predicate, (name,)) in self._facts) == state.value for state in clause.states)

    def places_of(self, names: Collection[str]) -> set[str]:
        return {place for name in names for place in self._places.get(name, ())}


def _names(references: Sequence[Reference]) -> list[str]:
    return [thing.name for reference in references for thing in reference.things]
