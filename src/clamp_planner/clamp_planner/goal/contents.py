"""Refuses to move a thing when what lies in or on it was left out, or must not go where it is going."""

from collections.abc import Collection, Sequence
from itertools import product

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.vocabulary import Vocabulary
from clamp_planner.goal.references import Reference
from clamp_planner.goal.resolved import Exclusion, ResolvedClause
from clamp_planner.goal.supports import Supports, placing_senses, resting_senses, supports_in, with_supports
from clamp_planner.pddl.model import Atom


class ContentsCheck:
    """A plan names only the mug that it carries, so no rule about the pencil in the mug would stop it."""

    def __init__(
        self, wanted: Sequence[ResolvedClause], vocabulary: Vocabulary, facts: Collection[Atom]
    ) -> None:
        """`wanted` has the clauses that ask for something, and `facts` says how things are at first."""
        self._wanted = sorted(wanted, key=lambda clause: clause.parsed.stage)
        self._facts = facts
        self._senses = placing_senses(vocabulary)
        self._at_first = supports_in(facts, resting_senses(vocabulary))

    def require_left_out(self, exclusion: Exclusion) -> None:
        """Raises `RefusalError` for "bin the mug but not the pencil", if the pencil is in the mug."""
        name = exclusion.thing.name
        # A thing that has a clause of its own is left out of one clause, and not of the whole task.
        has_own_clause = any(name in self._moved_by(clause) for clause in self._wanted)
        for clause in self._wanted:
            if has_own_clause and clause.parsed is not exclusion.parsed:
                continue
            carriers = self._carriers(name, clause.parsed.stage)
            for moved in self._moved_by(clause):
                if moved in carriers:
                    raise _goes_along(clause, name, moved, "is left out")

    def require_kept(self, prohibition: ResolvedClause) -> None:
        """Raises `RefusalError` if what is asked would break the prohibition by way of a carrier."""
        if prohibition.parsed.contact:
            for name in _names(prohibition.subject):
                self._require_not_carried(name)
            return
        for name, places in self._places_in(prohibition).items():
            for place in places:
                self._require_not_brought(name, place)

    def _require_not_carried(self, name: str) -> None:
        carriers = with_supports([name], self._at_first)[1:]
        for clause in self._wanted:
            # Where there is a choice, the prohibition's rules make the plan choose another.
            if clause.subject.choose:
                continue
            for moved in self._moved_by(clause):
                if moved in carriers:
                    raise RefusalError(
                        f"'{clause.parsed.text}' would disturb {name}, which lies in or on {moved} "
                        f"and must be left alone. Leave out {moved}, or allow {name} to be moved."
                    )

    def _require_not_brought(self, name: str, place: str) -> None:
        for clause in self._wanted:
            supports = self._supports_by(clause.parsed.stage)
            for moved in self._moved_by(clause):
                arrives = place in with_supports([moved], supports)[1:]
                if arrives and moved in with_supports([name], supports)[1:]:
                    raise _goes_along(clause, name, moved, f"must not go to {place}")

    def _carriers(self, name: str, stage: int) -> list[str]:
        return with_supports([name], self._supports_by(stage))[1:]

    def _supports_by(self, stage: int) -> Supports:
        """What each thing may lie in or on at the end of a stage."""
        supports = dict(self._at_first)
        for clause in self._wanted:
            if clause.parsed.stage > stage:
                break
            places = self._places_in(clause)
            for name in self._moved_by(clause):
                # One of several that might be chosen may as well stay where it is.
                stays = supports.get(name, []) if clause.subject.choose else []
                supports[name] = [*stays, *places.get(name, [])]
        return supports

    def _moved_by(self, clause: ResolvedClause) -> list[str]:
        """The things that the clause may carry off. Those that are in place already stay there."""
        if not clause.parsed.carries:
            return []
        names = _names(clause.subject)
        is_first_stage = clause.parsed.stage == self._wanted[0].parsed.stage
        if not is_first_stage:
            return names
        pending = [atom for atom in _atoms(clause) if (atom in self._facts) != clause.value]
        return [name for name in names if any(name in atom.arguments for atom in pending)]

    def _places_in(self, clause: ResolvedClause) -> Supports:
        return supports_in(_atoms(clause), self._senses)


def _atoms(clause: ResolvedClause) -> list[Atom]:
    """Every fact that the clause may be about, whichever things its indefinite phrases choose."""
    return [Atom(clause.predicate, names) for names in product(*map(_names, clause.arguments))]


def _names(reference: Reference) -> list[str]:
    return [thing.name for thing in reference.things]


def _goes_along(clause: ResolvedClause, name: str, carrier: str, protection: str) -> RefusalError:
    return RefusalError(
        f"'{clause.parsed.text}' would also move {name}, which {protection} but lies in or on {carrier}. "
        f"Say where {name} should go first."
    )
