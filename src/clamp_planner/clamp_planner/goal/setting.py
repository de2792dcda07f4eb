"""What the phrases of one request are resolved against: the things, how they stand, and whom to ask."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from clamp_core.arrays import Floats
from clamp_core.plan import Turn
from clamp_core.scene import FIXTURE_STATES
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.vocabulary import Sense, UnaryState, Vocabulary
from clamp_planner.goal.judge import Judge
from clamp_planner.goal.questions import Asker
from clamp_planner.goal.supports import placing_senses
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Atom, Problem


@dataclass(frozen=True)
class Setting:
    vocabulary: Vocabulary
    problem: Problem
    """As it was when the instruction was given."""
    things: Sequence[Referent]
    camera: Floats
    judge: Judge | None
    asker: Asker
    conversation: Sequence[Turn]
    said: str
    """The instruction in lower case, before any restating."""
    sees: Callable[[Atom], bool] | None = None
    """Tests the facts that are too many to list in the problem."""

    @cached_property
    def by_name(self) -> dict[str, Referent]:
        return {thing.name: thing for thing in self.things}

    @cached_property
    def last_outcomes(self) -> list[tuple[str, Atom, bool]]:
        """The parts of the last task's goal that hold: the thing acted on, the fact, and its value."""
        goal = " ".join(self.conversation[-1].goal) if self.conversation else ""
        reversed_ones = {sense.predicate for sense in placing_senses(self.vocabulary) if sense.reversed}
        outcomes = []
        for negation, text in re.findall(r"(\(not )?(\([^()]+\))", goal):
            atom = atom_of(text)
            is_known = bool(atom.arguments) and all(name in self.by_name for name in atom.arguments)
            if is_known and self.holds(atom) != bool(negation):
                outcomes.append((atom.arguments[atom.predicate in reversed_ones], atom, not negation))
        return outcomes

    def holds(self, atom: Atom) -> bool:
        return atom in self.problem.init or bool(self.sees and self.sees(atom))

    def is_in_state(self, thing: Referent, states: Sequence[UnaryState]) -> bool:
        return all(self.holds(Atom(state.predicate, (thing.name,))) == state.value for state in states)

    def is_related(self, thing: Referent, senses: Sequence[Sense], places: Sequence[Referent]) -> bool:
        """Whether the thing stands in any of these relations to any of the places."""
        return any(self.holds(sense.atom(thing.name, place.name)) for sense in senses for place in places)

    def is_held(self, thing: Referent) -> bool:
        held = self.vocabulary.held_predicates()
        return bool(held) and self.holds(Atom(held[0], (thing.name,)))

    def is_movable(self, thing: Referent) -> bool:
        """Whether the domain can put it somewhere, and it is no fixture."""
        signatures = map(self.vocabulary.signature, placing_senses(self.vocabulary))
        accepted = any(self.vocabulary.domain.accepts(each.subject, thing.type) for each in signatures)
        return accepted and not thing.is_fixture and not self.holds(Atom("fixed", (thing.name,)))

    def is_openable(self, thing: Referent) -> bool:
        """A bowl is neither open nor closed."""
        return any(self.holds(Atom(state, (thing.name,))) for state in FIXTURE_STATES)

    def accepts(self, sense: Sense, thing: Referent, place: Referent) -> bool:
        subject, target = self.vocabulary.signature(sense)
        domain = self.vocabulary.domain
        return domain.accepts(subject, thing.type) and domain.accepts(target, place.type)

    def senses_of(self, preposition: str) -> list[Sense]:
        """For saying where a thing is. People mix up "in" and "on", as in "the pen in the tray"."""
        if preposition in ("from", "in", "on"):
            return placing_senses(self.vocabulary)
        return self.vocabulary.relations(preposition)

    def states_naming(self, preposition: str, place: Mention) -> list[UnaryState]:
        """A state such as `on-table` has the place in its name."""
        for meaning in ("in", "on", "at") if preposition == "from" else (preposition,):
            if states := self.vocabulary.states(meaning, *place.words):
                return states[:1]
        return []

    def on_table(self, thing: Referent) -> Atom | None:
        """The fact that it is on the table, where the domain has one that names no table."""
        states = self.vocabulary.states("on", "table")
        return Atom(states[0].predicate, (thing.name,)) if states else None

    def placements_of(self, thing: Referent, facts: Iterable[Atom] | None = None) -> list[Atom]:
        """The facts that say where it is, now or among those given."""
        known = self.problem.init if facts is None else set(facts)
        senses = placing_senses(self.vocabulary)
        possible = [sense.atom(thing.name, place.name) for sense in senses for place in self.things]
        return [atom for atom in (*possible, self.on_table(thing)) if atom and atom in known]

    def contents_of(self, place: Referent) -> list[Referent]:
        return [thing for thing in self.things if self.is_related(thing, self.senses_of("from"), [place])]

    def hides_contents(self, place: Referent) -> bool:
        """Whether a camera is all that tells what is in it, and cannot see in."""
        return place.is_fixture and not self.is_in_state(place, self.vocabulary.states("open"))

    def test_for(self, adjective: str) -> Callable[[Referent], bool] | None:
        """How the facts tell whether a thing is "open", "empty" or "held", if they can."""
        if adjective in english.HELD:
            return self.is_held
        if adjective in english.SUITABLE:
            return lambda _: True
        if adjective in self.vocabulary.domain.predicates and (states := self.vocabulary.states(adjective)):
            return lambda thing: self.is_in_state(thing, states)
        if adjective == "loose":
            return lambda thing: not self.is_related(thing, self.vocabulary.relations("in"), self.things)
        if adjective == "empty":
            return lambda thing: not (self.contents_of(thing) or self.hides_contents(thing))
        return None
