"""The steps that come nearest to bringing a literal about."""

from collections.abc import Collection, Iterator
from itertools import islice, product
from typing import NamedTuple

from clamp_core.plan import Step
from clamp_planner.explain.shortfall import LiftedLiteral, Shortfall, Shortfalls, together
from clamp_planner.pddl.model import (
    TRUE,
    Action,
    And,
    Atom,
    Comparison,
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
_TIES_KEPT = 8


class Way(NamedTuple):
    """A step that would bring a literal about, and what keeps it from being done."""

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


class _Achiever(NamedTuple):
    """An action with one of its effects."""

    action: Action
    values: Substitution
    """The arguments that the wanted literal settles."""
    parameters: tuple[Parameter, ...]
    """Those of the action and of the effect."""
    condition: Formula = TRUE


def atom_in(literal: LiftedLiteral) -> Atom | Comparison:
    atom = literal.part if isinstance(literal, Not) else literal
    assert isinstance(atom, Atom | Comparison), "a literal is one of these or its negation"
    return atom


class Ways:
    def __init__(self, domain: Domain, shortfalls: Shortfalls) -> None:
        self._domain = domain
        self._shortfalls = shortfalls

    def to(self, literal: LiftedLiteral, wanted_for: Collection[LiftedLiteral]) -> list[Way]:
        """The best ways of each effect that gives the literal, nearest first.

        A way that needs one of `wanted_for` is circular.
        """
        ways = []
        for achiever in self._achievers(literal):
            ways += self._best(achiever, literal, wanted_for)
        return sorted(ways, key=lambda way: way.shortfall)

    def has_achiever(self, literal: LiftedLiteral) -> bool:
        return any(self._achievers(literal))

    def to_do(self, action: Action) -> list[Way]:
        """The steps of this action that come nearest to being possible."""
        return self._best(_Achiever(action, {}, action.parameters), purpose=None, wanted_for=())

    def _achievers(self, literal: LiftedLiteral) -> Iterator[_Achiever]:
        atom = atom_in(literal)
        adds = literal is atom
        if isinstance(atom, Comparison):
            yield from self._movers(atom, adds)
            return
        for action in (*self._domain.actions.values(), *axioms_as_actions(self._domain)):
            if adds and self._domain.event_of(action.name) == atom.predicate:
                names = [parameter.name for parameter in action.parameters]
                yield _Achiever(action, dict(zip(names, atom.arguments, strict=True)), action.parameters)
            for effect in action.effects:
                if (effect.atom.predicate, effect.adds) == (atom.predicate, adds):
                    pairs = zip(effect.atom.arguments, atom.arguments, strict=True)
                    values = {term: name for term, name in pairs if term.startswith("?")}
                    if effect.atom.bound(values) == atom:
                        parameters = action.parameters + effect.parameters
                        yield _Achiever(action, values, parameters, effect.condition)

    def _movers(self, comparison: Comparison, value: bool) -> Iterator[_Achiever]:
        """The updates of its numbers, less those that look as if they went the wrong way."""
        wants_more_on_left = (comparison.operator in (">", ">=")) == value
        for action in self._domain.actions.values():
            for update, term in product(action.updates, comparison.terms):
                pairs = zip(update.target.arguments, term.arguments, strict=False)
                values = {variable: name for variable, name in pairs if variable.startswith("?")}
                is_plain = comparison.operator != "=" and term in (comparison.left, comparison.right)
                harmful = "decrease" if wants_more_on_left == (term == comparison.left) else "increase"
                if update.target.bound(values) == term and not (is_plain and update.operator == harmful):
                    yield _Achiever(action, values, action.parameters + update.parameters, update.condition)

    def _best(
        self, achiever: _Achiever, purpose: LiftedLiteral | None, wanted_for: Collection[LiftedLiteral]
    ) -> list[Way]:
        """Arguments that the fixed facts rule out are passed over whenever others are not."""
        action, values, parameters, condition = achiever
        shortfalls = self._shortfalls
        if any(p.name in values and not shortfalls.fits(p, values[p.name]) for p in parameters):
            return []
        needs = conjuncts(And((action.precondition, condition)))
        unfilled = [parameter for parameter in parameters if parameter.name not in values]
        fresh: list[Way] = []
        circular: list[Way] = []
        for shortfall, case in islice(shortfalls.nearest_first(unfilled, values, needs), _CASES_TRIED):
            if fresh and (shortfall > fresh[0].shortfall or len(fresh) == _TIES_KEPT):
                break
            if circular and shortfall.fixed > circular[0].shortfall.fixed:
                break
            way = self._way(action, values, case, needs, wanted_for)
            # A step that needs the very thing that it brings about explains nothing.
            if purpose in way.missing:
                continue
            if way.circular:
                circular.append(way)
            else:
                fresh.append(way)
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
        atoms = [need for need in needs if isinstance(need, Atom)]
        patterns = (atom.bound(given) for atom in atoms if atom.bound(case) == total.culprit)
        return Way(
            step,
            needs=ground,
            missing=list(dict.fromkeys(missing)),
            shortfall=total.shortfall,
            culprit=total.culprit,
            circular=circular,
            pattern=next(patterns, None),
        )
