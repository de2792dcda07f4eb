"""Step two of reading a goal: ties each clause to objects, and checks their types."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from clamp_core.errors import RefusalError
from clamp_planner.goal.ambiguity import Reading
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Sense, Vocabulary
from clamp_planner.goal.references import Fits, Reference, Referencer
from clamp_planner.goal.sources import Sources
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.model import Atom


@dataclass(frozen=True)
class ResolvedClause:
    """A predicate over every combination of the things that its arguments pick out."""

    predicate: str
    """Empty where the clause forbids contact."""
    arguments: tuple[Reference, ...]
    value: bool
    """Whether the predicate is to be true or false."""
    subject: Reference
    """The argument that is acted on."""
    parsed: ParsedClause = field(compare=False)


class Exclusion(NamedTuple):
    """A thing that a clause leaves out of what it moves, by words such as "except" or "but not"."""

    thing: Referent
    parsed: ParsedClause


class Resolver:
    def __init__(self, vocabulary: Vocabulary, referencer: Referencer, facts: Collection[Atom]) -> None:
        self._sources = Sources(vocabulary, facts)
        self._vocabulary = vocabulary
        self._domain = vocabulary.domain
        self._referencer = referencer
        self._known: dict[Mention, list[Reference]] = {}
        self._antecedents: list[list[Reference]] = []

    def resolve(self, clauses: Sequence[ParsedClause]) -> list[ResolvedClause]:
        """One resolved clause for each subject and predicate. Raises `RefusalError` rather than guess."""
        resolved: list[ResolvedClause] = []
        # The things that were taken, as in "take the key out", and have yet to be given a place.
        unplaced: list[tuple[ParsedClause, Reference]] = []
        for clause in clauses:
            subjects, targets = self._references(clause)
            if not clause.forbidden:
                Reading(clause, subjects, targets, self._referencer).require_unambiguous()
                self._sources.require_motion(clause, subjects, targets)
                self._sources.note_arrival(clause, subjects, targets)
            if clause.needs_sequel:
                unplaced += [(clause, subject) for subject in subjects]
            elif (clause.target or clause.states) and not clause.forbidden:
                unplaced = [
                    (taking, taken)
                    for taking, taken in unplaced
                    if not (_is_among(taken, subjects) and _completes(clause, taking))
                ]
            for subject in subjects:
                resolved += self._for_subject(clause, subject, targets)
            # A pronoun after a prohibition may reach back past it.
            if not clause.forbidden:
                self._antecedents = []
            self._antecedents += [group for group in (subjects, targets) if group]
        if unplaced:
            taking, _ = unplaced[0]
            raise RefusalError(f"'{taking.text}' does not say where it should end up. Add the place.")
        return resolved

    def exclusions(self, clauses: Sequence[ParsedClause]) -> list[Exclusion]:
        """What the clauses that move things leave out."""
        found = []
        for clause in clauses:
            exceptions = [exception for subject in clause.subjects for exception in subject.excluded]
            if clause.carries:
                for exception in exceptions:
                    found += [Exclusion(thing, clause) for thing in self._referencer.picked_out(exception)]
        return found

    def _for_subject(
        self, clause: ParsedClause, subject: Reference, targets: Sequence[Reference]
    ) -> list[ResolvedClause]:
        if clause.contact:
            return [ResolvedClause("", (subject,), True, subject, clause)]
        states = [
            ResolvedClause(state.predicate, (subject,), state.value, subject, clause)
            for state in clause.states
        ]
        relations = [self._relation(clause, subject, target) for target in targets]
        return states + relations

    def _references(self, clause: ParsedClause) -> tuple[list[Reference], list[Reference]]:
        """What the subjects pick out, and what the target does."""
        if clause.target is None:
            return self._subjects(clause, but=[]), []
        is_new_place = clause.target not in self._known and clause.target.quantity != "pronoun"
        # A pronoun is not the clause's other argument, so that one goes first.
        if clause.subjects[0].quantity == "pronoun":
            targets = self._targets(clause, clause.target, but=[])
            subjects = self._subjects(clause, but=targets)
        else:
            subjects = self._subjects(clause, but=[])
            targets = self._targets(clause, clause.target, but=subjects)
        # A place that an earlier clause shares can no longer be narrowed.
        if is_new_place and not clause.forbidden:
            targets = [self._sources.without_source(subjects, target) for target in targets]
            self._known[clause.target] = targets
        return subjects, targets

    def _subjects(self, clause: ParsedClause, but: Sequence[Reference]) -> list[Reference]:
        of_states = [self._domain.predicates[state.predicate][0] for state in clause.states]
        of_relations = [self._vocabulary.signature(sense).subject for sense in clause.senses]

        def fits(thing: Referent) -> bool:
            if not all(self._domain.accepts(parameter, thing.type) for parameter in of_states):
                return False
            return not of_relations or any(
                self._domain.accepts(parameter, thing.type) for parameter in of_relations
            )

        references = []
        for mention in clause.subjects:
            references += self._refer(mention, fits, f"used in '{clause.text}'", but)
        self._sources.note_leaving(clause, references)
        return references

    def _targets(self, clause: ParsedClause, target: Mention, but: Sequence[Reference]) -> list[Reference]:
        places = [self._vocabulary.signature(sense).place for sense in clause.senses]

        def fits(thing: Referent) -> bool:
            return any(self._domain.accepts(place, thing.type) for place in places)

        if target.other:
            self._referencer.note_named(self._sources.vacated)
        found = self._refer(target, fits, f"the place in '{clause.text}'", but)
        if target.side and found[0].rivals == 0:
            raise RefusalError(
                f"'{target.side}' picks out no one of several, and I cannot aim at a part of "
                f"{found[0].things[0].name}. Leave it out."
            )
        if not clause.forbidden and (len(found) > 1 or found[0].count > 1):
            raise RefusalError(f"'{clause.text}' names several places. Say what goes where.")
        return found

    def _refer(self, mention: Mention, fits: Fits, role: str, but: Sequence[Reference]) -> list[Reference]:
        """A mention that several clauses share is resolved once. A pronoun never means one of `but`."""
        if mention not in self._known:
            if mention.quantity == "pronoun":
                self._known[mention] = self._antecedent(mention, fits, but)
            else:
                self._known[mention] = [self._referencer.refer(mention, fits, role)]
        if not _all_fit(self._known[mention], fits):
            raise RefusalError(f"'{mention.text}' cannot be {role}.")
        return self._known[mention]

    def _antecedent(self, pronoun: Mention, fits: Fits, but: Sequence[Reference]) -> list[Reference]:
        wants_one = pronoun.text.endswith("it")
        options = []
        for group in self._antecedents:
            is_one = sum(reference.count for reference in group) == 1
            is_taken = any(_is_among(reference, but) for reference in group)
            if is_one == wants_one and _all_fit(group, fits) and not is_taken:
                options.append(group)
        if len(options) != 1 or pronoun.excluded or pronoun.located:
            raise RefusalError(f"I cannot tell what '{pronoun.text}' refers to. Name it.")
        return options[0]

    def _relation(self, clause: ParsedClause, subject: Reference, target: Reference) -> ResolvedClause:
        senses = [sense for sense in clause.senses if self._accepts(sense, subject, target)]
        # "To the bowl" means in it: of the predicates that fit, the one made for that type of place.
        breadth = {sense: self._count_place_types(sense) for sense in senses}
        narrowest = [sense for sense in senses if breadth[sense] == min(breadth.values())]
        if len(narrowest) != 1:
            options = " or ".join(sense.predicate for sense in narrowest or clause.senses)
            raise RefusalError(
                f"I cannot tell how '{clause.text}' fits {options}. Say it in the domain's words."
            )
        [sense] = narrowest
        would_stack = any(self._would_stack(sense, place) for place in target.things)
        if clause.goes_to and would_stack and not clause.forbidden:
            raise RefusalError(
                f"'{clause.text}' may mean beside it, which I cannot do. To stack them, say 'on'."
            )
        arguments = (target, subject) if sense.reversed else (subject, target)
        return ResolvedClause(sense.predicate, arguments, True, subject, clause)

    def _accepts(self, sense: Sense, subject: Reference, target: Reference) -> bool:
        signature = self._vocabulary.signature(sense)
        subjects_fit = all(self._domain.accepts(signature.subject, thing.type) for thing in subject.things)
        places_fit = all(self._domain.accepts(signature.place, thing.type) for thing in target.things)
        return subjects_fit and places_fit

    def _count_place_types(self, sense: Sense) -> int:
        place = self._vocabulary.signature(sense).place
        return len([name for name in self._domain.types if self._domain.accepts(place, name)])

    def _would_stack(self, sense: Sense, place: Referent) -> bool:
        """A thing moved to a tray goes on it, but one moved to a knife does not."""
        if sense not in self._vocabulary.relations("on") or place.is_surface:
            return False
        return self._domain.accepts(self._vocabulary.signature(sense).subject, place.type)


def _completes(sequel: ParsedClause, taking: ParsedClause) -> bool:
    """To open a box completes "take the box", but not "take the box out", which still needs a place."""
    return sequel.carries or not taking.has_source


def _all_fit(references: Sequence[Reference], fits: Fits) -> bool:
    return all(fits(thing) for reference in references for thing in reference.things)


def _is_among(reference: Reference, others: Sequence[Reference]) -> bool:
    """Two indefinite phrases are never the same, since they may choose different things."""
    if reference.choose is not None:
        return any(other is reference for other in others)
    return any(other.choose is None and other.things == reference.things for other in others)
