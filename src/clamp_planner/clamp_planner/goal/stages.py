"""Finds the clauses that a later one undoes, and which are therefore needed only on the way."""

from collections.abc import Sequence
from dataclasses import dataclass

from clamp_planner.goal.formula import formulas_of
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.resolved import ResolvedClause
from clamp_planner.pddl.model import Atom, Domain, Formula


@dataclass(frozen=True)
class StagedClause:
    clause: ResolvedClause
    undone_in: int | None
    """The stage that undoes it, as in "open the box, ... then close it". None if it holds at the end."""

    @property
    def stage(self) -> int:
        return self.clause.parsed.stage

    @property
    def lasts(self) -> bool:
        return self.undone_in is None


def in_stages(clauses: Sequence[ResolvedClause], vocabulary: Vocabulary) -> list[StagedClause]:
    """The clauses in the order of their stages, each with the first stage that undoes it."""
    ordered = sorted(clauses, key=lambda clause: clause.parsed.stage)
    staged = []
    for index, clause in enumerate(ordered):
        undoing_stages = [
            later.parsed.stage
            for later in reversed(ordered[index + 1 :])
            if _undoes(later, clause, vocabulary.domain) or _moves_on(later, clause, vocabulary)
        ]
        staged.append(StagedClause(clause, min(undoing_stages, default=None)))
    return staged


def lasting_formulas(staged: Sequence[StagedClause]) -> tuple[Formula, ...]:
    """What these clauses ask to hold at the end."""
    return formulas_of([each.clause for each in staged if each.lasts])


def _undoes(later: ResolvedClause, earlier: ResolvedClause, domain: Domain) -> bool:
    """Whether an action brings about the later by ending the earlier, for the same thing."""
    if len(earlier.arguments) != 1 or earlier.parsed is later.parsed or not _shares_subjects(later, earlier):
        return False
    if earlier.predicate == later.predicate:
        return earlier.value != later.value
    if not earlier.value:
        return False
    position = later.arguments.index(later.subject)
    for action in domain.actions.values():
        deleted = {effect.atom for effect in action.effects if not effect.adds}
        for effect in action.effects:
            if effect.adds and effect.atom.predicate == later.predicate:
                subject = effect.atom.arguments[position]
                if Atom(earlier.predicate, (subject,)) in deleted:
                    return True
    return False


def _moves_on(later: ResolvedClause, earlier: ResolvedClause, vocabulary: Vocabulary) -> bool:
    """Whether a later stage takes a thing away from where the earlier clause put it."""
    if later.parsed.stage <= earlier.parsed.stage:
        return False
    places = {sense.predicate for sense in vocabulary.relations("to")}
    held = set(vocabulary.held_predicates())
    on_table = {state.predicate for state in vocabulary.states("on", "table")}
    if earlier.predicate not in places or later.predicate not in places | held | on_table:
        return False
    if earlier.subject.choose or later.subject.choose or not _shares_subjects(later, earlier):
        return False
    if formulas_of([earlier]) == formulas_of([later]):
        return False
    for action in vocabulary.domain.actions.values():
        deleted = {effect.atom.predicate for effect in action.effects if not effect.adds}
        added = {effect.atom.predicate for effect in action.effects if effect.adds}
        if earlier.predicate in deleted and added & {*held, later.predicate}:
            return True
    return False


def _shares_subjects(later: ResolvedClause, earlier: ResolvedClause) -> bool:
    """Whether the later clause is about every thing that the earlier is about."""
    return set(earlier.subject.things) <= set(later.subject.things)
