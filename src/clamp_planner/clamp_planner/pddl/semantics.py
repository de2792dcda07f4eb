"""The meaning of lifted PDDL, straight from the definitions."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import product

from clamp_core.errors import suggest
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.limits import BoundedCount
from clamp_planner.pddl.breaches import first_breach
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.history import Facts, Moment, moments_so_far
from clamp_planner.pddl.model import (
    EQUALS,
    And,
    Atom,
    Axiom,
    Domain,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Problem,
    Rule,
    conjuncts,
    literals,
    objects_for,
    substituted,
)
from clamp_planner.pddl.strata import strata
from clamp_planner.pddl.undeclared import require_declared

Values = Mapping[str, str]
"""The object that each variable stands for."""


class Semantics:
    """The meaning of formulas, actions and rules over one problem's objects."""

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

    def moments(self, history: Sequence[Step]) -> list[Moment]:
        """The states of the history, followed by the problem's first state."""
        return moments_so_far(self._domain, history, self.with_derived(self._problem.init))

    def breach(self, rule: Rule, trace: Sequence[Sequence[Facts]]) -> int | None:
        """The first moment at which the rule is broken for good; one past the last if the end breaks it.

        Each moment has one reading or more, and is judged by the least favourable. None means no breach.
        """
        checkpoint()
        trigger = rule.formulas[0]
        requirement = rule.formulas[-1]
        triggered = []
        met = []
        for readings in trace:
            triggered.append(any(self.holds(trigger, facts, {}) for facts in readings))
            met.append(all(self.holds(requirement, facts, {}) for facts in readings))
        of_steps = any(atom.predicate in self._domain.events for atom, _ in literals(trigger))
        return first_breach(rule, triggered, met, of_steps)

    def holds(self, formula: Formula, state: Container[Atom], values: Values) -> bool:
        """Whether the formula is true in the state, which must already hold its derived facts."""
        if isinstance(formula, Atom):
            atom = formula.bound(values)
            if atom.predicate == EQUALS:
                return atom.arguments[0] == atom.arguments[1]
            return atom in state
        if isinstance(formula, Not):
            return not self.holds(formula.part, state, values)
        if isinstance(formula, And):
            return all(self.holds(part, state, values) for part in formula.parts)
        if isinstance(formula, Or):
            return any(self.holds(part, state, values) for part in formula.parts)
        cases = (self.holds(formula.body, state, case) for case in self._cases(formula.parameters, values))
        return any(cases) if isinstance(formula, Exists) else all(cases)

    def unmet(self, formula: Formula, state: Facts, values: Values) -> str | None:
        """The conjuncts that do not hold, as text for a message. None if the formula holds."""
        parts = [part for part in conjuncts(formula) if not self.holds(part, state, values)]
        if not parts:
            return None
        return " and ".join(str(substituted(part, values)) for part in parts)

    def fault(self, step: Step, state: Facts) -> str | None:
        """Why the step cannot be done in this state. None if it can."""
        if misuse := self.misuse(step):
            return misuse
        precondition = self._domain.actions[step.action].precondition
        unmet = self.unmet(precondition, state, self._values(step))
        return f"it needs {unmet}." if unmet else None

    def misuse(self, step: Step) -> str | None:
        """Why the step can be done in no state at all. None if its action and arguments are in order."""
        checkpoint()
        actions = self._domain.actions
        objects = self._problem.objects
        if step.action not in actions:
            return f"unknown action '{step.action}'. {suggest(step.action, actions)}"
        action = actions[step.action]
        if len(step.arguments) != len(action.parameters):
            return f"it is declared as ({' '.join([action.name, *map(str, action.parameters)])})."
        for name, parameter in zip(step.arguments, action.parameters, strict=True):
            if name not in objects:
                return f"unknown object '{name}'. {suggest(name, objects)}"
            if not self._domain.accepts(parameter, objects[name]):
                return f"'{name}' has type {objects[name]}, not {' or '.join(parameter.types)}."
        values = self._values(step)
        for term in action.costs:
            if isinstance(term, Atom) and term.bound(values) not in self._problem.values:
                return f"the problem gives no value for its cost {term.bound(values)}."
        return None

    def cost(self, step: Step) -> float:
        """What the step adds to the total cost."""
        values = self._values(step)
        return sum(
            self._problem.values[term.bound(values)] if isinstance(term, Atom) else term
            for term in self._domain.actions[step.action].costs
        )

    def after(self, step: Step, state: Facts) -> Facts:
        """The state that the step leads to. A fact that is both added and deleted ends up true."""
        added, deleted = self.effects(step, state)
        return self.with_derived((state - deleted) | added)

    def effects(self, step: Step, state: Facts) -> tuple[set[Atom], set[Atom]]:
        """The facts that the step adds, and those that it deletes."""
        added: set[Atom] = set()
        deleted: set[Atom] = set()
        for effect in self._domain.actions[step.action].effects:
            for case in self._cases(effect.parameters, self._values(step)):
                if self.holds(effect.condition, state, case):
                    changed = added if effect.adds else deleted
                    changed.add(effect.atom.bound(case))
        return added, deleted

    def facts_read(self, step: Step) -> set[Atom]:
        """The facts on which the step's precondition and effects depend, also through derived facts."""
        action = self._domain.actions[step.action]
        values = self._values(step)
        pending = set(self._atoms(action.precondition, values))
        for effect in action.effects:
            for case in self._cases(effect.parameters, values):
                pending.update(self._atoms(effect.condition, case))
        read: set[Atom] = set()
        while pending:
            atom = pending.pop()
            read.add(atom)
            for axiom in self._domain.axioms:
                if axiom.predicate == atom.predicate:
                    case = {p.name: name for p, name in zip(axiom.parameters, atom.arguments, strict=True)}
                    pending |= set(self._atoms(axiom.body, case)) - read
        return read

    def with_derived(self, state: Facts) -> Facts:
        """The state with its derived facts worked out afresh."""
        derived = self._domain.derived
        if not derived:
            return state
        facts = {atom for atom in state if atom.predicate not in derived}
        for stratum in self._strata:
            self._derive(stratum, facts)
        return frozenset(facts)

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

    def _atoms(self, formula: Formula, values: Values) -> Iterator[Atom]:
        """Leaves out the parts that a fact which never changes makes irrelevant."""
        if isinstance(formula, Atom):
            yield formula.bound(values)
        elif isinstance(formula, Not):
            yield from self._atoms(formula.part, values)
        elif isinstance(formula, And | Or):
            decisive = isinstance(formula, Or)
            fixed = (part for part in formula.parts if self._domain.is_static(part))
            if not any(self.holds(part, self._problem.init, values) == decisive for part in fixed):
                for part in formula.parts:
                    yield from self._atoms(part, values)
        else:
            for case in self._cases(formula.parameters, values):
                yield from self._atoms(formula.body, case)

    def _values(self, step: Step) -> Values:
        parameters = self._domain.actions[step.action].parameters
        return {parameter.name: name for parameter, name in zip(parameters, step.arguments, strict=True)}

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

    def __init__(self, facts: Container[Atom], predicates: Container[str]) -> None:
        self._facts = facts
        self._predicates = predicates
        self.missed: set[Atom] = set()

    def __contains__(self, atom: object) -> bool:
        if atom in self._facts:
            return True
        if isinstance(atom, Atom) and atom.predicate in self._predicates:
            self.missed.add(atom)
        return False
