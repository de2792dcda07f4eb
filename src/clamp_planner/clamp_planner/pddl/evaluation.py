"""The meaning of formulas and derived predicates in one state, straight from the definitions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Protocol

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import MAX_EXPANSION, BoundedCount
from clamp_planner.pddl.arithmetic import (
    Lookup,
    is_met,
    numbers_in,
    rounded,
)
from clamp_planner.pddl.clauses import Clause, clauses_of
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.matching import FactIndex, Ranges, Values, unified
from clamp_planner.pddl.model import (
    DURATION,
    DURATION_VARIABLE,
    EQUALS,
    And,
    Atom,
    Comparison,
    Domain,
    Exists,
    Formula,
    Not,
    Number,
    Or,
    Parameter,
    Problem,
    conjuncts,
    objects_for,
    substituted,
)
from clamp_planner.pddl.strata import strata
from clamp_planner.pddl.undeclared import require_declared

_Attempt = tuple[Clause, Values]


class Readable(Protocol):
    """A state, as far as a formula reads it."""

    def __contains__(self, atom: object) -> bool: ...

    def __iter__(self) -> Iterator[Atom]: ...


class Evaluator:
    """Evaluates formulas over one problem's objects."""

    def __init__(self, domain: Domain, problem: Problem, budget: BoundedCount | None = None) -> None:
        """Each case of a quantifier is counted against the `budget`.

        Raises `InputError` if the problem lacks an object that the domain names, or is past a limit.
        """
        require_declared(domain, problem.objects)
        Expansion(domain, problem).require_within_limits()
        self._budget = budget
        self._domain = domain
        self._problem = problem
        self._strata = [
            [each for axiom in stratum for each in clauses_of(axiom)] for stratum in strata(domain.axioms)
        ]
        self._objects: dict[tuple[str, ...], dict[str, None]] = {}
        self._last_numbers: tuple[Readable, dict[Atom, Number]] = frozenset(), {}

    def holds(self, formula: Formula, state: Readable, values: Values) -> bool:
        """Whether the formula is true in the state, which must already hold its derived facts."""
        if isinstance(formula, Atom):
            atom = formula.bound(values)
            if atom.predicate == EQUALS:
                return atom.arguments[0] == atom.arguments[1]
            return atom in state
        if isinstance(formula, Comparison):
            return is_met(formula, self.lookup(state, values))
        if isinstance(formula, Not):
            return not self.holds(formula.part, state, values)
        if isinstance(formula, And):
            return all(self.holds(part, state, values) for part in formula.parts)
        if isinstance(formula, Or):
            return any(self.holds(part, state, values) for part in formula.parts)
        cases = (self.holds(formula.body, state, case) for case in self._cases(formula.parameters, values))
        return any(cases) if isinstance(formula, Exists) else all(cases)

    def lookup(self, state: Readable, values: Values) -> Lookup:
        """Gives the value of a function in that state."""
        if state is not self._last_numbers[0]:
            self._last_numbers = state, numbers_in(state)
        numbers = self._last_numbers[1]

        def value(term: Atom) -> Number | None:
            if term == DURATION:
                return Fraction(values[DURATION_VARIABLE])
            ground = term.bound(values)
            return numbers.get(ground, self._problem.values.get(ground))

        return value

    def unmet(self, formula: Formula, state: Facts, values: Values) -> str | None:
        """The conjuncts that do not hold, as text for a message. None if the formula holds."""
        parts = [part for part in conjuncts(formula) if not self.holds(part, state, values)]
        if not parts:
            return None
        needs = " and ".join(str(substituted(part, values)) for part in parts)
        plain = (part.part if isinstance(part, Not) else part for part in parts)
        terms = [term for part in plain if isinstance(part, Comparison) for term in part.terms]
        return needs + self._readings(terms, state, values)

    def with_derived(self, state: Facts) -> Facts:
        """The state with its derived facts worked out afresh."""
        derived = self._domain.derived
        if not derived:
            return state
        facts = {atom for atom in state if atom.predicate not in derived}
        tried = BoundedCount(MAX_EXPANSION, "facts tried in one state")

        def on_try(count: int) -> None:
            checkpoint()
            tried.spend(count, "the derived predicates")
            if self._budget:
                self._budget.spend(count, "checking the plan")

        index = FactIndex(facts, on_try)
        for stratum in self._strata:
            self._derive(stratum, facts, index)
        return frozenset(facts)

    def _readings(self, terms: Iterable[Atom], state: Facts, values: Values) -> str:
        """As in ", where (fuel rover) is 3". Empty if there are no terms."""
        lookup = self.lookup(state, values)
        named = dict.fromkeys(term.bound(values) for term in terms if term != DURATION)
        readings = " and ".join(f"{term} is {rounded(lookup(term))}" for term in named)
        return readings and f", where {readings}"

    def _derive(self, clauses: Sequence[Clause], facts: set[Atom], index: FactIndex) -> None:
        """Adds the least fixed point. Each new fact is matched against the needs that it could meet.

        A match whose tests fail is tried again when a fact that they missed is added.
        """
        predicates = {clause.head.predicate for clause in clauses}
        ranges = [{p.name: self._objects_for(p) for p in clause.parameters} for clause in clauses]
        # For each missing fact, the attempts that looked for it. Their ids keep each from waiting twice.
        waiting: dict[Atom, dict[int, _Attempt]] = defaultdict(dict)
        due = [self._attempts(clause, index, own) for clause, own in zip(clauses, ranges, strict=True)]
        while due:
            for attempt in due.pop():
                clause, values = attempt
                head = clause.head.bound(values)
                if head in facts:
                    continue
                watched = _Watched(facts, predicates)
                if not all(self.holds(test, watched, values) for test in clause.tests):
                    for atom in watched.missed:
                        waiting[atom][id(attempt)] = attempt
                    continue
                facts.add(head)
                index.add(head)
                due.append(iter(waiting.pop(head, {}).values()))
                for reader, own in zip(clauses, ranges, strict=True):
                    due += self._attempts_with(head, reader, index, own)

    def _attempts_with(
        self, fact: Atom, clause: Clause, index: FactIndex, ranges: Ranges
    ) -> Iterator[Iterator[_Attempt]]:
        """For each need that the fact meets, the attempts in which it does."""
        for need in clause.needs:
            values = unified(need, fact, {}, ranges) if need.predicate == fact.predicate else None
            if values is not None:
                yield self._attempts(clause, index, ranges, values)

    def _attempts(
        self, clause: Clause, index: FactIndex, ranges: Ranges, given: Values | None = None
    ) -> Iterator[_Attempt]:
        """The values of the clause's parameters that meet its needs."""
        unmatched = clause.unmatched
        for values in index.matches(clause.needs, given or {}, ranges):
            for case in self._cases(unmatched, values):
                yield clause, case

    def _objects_for(self, parameter: Parameter) -> Collection[str]:
        if parameter.types not in self._objects:
            names = objects_for(parameter, self._domain, self._problem.objects)
            self._objects[parameter.types] = dict.fromkeys(names)
        return self._objects[parameter.types]

    def _cases(self, parameters: Sequence[Parameter], values: Values) -> Iterator[Values]:
        for names in product(*map(self._objects_for, parameters)):
            checkpoint()
            if self._budget:
                self._budget.spend(1, "checking the plan")
            yield {**values, **{p.name: name for p, name in zip(parameters, names, strict=True)}}


class _Watched:
    """A state that notes the facts of some predicates that were looked for and not found."""

    def __init__(self, facts: set[Atom], predicates: set[str]) -> None:
        self._facts = facts
        self._predicates = predicates
        self.missed: set[Atom] = set()

    def __iter__(self) -> Iterator[Atom]:
        return iter(self._facts)

    def __contains__(self, atom: object) -> bool:
        if atom in self._facts:
            return True
        if isinstance(atom, Atom) and atom.predicate in self._predicates:
            self.missed.add(atom)
        return False
