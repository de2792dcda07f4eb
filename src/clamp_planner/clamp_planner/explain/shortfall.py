"""What a condition lacks, and the values of its variables for which it lacks least."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import BoundedCount
from clamp_planner.pddl.model import And, Atom, Comparison, Forall, Formula, Not, Or, Parameter, conjuncts
from clamp_planner.task.condition import NEVER, Condition
from clamp_planner.task.grounding import Grounding
from clamp_planner.task.instantiate import Substitution, terms_of
from clamp_planner.task.reachable import axioms_as_actions

_MAX_TESTS = 300_000

LiftedLiteral = Atom | Comparison | Not


class Shortfall(NamedTuple):
    """How much a condition lacks. The smaller, the nearer it is to holding."""

    fixed: int = 0
    """Missing literals of a kind that no action brings about."""
    missing: int = 0
    """All missing literals, the fixed ones included."""

    def plus(self, other: "Shortfall") -> "Shortfall":
        return Shortfall(self.fixed + other.fixed, self.missing + other.missing)


class Lack(NamedTuple):
    shortfall: Shortfall = Shortfall()
    culprit: LiftedLiteral | None = None
    """The literal most to blame. None if nothing is missing, or the parts only exclude each other."""


class Shortfalls:
    """Measures what conditions lack in one task. Raises `LimitError` once it has done its share of work."""

    def __init__(self, grounding: Grounding, may_hold: Callable[[Condition], bool]) -> None:
        domain = grounding.domain
        self._domain = domain
        self._may_hold = may_hold
        self._ground = grounding.new_instantiator()
        self._tests = BoundedCount(_MAX_TESTS, "tests")
        actions = (*domain.actions.values(), *axioms_as_actions(domain))
        self._achievable = {(e.atom.predicate, e.adds) for action in actions for e in action.effects}
        self._achievable |= {(name, False) for name in domain.derived}
        self._achievable |= {(name, value) for name in domain.events for value in (True, False)}

    def fits(self, parameter: Parameter, name: str) -> bool:
        return name in self._ground.objects(parameter)

    def of(self, formula: Formula, values: Substitution, positive: bool = True) -> Lack:
        """What the formula lacks, or its negation unless `positive`. Of alternatives, the nearest counts."""
        checkpoint()
        self._tests.spend(1, "an explanation")
        if isinstance(formula, Not):
            return self.of(formula.part, values, not positive)
        condition = self._ground.condition(formula, values, positive)
        if condition is not NEVER and self._may_hold(condition):
            return Lack()
        if isinstance(formula, Atom | Comparison):
            atom = formula.bound(values)
            if isinstance(atom, Comparison):
                is_fixed = self._domain.is_static(atom)
            else:
                is_fixed = (atom.predicate, positive) not in self._achievable
            shortfall = Shortfall(fixed=1 if is_fixed else 0, missing=1)
            return Lack(shortfall, culprit=atom if positive else Not(atom))
        # Under a negation, a disjunction needs all of its parts, and a conjunction only one.
        needs_all = isinstance(formula, And | Forall) == positive
        if isinstance(formula, And | Or):
            lacks = [self.of(part, values, positive) for part in formula.parts]
        elif needs_all:
            cases = self._ground.cases(formula.parameters, values)
            lacks = [self.of(formula.body, case, positive) for case in cases]
        else:
            needs = conjuncts(formula.body) if positive else [Not(formula.body)]
            names = {parameter.name for parameter in formula.parameters}
            outer = {name: value for name, value in values.items() if name not in names}
            nearest = next(self.nearest_first(formula.parameters, outer, needs), None)
            lacks = [self.of(formula.body, nearest[1], positive)] if nearest else []
        if needs_all:
            total = together(lacks)
            return total if total.shortfall.missing else Lack(Shortfall(missing=1))
        return min(lacks, key=lambda lack: lack.shortfall, default=Lack(Shortfall(fixed=1, missing=1)))

    def nearest_first(
        self, parameters: Sequence[Parameter], values: Substitution, needs: Sequence[Formula]
    ) -> Iterator[tuple[Shortfall, Substitution]]:
        """Every way to fill the parameters, by what the needs then lack. This is a uniform-cost search."""
        order, due = self._stages(parameters, needs)
        ties = count()
        # Among equals the fullest comes first, so that a first answer comes soon.
        frontier = [(self._total(due[0], values), len(order), next(ties), values)]
        while frontier:
            shortfall, unfilled, _, partial = heapq.heappop(frontier)
            if not unfilled:
                yield shortfall, partial
                continue
            stage = len(order) - unfilled
            for case in self._ground.cases([order[stage]], partial):
                self._tests.spend(1, "an explanation")
                total = shortfall.plus(self._total(due[stage + 1], case))
                heapq.heappush(frontier, (total, unfilled - 1, next(ties), case))

    def _total(self, needs: Sequence[Formula], values: Substitution) -> Shortfall:
        return together([self.of(need, values) for need in needs]).shortfall

    def _stages(
        self, parameters: Sequence[Parameter], needs: Sequence[Formula]
    ) -> tuple[list[Parameter], list[list[Formula]]]:
        """An order for the parameters, and the needs that can be judged at first and after each of them.

        Next is always the one that lets most be judged, static needs above all.
        """
        unfilled = {parameter.name: parameter for parameter in parameters}
        waiting = [(need, terms_of(need) & unfilled.keys()) for need in needs]

        def gain(name: str) -> tuple[int, int]:
            settled = [need for need, names in waiting if names == {name}]
            static = [need for need in settled if self._domain.is_static(need)]
            return len(static), len(settled)

        order: list[Parameter] = []
        due = [[need for need, names in waiting if not names]]
        while unfilled:
            name = max(unfilled, key=gain)
            order.append(unfilled.pop(name))
            due.append([need for need, names in waiting if names == {name}])
            waiting = [(need, names - {name}) for need, names in waiting]
        return order, due


def together(lacks: Sequence[Lack]) -> Lack:
    """What needs that must all hold lack in all. One that no action can help is blamed first."""
    total = Shortfall()
    for lack in lacks:
        total = total.plus(lack.shortfall)
    blamed = [lack for lack in lacks if lack.culprit is not None]
    if not blamed:
        return Lack(total)
    worst = next((lack for lack in blamed if lack.shortfall.fixed), blamed[0])
    return Lack(total, worst.culprit)
