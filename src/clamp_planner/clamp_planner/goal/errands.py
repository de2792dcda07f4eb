"""Requests whose goal depends on how things stand: take out, swap, put away, put back and the like."""

from collections.abc import Sequence
from dataclasses import replace

from clamp_core.errors import RefusalError
from clamp_planner.goal.formula import joined
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.words import name_words
from clamp_planner.goal.intent import last_in_full
from clamp_planner.goal.references import Reference
from clamp_planner.goal.resolved import ResolvedClause
from clamp_planner.goal.setting import Setting
from clamp_planner.goal.things import Referent
from clamp_planner.pddl.history import atom_of
from clamp_planner.pddl.model import Atom, Or


class Errands:
    """Each method gives the resolved clauses for one kind, or raises `RefusalError`."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._vocabulary = setting.vocabulary

    def resolve(self, clause: ParsedClause, subjects: Sequence[Reference]) -> list[ResolvedClause]:
        things = self._definite(clause, subjects)
        if clause.errand == "swap":
            return self._swap(clause, things)
        if clause.errand == "undo":
            return self._undo(clause)
        if clause.errand == "again":
            clause = self._with_last_errand(clause)
        if clause.errand == "tidy":
            things = self._lying_about(clause, things)
        if clause.errand == "back":
            return [each for thing in things for each in self._back(clause, thing)]
        if clause.errand == "again":
            return [each for thing in things for each in self._as_before(clause, thing)]
        return [self._somewhere(clause, thing) for thing in things]

    def taken(self, clause: ParsedClause, subject: Reference) -> list[ResolvedClause]:
        """For a taking that names no place. The thing goes on the table, or if it was there, in the hand."""
        setting = self._setting
        table = setting.on_table(subject.things[0])
        is_on_table = [bool(atom and setting.holds(atom)) for atom in map(setting.on_table, subject.things)]
        if clause.has_source and table and not any(is_on_table):
            return [ResolvedClause(table.predicate, (subject,), True, subject, clause)]
        held = self._vocabulary.held_predicates()
        if held and subject.count == 1 and not subject.sweeping:
            return [ResolvedClause(held[0], (subject,), True, subject, clause)]
        if not clause.has_source or subject.choose:
            raise RefusalError(f"'{clause.text}' does not say where it should end up. Add the place.")
        return [self._somewhere(clause, thing) for thing in subject.things]

    def leaving_only(
        self, clause: ParsedClause, subjects: Sequence[Reference], targets: Sequence[Reference]
    ) -> list[ResolvedClause]:
        """Takes out what else is in the place."""
        kept = self._definite(clause, subjects)
        if not targets:
            raise RefusalError(
                f"I cannot tell what '{clause.text}' asks to take away. Say where each thing goes."
            )
        [place] = self._definite(clause, targets)
        if self._setting.hides_contents(place):
            raise RefusalError(f"I cannot see what else is in {place.name}. Open it first.")
        others = [thing for thing in self._setting.contents_of(place) if thing not in kept]
        return [
            self._fact(clause, thing, table)
            if (table := self._setting.on_table(thing))
            else self._somewhere(clause, thing)
            for thing in others
        ]

    def _swap(self, clause: ParsedClause, things: Sequence[Referent]) -> list[ResolvedClause]:
        if len(things) != 2:
            raise RefusalError(f"'{clause.text}' does not name two things. Say what goes where.")
        resolved = []
        for thing, other in (things, things[::-1]):
            theirs = self._setting.placements_of(other)
            if len(theirs) != 1 or thing.name in theirs[0].arguments:
                raise RefusalError(f"I cannot put {thing.name} where {other.name} is. Say what goes where.")
            wanted = theirs[0].bound({other.name: thing.name})
            if self._setting.holds(wanted):
                raise RefusalError(
                    f"{thing.name} and {other.name} are in the same place, and I cannot aim at a spot."
                )
            resolved.append(self._fact(clause, thing, wanted))
        return resolved

    def _somewhere(self, clause: ParsedClause, thing: Referent) -> ResolvedClause:
        """The planner's model chooses among the places that the errand allows."""
        setting = self._setting
        places = [place for place in setting.things if place != thing]
        if clause.errand == "discard":
            places = [place for place in places if place.is_bin]
        elif clause.errand in ("away", "tidy"):
            places = [place for place in places if place.stores or place.head in english.STORAGE]
            if any(place.is_bin for place in places) and not self._may_be_rubbish(thing):
                places = [place for place in places if not place.is_bin]
        else:
            places = [place for place in places if place.is_surface]
        options = []
        for place in places:
            senses = self._vocabulary.relations("in" if place.stores else "on")
            options += [
                sense.atom(thing.name, place.name) for sense in senses if setting.accepts(sense, thing, place)
            ]
        if clause.errand != "discard":
            options = [atom for atom in options if not setting.holds(atom)]
        if not options:
            place_name = "bin" if clause.errand == "discard" else "place"
            raise RefusalError(f"I know of no {place_name} for {thing.name}. Say where it should go.")
        subject = Reference((thing,), sweeping=all(mention.quantity == "all" for mention in clause.subjects))
        is_open = len(options) > 1 or clause.errand != "discard"
        return ResolvedClause("", (subject,), True, subject, clause, joined(Or, options), is_open)

    def _may_be_rubbish(self, thing: Referent) -> bool:
        judge = self._setting.judge
        return judge is not None and bool(judge.have_quality("rubbish", [thing.spoken_name])[0] > 0)

    def _with_last_errand(self, clause: ParsedClause) -> ParsedClause:
        """After "put the pen away", "now the key" is to be put away too, and not in the same place."""
        words = set(name_words(last_in_full(self._setting.conversation, self._vocabulary)))
        if "away" in words and english.DISCARDING.isdisjoint(words):
            return replace(clause, errand="away")
        if words & (english.EMPTYING | english.SWAPPING | {"tidy", "back", "only"}):
            raise RefusalError(f"I cannot tell what '{clause.text}' asks for. Say it in full.")
        return clause

    def _lying_about(self, clause: ParsedClause, named: Sequence[Referent]) -> list[Referent]:
        """Those named, or what lies on a place that is named. With none, all that is in no container."""
        setting = self._setting
        things = [
            each
            for thing in named
            for each in ([thing] if setting.is_movable(thing) else setting.contents_of(thing))
        ]
        if things != list(named) and any(mention.excluded for mention in clause.subjects):
            raise RefusalError(f"I cannot tell what '{clause.text}' leaves out. Say 'everything except'.")
        if not named:
            stored = [
                each
                for place in setting.things
                if place.stores or place.head in english.STORAGE
                for each in setting.contents_of(place)
            ]
            things = [
                t
                for t in setting.things
                if setting.is_movable(t) and not (t.stores or t.is_surface or t in stored)
            ]
        if not things:
            raise RefusalError("I see nothing that is lying about.")
        return things

    def _back(self, clause: ParsedClause, thing: Referent) -> list[ResolvedClause]:
        """To where it was before the last task that moved it."""
        now = self._setting.placements_of(thing)
        for turn in reversed(self._setting.conversation):
            if any(thing.name in step.arguments for step in turn.steps):
                before = self._setting.placements_of(thing, map(atom_of, turn.steps[0].before or ()))
                if before and before != now:
                    return [self._fact(clause, thing, atom) for atom in before]
        raise RefusalError(
            f"I have not moved {thing.name} from anywhere that I know of. Say where it should go."
        )

    def _undo(self, clause: ParsedClause) -> list[ResolvedClause]:
        """Each thing that the last task handled is to be where it was, and as its goal found it."""
        setting = self._setting
        turn = next((turn for turn in reversed(setting.conversation) if turn.steps), None)
        if turn is None:
            raise RefusalError("I have done nothing that I could undo.")
        before = set(map(atom_of, turn.steps[0].before or ()))
        handled = {name for step in turn.steps for name in step.arguments}
        asked = {word.strip("()") for part in turn.goal for word in part.split()}
        resolved = []
        for thing in (thing for thing in setting.things if thing.name in handled):
            changed = sorted(
                atom for atom in before ^ setting.problem.init if atom.arguments == (thing.name,)
            )
            wanted = [atom for atom in setting.placements_of(thing, before) if not setting.holds(atom)]
            if not wanted and any(atom.predicate in asked for atom in changed):
                wanted = [atom for atom in changed if atom in before] or changed
            resolved += [self._fact(clause, thing, atom, atom in before) for atom in wanted]
        if not resolved:
            raise RefusalError("All that I handled last is as it was before.")
        return resolved

    def _as_before(self, clause: ParsedClause, thing: Referent) -> list[ResolvedClause]:
        """What the last task did with its things, if it did the same with each."""
        done = self._setting.last_outcomes
        forms = {(atom.bound({subject: thing.name}), value) for subject, atom, value in done}
        placings = {form for form in forms if len(form[0].arguments) == 2}
        forms = placings or forms
        if len(forms) != 1:
            raise RefusalError(f"I cannot tell what to do with {thing.name}. Say where it should go.")
        [(atom, value)] = forms
        parameters = self._vocabulary.domain.predicates[atom.predicate]
        types = (self._setting.by_name[name].type for name in atom.arguments)
        if len(set(atom.arguments)) < len(parameters) or not all(
            map(self._vocabulary.domain.accepts, parameters, types)
        ):
            raise RefusalError(f"I cannot do the same with {thing.name}. Say where it should go.")
        return [self._fact(clause, thing, atom, value)]

    def _fact(self, clause: ParsedClause, thing: Referent, atom: Atom, value: bool = True) -> ResolvedClause:
        arguments = tuple(Reference((self._setting.by_name[name],)) for name in atom.arguments)
        return ResolvedClause(
            atom.predicate, arguments, value, arguments[atom.arguments.index(thing.name)], clause
        )

    @staticmethod
    def _definite(clause: ParsedClause, references: Sequence[Reference]) -> list[Referent]:
        if any(reference.choose for reference in references):
            raise RefusalError(f"I cannot tell which things '{clause.text}' is about. Name them.")
        return [thing for reference in references for thing in reference.things]
