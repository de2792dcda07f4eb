"""Step two of reading a goal: ties each clause to objects, and checks their types."""

from collections.abc import Sequence
from dataclasses import replace

from clamp_core.errors import RefusalError
from clamp_core.scene import FIXTURE_STATES
from clamp_planner.goal.ambiguity import Reading
from clamp_planner.goal.errands import Errands
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.words import singular
from clamp_planner.goal.nesting import Nesting
from clamp_planner.goal.pronouns import Antecedents, all_fit, is_among
from clamp_planner.goal.references import Fits, Reference, Referencer
from clamp_planner.goal.relations import Relations
from clamp_planner.goal.resolved import Exclusion, ResolvedClause
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.sources import Sources
from clamp_planner.goal.things import Referent


class Resolver:
    def __init__(self, setting: Setting, topics: Sequence[Sequence[Referent]] = ()) -> None:
        """`topics` are the groups of things that a condition has just spoken of."""
        self._setting = setting
        self._vocabulary = setting.vocabulary
        self._domain = setting.vocabulary.domain
        self._sources = Sources(setting.vocabulary, setting.problem.init, setting.asker)
        self._referencer = Referencer(setting)
        self._antecedents = Antecedents(setting, self._referencer, topics)
        self._relations = Relations(setting)
        self._errands = Errands(setting)
        self._known: dict[Mention, list[Reference]] = {}
        self._moved: set[Referent] = set()
        self._filled: set[Referent] = set()
        self._stage_of_last_placing: int | None = None

    def resolve(self, clauses: Sequence[ParsedClause]) -> list[ResolvedClause]:
        """One resolved clause for each subject and predicate. Raises `RefusalError` rather than guess."""
        self._referencer.matcher.sorted_into = _sorted_into(clauses, self._setting.said)
        resolved: list[ResolvedClause] = []
        # The things that were taken, as in "take the key out", and have yet to be given a place.
        unplaced: list[tuple[ParsedClause, Reference]] = []
        for spoken in clauses:
            for clause in Nesting(self._setting, self._referencer).unnested(spoken):
                subjects, targets = self._checked_references(clause)
                if clause.needs_sequel:
                    unplaced += [(clause, subject) for subject in subjects]
                elif (clause.target or clause.states or clause.errand) and not clause.forbidden:
                    unplaced = [
                        (taking, taken)
                        for taking, taken in unplaced
                        if not (is_among(taken, subjects) and _completes(clause, taking))
                    ]
                resolved += self._for_clause(clause, subjects, targets)
                self._antecedents.note(subjects, targets, clause.forbidden)
                self._note_changes(clause, subjects, targets)
        for taking, taken in unplaced:
            resolved += self._errands.taken(taking, taken)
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

    def _note_changes(
        self, clause: ParsedClause, subjects: Sequence[Reference], targets: Sequence[Reference]
    ) -> None:
        """Phrases are resolved in the first state, so one that an earlier clause outdates is refused."""
        self._stage_of_last_placing = clause.stage if clause.places and not clause.forbidden else None
        if clause.forbidden:
            return
        things = [thing for subject in subjects for thing in subject.things]
        sources = [
            place
            for mention in clause.subjects
            for _, named in mention.located
            if mention.quantity == "all" and not self._setting.states_naming("from", named)
            for place in self._referencer.picked_out(named)
        ]
        is_stale = self._filled.intersection(sources) or (
            clause.errand in ("swap", "back") and self._moved.intersection(things)
        )
        if is_stale or (clause.errand == "tidy" and not things and self._moved):
            raise RefusalError(
                f"'{clause.text}' depends on what comes before it. Ask for one step at a time."
            )
        if sources:
            self._antecedents.note_emptied(sources)
        if clause.places or clause.errand:
            self._moved.update(things)
            self._filled.update(thing for target in targets for thing in target.things)

    def _checked_references(self, clause: ParsedClause) -> tuple[list[Reference], list[Reference]]:
        subjects, targets = self._references(clause)
        if not clause.forbidden:
            subjects = self._without_those_there(clause, subjects, targets)
            Reading(clause, subjects, targets, self._referencer, self._setting).require_unambiguous()
            targets = self._sources.with_motion(clause, subjects, targets)
            self._sources.note_arrival(clause, subjects, targets)
        return subjects, targets

    def _for_clause(
        self, clause: ParsedClause, subjects: Sequence[Reference], targets: Sequence[Reference]
    ) -> list[ResolvedClause]:
        if clause.errand:
            return self._errands.resolve(clause, subjects)
        if clause.contact:
            return [ResolvedClause("", (subject,), True, subject, clause) for subject in subjects]
        resolved = []
        for subject in subjects:
            resolved += [
                ResolvedClause(s.predicate, (subject,), s.value, subject, clause) for s in clause.states
            ]
            if self._is_between(clause):
                predicate = clause.senses[0].predicate
                resolved.append(ResolvedClause(predicate, (subject, *targets), True, subject, clause))
                continue
            for target in targets:
                resolved += self._relations.between(clause, subject, target)
        # "Put only the pen in the jar" moves no more, but "leave only the pen in the jar" allows no more.
        if not (clause.moves or (clause.carries and not clause.places)) and any(
            mention.only for mention in clause.subjects
        ):
            resolved += self._errands.leaving_only(clause, subjects, targets)
        # Whether a thing is rubbish is for its owner to say.
        is_judged = any(
            singular(mention.words[-1]) in english.WASTE for mention in clause.subjects if mention.words
        )
        return [replace(each, is_open=True) for each in resolved] if is_judged or clause.is_open else resolved

    def _references(self, clause: ParsedClause) -> tuple[list[Reference], list[Reference]]:
        """What the subjects pick out, and what the target does."""
        if clause.target is None:
            return self._subjects(clause, but=[]), []
        if self._is_between(clause):
            ends = [Reference((thing,)) for thing in self._referencer.pair_named(clause.target)]
            return self._subjects(clause, but=ends), ends
        is_new_place = clause.target not in self._known and clause.target.quantity != "pronoun"
        # A pronoun is not the clause's other argument, so that one goes first.
        if clause.subjects[0].quantity == "pronoun" and not clause.target.other:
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

    def _is_between(self, clause: ParsedClause) -> bool:
        return bool(clause.senses) and clause.senses == self._vocabulary.relations("between")

    def _subjects(self, clause: ParsedClause, but: Sequence[Reference]) -> list[Reference]:
        of_states = [self._domain.predicates[state.predicate][0] for state in clause.states]
        of_relations = [self._vocabulary.signature(sense).subject for sense in clause.senses]
        is_carried = clause.needs_sequel or clause.errand in ("away", "discard", "down", "back", "swap")

        def fits(thing: Referent) -> bool:
            if is_carried and not self._setting.is_movable(thing):
                return False
            if not all(self._domain.accepts(parameter, thing.type) for parameter in of_states):
                return False
            return not of_relations or any(
                self._domain.accepts(parameter, thing.type) for parameter in of_relations
            )

        follows_placing = clause.stage == self._stage_of_last_placing
        # What goes "back" may well be the thing that has just been moved.
        is_return = "back" in clause.text.split()
        moves_on = clause.places and follows_placing and not (clause.forbidden or is_return)
        references = []
        for mention in clause.subjects:
            # With a block in hand, "put the block down" is about that one.
            preferred = [self._setting.is_held] if clause.places and mention.quantity == "the" else []
            if mention.quantity == "pronoun":
                preferred = [self._setting.is_openable] if self._opens_or_shuts(clause) else []
            references += self._refer(mention, fits, f"used in '{clause.text}'", but, preferred, moves_on)
        self._sources.note_leaving(clause, references)
        return references

    def _opens_or_shuts(self, clause: ParsedClause) -> bool:
        return bool(clause.states) and all(state.predicate in FIXTURE_STATES for state in clause.states)

    def _targets(self, clause: ParsedClause, target: Mention, but: Sequence[Reference]) -> list[Reference]:
        moved = [thing.name for reference in but if not reference.choose for thing in reference.things]
        if target.other:
            self._referencer.note_named({*moved, *self._sources.vacated, *self._sources.places_of(moved)})
        vacated = self._sources.vacated
        preferred: list[Fits] = [
            lambda thing: self._relations.fits_as_said(clause, thing),
            # "On the drawers" is on their chest.
            lambda thing: (
                not (thing.is_fixture and clause.senses == self._setting.vocabulary.relations("on"))
            ),
            lambda thing: thing.name not in moved,
            lambda thing: thing.name not in vacated,
        ]
        role = f"the place in '{clause.text}'"
        found = self._refer(target, lambda thing: self._relations.fits(clause, thing), role, but, preferred)
        if target.side and found[0].rivals == 0 and found[0].things[0].entity:
            raise RefusalError(
                f"'{target.side}' picks out no one of several, and I cannot aim at a part of "
                f"{found[0].things[0].name}. Leave it out."
            )
        if not clause.forbidden and (len(found) > 1 or found[0].count > 1):
            raise RefusalError(f"'{clause.text}' names several places. Say what goes where.")
        return found

    def _refer(
        self,
        mention: Mention,
        fits: Fits,
        role: str,
        but: Sequence[Reference],
        preferred: Sequence[Fits],
        moves_on: bool = False,
    ) -> list[Reference]:
        """A mention that several clauses share is resolved once."""
        if mention not in self._known:
            if mention.quantity == "pronoun":
                self._known[mention] = self._antecedents.of(
                    mention, fits, but, moves_on, preferred if not mention.is_place else ()
                )
            else:
                self._known[mention] = [self._referencer.refer(mention, fits, role, preferred)]
        if not all_fit(self._known[mention], fits):
            raise RefusalError(f"'{mention.text}' cannot be {role}.")
        return self._known[mention]

    def _without_those_there(
        self, clause: ParsedClause, subjects: list[Reference], targets: Sequence[Reference]
    ) -> list[Reference]:
        """With a pen in the jar, "one more pen" is another, and "put a pen in the jar" may be."""
        asks_for_more = any(mention.more for mention in clause.subjects)
        has_choice = any(target.choose for target in targets)
        if asks_for_more and has_choice:
            raise RefusalError(f"'{clause.text}' does not say what to add to. Name the place.")
        if not (clause.moves or asks_for_more) or has_choice:
            return subjects
        places = [thing for target in targets for thing in target.things]
        narrowed = []
        for subject in subjects:
            there = [t for t in subject.things if self._relations.holds_already(clause, t, places)]
            others = tuple(thing for thing in subject.things if thing not in there)
            if not (subject.indefinite and there):
                narrowed.append(subject)
                continue
            names = ", ".join(thing.name for thing in there)
            doubt = RefusalError(
                f"'{clause.text}' may or may not count what is there already: {names}. Name what to move."
            )
            if len(others) < subject.count:
                raise doubt
            if not asks_for_more:
                self._setting.asker.confirm(doubt, f"Shall I add {subject.count} more, besides {names}?")
            narrowed.append(
                replace(subject, things=others, choose=subject.count if len(others) > subject.count else None)
            )
        return narrowed


def _completes(sequel: ParsedClause, taking: ParsedClause) -> bool:
    """To open a box completes "take the box", but not "take the box out", which still needs a place."""
    return sequel.carries or not taking.has_source


def _sorted_into(clauses: Sequence[ParsedClause], said: str) -> list[Mention]:
    """The phrases of a request such as "tools in the drawer and toys in the box", which share things out."""
    groups = [
        (mention, clause.target)
        for clause in clauses
        if clause.target and not clause.forbidden
        for mention in clause.subjects
        if mention.is_plural or _is_bare(mention, said)
    ]
    is_sorting = any(mention.is_plural for mention, _ in groups) and len({place for _, place in groups}) > 1
    return [mention for mention, _ in groups] if is_sorting else []


def _is_bare(mention: Mention, said: str) -> bool:
    """Whether it was said with no "the", as "flour" and "camping gear" are. A restatement may add one."""
    if not mention.words or mention.quantity != "the":
        return False
    return not mention.determined or (mention.text.startswith("the ") and mention.text not in said)
