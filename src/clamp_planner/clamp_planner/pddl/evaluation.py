"""The meaning of formulas and derived predicates in one state, straight from the definitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Protocol

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import BoundedCount
from clamp_planner.pddl.arithmetic import (
    Lookup,
    is_met,
    numbers_in,
    rounded,
)
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.history import Facts
from clamp_planner.pddl.model import (
    DURATION,
    DURATION_VARIABLE,
    EQUALS,
    And,
    Atom,
    Axiom,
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

Values = Mapping[str, str]
"""The object that each variable stands for."""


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
        self._strata = strata(domain.axioms)
        self._objects: dict[tuple[str, ...], list[str]] = {}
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
        for stratum in self._strata:
            self._derive(stratum, facts)
        return frozenset(facts)

    def _readings(self, terms: Iterable[Atom], state: Facts, values: Values) -> str:
        """As in ", where (fuel rover) is 3". Empty if there are no terms."""
        lookup = self.lookup(state, values)
        named = dict.fromkeys(term.bound(values) for term in terms if term != DURATION)
        readings = " and ".join(f"{term} is {rounded(lookup(term))}" for term in named)
        return readings and f", where {readings}"

    def _derive(self, stratum: Sequence[Axiom], facts: set[Atom]) -> None:
        """Adds the least fixed point. A case that fails is tried again when a fact it missed is added."""
        predicates = {axiom.predicate for axiom in stratum}
        # For each missing fact, the attempts that looked for it. Their ids keep each from waiting twice.
        waiting: dict[Atom, dict[int, tuple[Axiom, Values]]] = defaultdict(dict)
        for axiom in stratum:
            for case in self._cases(axiom.parameters, {}):
                due = [(axiom, case)]
                while due:
                    attempt = due.pop()
                    definition, values = attempt
                    head = Atom(definition.predicate, tuple(values[p.name] for p in definition.parameters))
                    if head in facts:
                        continue
                    watched = _Watched(facts, predicates)
                    if self.holds(definition.body, watched, values):
                        facts.add(head)
                        due += waiting.pop(head, {}).values()
                    else:
                        for atom in watched.missed:
                            waiting[atom][id(attempt)] = attempt

    def _cases(self, parameters: Sequence[Parameter], values: Values) -> Iterator[Values]:
        for parameter in parameters:
            if parameter.types not in self._objects:
                self._objects[parameter.types] = objects_for(parameter, self._domain, self._problem.objects)
        for names in product(*(self._objects[parameter.types] for parameter in parameters)):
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
