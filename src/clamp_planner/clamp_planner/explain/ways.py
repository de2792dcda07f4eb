"""The steps that come nearest to bringing a literal about."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from clamp_core.plan import Step
from clamp_planner.explain.shortfall import LiftedLiteral, Shortfall, Shortfalls, together
from clamp_planner.pddl.model import (
    TRUE,
    Action,
    And,
    Atom,
    Domain,
    Formula,
    Not,
    Parameter,
    conjuncts,
    substituted,
)
from clamp_planner.task.instantiate import Substitution
from clamp_planner.task.reachable import AXIOM_PREFIX, axioms_as_actions

_CASES_TRIED = 200
_EQUALS_KEPT = 8


class Way(NamedTuple):
    step: Step
    needs: list[Formula]
    missing: list[Formula]
    shortfall: Shortfall
    culprit: LiftedLiteral | None
    circular: bool
    """Whether it needs something that it is itself needed for."""
    pattern: Atom | None
    """The culprit, with variables for the arguments that could have been chosen otherwise."""

    @property
    def name(self) -> str:
        return str(self.step).replace(AXIOM_PREFIX, "")


def atom_in(literal: LiftedLiteral) -> Atom:
    atom = literal.part if isinstance(literal, Not) else literal
    assert isinstance(atom, Atom), "a literal is an atom or its negation"
    return atom


class Ways:
    def __init__(self, domain: Domain, shortfalls: Shortfalls) -> None:
        self._domain = domain
        self._shortfalls = shortfalls

    def to(self, literal: LiftedLiteral, wanted_for: Collection[LiftedLiteral]) -> list[Way]:
        """The best of each effect that gives the literal, nearest first."""
        ways = [
            way
            for action, values, parameters, condition in self._achievers(literal)
            for way in self._best(action, values, parameters, condition, literal, wanted_for)
        ]
        return sorted(ways, key=lambda way: way.shortfall)

    def has_achiever(self, literal: LiftedLiteral) -> bool:
        return any(self._achievers(literal))

    def to_do(self, action: Action) -> list[Way]:
        return self._best(action, {}, action.parameters, TRUE, None, ())

    def _achievers(
        self, literal: LiftedLiteral
    ) -> Iterator[tuple[Action, Substitution, tuple[Parameter, ...], Formula]]:
        atom = atom_in(literal)
        adds = literal is atom
        for action in (*self._domain.actions.values(), *axioms_as_actions(self._domain)):
            if adds and self._domain.event_of(action.name) == atom.predicate:
                names = [parameter.name for parameter in action.parameters]
                yield action, dict(zip(names, atom.arguments, strict=True)), action.parameters, TRUE
            for effect in action.effects:
                if (effect.atom.predicate, effect.adds) == (atom.predicate, adds):
                    pairs = zip(effect.atom.arguments, atom.arguments, strict=True)
                    values = {term: name for term, name in pairs if term.startswith("?")}
                    if effect.atom.bound(values) == atom:
                        yield action, values, action.parameters + effect.parameters, effect.condition

    def _best(
        self,
        action: Action,
        values: Substitution,
        parameters: tuple[Parameter, ...],
        condition: Formula,
        purpose: LiftedLiteral | None,
        wanted_for: Collection[LiftedLiteral],
    ) -> list[Way]:
        """Arguments that the fixed facts rule out are passed over whenever others are not."""
        shortfalls = self._shortfalls
        if any(p.name in values and not shortfalls.fits(p, values[p.name]) for p in parameters):
            return []
        needs = conjuncts(And((action.precondition, condition)))
        unfilled = [parameter for parameter in parameters if parameter.name not in values]
        fresh: list[Way] = []
        circular: list[Way] = []
        for shortfall, case in islice(shortfalls.nearest_first(unfilled, values, needs), _CASES_TRIED):
            if fresh and (shortfall > fresh[0].shortfall or len(fresh) == _EQUALS_KEPT):
                break
            if circular and shortfall.fixed > circular[0].shortfall.fixed:
                break
            way = self._way(action, values, case, needs, wanted_for)
            # A step that needs the very thing that it brings about explains nothing.
            if purpose not in way.missing:
                (circular if way.circular else fresh).append(way)
        return fresh or circular[:1]

    def _way(
        self,
        action: Action,
        given: Substitution,
        case: Substitution,
        needs: list[Formula],
        wanted_for: Collection[LiftedLiteral],
    ) -> Way:
        lacks = [self._shortfalls.of(need, case) for need in needs]
        ground = [substituted(need, case) for need in needs]
        missing = [need for need, lack in zip(ground, lacks, strict=True) if lack.shortfall.missing]
        total = together(lacks)
        step = Step(action.name, tuple(case[parameter.name] for parameter in action.parameters))
        circular = any(lack.culprit in wanted_for for lack in lacks)
        patterns = (n.bound(given) for n in needs if isinstance(n, Atom) and n.bound(case) == total.culprit)
        return Way(
            step,
            ground,
            list(dict.fromkeys(missing)),
            total.shortfall,
            total.culprit,
            circular,
            next(patterns, None),
        )
