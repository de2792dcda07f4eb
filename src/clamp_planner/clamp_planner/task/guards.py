"""Narrows a quantified variable to the objects that static facts allow, so that the rest are never tried."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Set
from functools import cached_property

from clamp_planner.pddl.model import EQUALS, And, Atom, Comparison, Domain, Exists, Formula, Not, Or, Problem
from clamp_planner.task.rows import Row

Guard = Callable[[Mapping[str, str]], Set[str]]
"""From the values of the outer variables to the objects that are left."""

_NOBODY: Set[str] = frozenset()


class Guards:
    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem

    def of(self, formula: Formula, truth: bool, variable: str, unbound: Set[str]) -> Guard | None:
        """The formula can have that truth value only for the guard's objects. None if any object may do.

        `unbound` are the variables that will have no value yet, `variable` among them.
        """
        if isinstance(formula, Comparison):
            return None
        if isinstance(formula, Atom):
            return self._of_atom(formula, variable, unbound) if truth else None
        if isinstance(formula, Not):
            return self.of(formula.part, not truth, variable, unbound)
        if isinstance(formula, And | Or):
            guards = [self.of(part, truth, variable, unbound) for part in formula.parts]
            known = [guard for guard in guards if guard]
            if isinstance(formula, And) == truth:
                return _narrowest(known) if known else None
            return _either(known) if len(known) == len(guards) else None
        inner = {parameter.name for parameter in formula.parameters}
        # What must hold of every object also holds if there is none.
        needs_an_object = isinstance(formula, Exists) == truth
        if variable in inner or not needs_an_object:
            return None
        return self.of(formula.body, truth, variable, unbound | inner)

    def _of_atom(self, atom: Atom, variable: str, unbound: Set[str]) -> Guard | None:
        domain = self._domain
        may_change = atom.predicate in domain.changing or atom.predicate in domain.events
        if may_change or atom.predicate == EQUALS or variable not in atom.arguments:
            return None
        target = atom.arguments.index(variable)
        places = [place for place, term in enumerate(atom.arguments) if term not in unbound]
        terms = [atom.arguments[place] for place in places]
        index: dict[Row, set[str]] = defaultdict(set)
        for row in self._rows[atom.predicate]:
            index[tuple([row[place] for place in places])].add(row[target])
        return lambda values: index.get(tuple([values.get(term, term) for term in terms]), _NOBODY)

    @cached_property
    def _rows(self) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = defaultdict(list)
        for fact in self._problem.init:
            rows[fact.predicate].append(fact.arguments)
        return rows


def _narrowest(guards: list[Guard]) -> Guard:
    if len(guards) == 1:
        return guards[0]
    return lambda values: min([guard(values) for guard in guards], key=len)


def _either(guards: list[Guard]) -> Guard:
    return lambda values: frozenset().union(*[guard(values) for guard in guards])
