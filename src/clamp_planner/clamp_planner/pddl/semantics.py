"""The meaning of lifted PDDL, straight from the definitions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple, Protocol

from clamp_core.errors import suggest
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.limits import BoundedCount
from clamp_planner.pddl.arithmetic import (
    COMPARE,
    Lookup,
    distance,
    is_met,
    numbers_in,
    rounded,
    updated,
    value_fact,
    value_of,
)
from clamp_planner.pddl.breaches import first_breach
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.history import Facts, Moment, moments_so_far
from clamp_planner.pddl.model import (
    DURATION,
    DURATION_VARIABLE,
    EQUALS,
    TRUE,
    Action,
    And,
    Atom,
    Axiom,
    Comparison,
    Domain,
    Effect,
    Exists,
    Formula,
    Not,
    Number,
    Or,
    Parameter,
    Problem,
    Rule,
    Update,
    conjuncts,
    literals,
    objects_for,
    substituted,
    terms_in,
)
from clamp_planner.pddl.strata import strata
from clamp_planner.pddl.undeclared import require_declared

Values = Mapping[str, str]
"""The object that each variable stands for."""


class Readable(Protocol):
    """A state, as far as a formula reads it."""

    def __contains__(self, atom: object) -> bool: ...

    def __iter__(self) -> Iterator[Atom]: ...


class Instant(NamedTuple):
    """A step that takes no time, or the start or the end of one that does."""

    action: Action
    values: Values
    """For a durative step, with its duration under `?duration`."""
    start_state: Facts = frozenset()
    """The state before the step began."""


class Change(NamedTuple):
    """An update of a number, with its objects filled in and its amount worked out."""

    update: Update
    target: Atom
    amount: Number | None
    values: Values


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
        self._last_numbers: tuple[Readable, dict[Atom, Number]] = frozenset(), {}

    def moments(self, history: Sequence[Step]) -> list[Moment]:
        """The states of the history, followed by the problem's first state."""
        between_steps = moments_so_far(self._domain, history, self.with_derived(self._problem.init))
        moments = between_steps[:1]
        for step, (before, after) in zip(history, pairwise(between_steps), strict=True):
            moments += [*map(Moment, self.midway(step, before.facts)), after]
        return moments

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

    def fault(self, step: Step, state: Facts) -> str | None:
        """Why the step cannot be done in this state. None if it can."""
        if misuse := self.misuse(step):
            return misuse
        span = self._domain.actions[step.action].span
        if span is None:
            return self.obstacle(self.instants(step, state)[0], state)
        duration = self.duration(step, state)
        if fault := self.wrong_duration(step, state, duration):
            return fault
        start, end = self.instants(step, state, duration)
        if fault := self.obstacle(start, state):
            return fault
        midway = self.after_instant(start, state)
        if unmet := self.unmet(span.invariant, midway, start.values):
            return f"while it runs, it needs {unmet}."
        fault = self.obstacle(end, midway)
        return fault and f"at its end, {fault}"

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
        return None

    def duration(self, step: Step, state: Facts) -> Number | None:
        """The one that our plans give the step, if it starts in this state. None if that is undefined."""
        span = self._domain.actions[step.action].span
        return value_of(span.duration, self.lookup(state, self._values(step))) if span else 0

    def wrong_duration(
        self, step: Step, state: Facts, duration: Number | None, tolerance: Number = 0
    ) -> str | None:
        """Why the durative step cannot take that long, from this state. None if it can."""
        span = self._domain.actions[step.action].span
        assert span, "only a durative action has limits"
        values = self._values(step)
        for limit in span.limits:
            bound = value_of(limit.right, self.lookup(state, values))
            if bound is None:
                return f"its duration has no value{self._readings(terms_in(limit.right), state, values)}."
            if duration is None or COMPARE[limit.operator](duration, bound):
                continue
            if "=" not in limit.operator or distance(duration, bound) > tolerance:
                return (
                    f"it takes {rounded(duration)}, but needs ({limit.operator} ?duration {rounded(bound)})."
                )
        if duration is not None and duration < 0:
            return f"its duration would be {rounded(duration)}."
        return None

    def instants(self, step: Step, state: Facts, duration: Number | None = None) -> list[Instant]:
        """The step itself, or else its start and its end, if it begins in this state."""
        action = self._domain.actions[step.action]
        values = self._values(step)
        if action.span is None:
            return [Instant(action, values)]
        taken = self.duration(step, state) if duration is None else duration
        values = {**values, DURATION_VARIABLE: str(taken or 0)}
        return [Instant(part, values, state) for part in (action.span.start, action.span.end)]

    def obstacle(self, instant: Instant, state: Facts) -> str | None:
        """Why it cannot happen in this state. None if it can."""
        if unmet := self.unmet(instant.action.precondition, state, instant.values):
            return f"it needs {unmet}."
        lookup = self.lookup(state, {})
        firsts: dict[Atom, Change] = {}
        for change in self.changes(instant, state):
            update, target, amount, values = change
            if updated(update.operator, lookup(target), amount) is None:
                readings = self._readings([target, *terms_in(update.amount)], state, values)
                return f"it leaves {target} without a value{readings}."
            first = firsts.setdefault(target, change)
            both_add = update.is_additive and first.update.is_additive
            agree = (update.operator, first.update.operator, amount) == ("assign", "assign", first.amount)
            if first is not change and not (both_add or agree):
                return f"it changes {target} in two ways at once."
        return None

    def midway(self, step: Step, state: Facts) -> list[Facts]:
        """The state while a durative step runs. There is none for any other step."""
        if not self._domain.is_temporal or self.misuse(step):
            return []
        return [self.after_instant(start, state) for start in self.instants(step, state)[:-1]]

    def after(self, step: Step, state: Facts) -> Facts:
        """The state that the step leads to."""
        for instant in self.instants(step, state):
            state = self.after_instant(instant, state)
        return state

    def after_instant(self, instant: Instant, state: Facts) -> Facts:
        """A fact that is both added and deleted ends up true."""
        added, deleted = self.effects(instant, state)
        lookup = self.lookup(state, {}) if instant.action.updates else None
        numbers: dict[Atom, Number | None] = {}
        for update, target, amount, _ in self.changes(instant, state):
            assert lookup, "the action has updates"
            numbers[target] = updated(update.operator, numbers.get(target, lookup(target)), amount)
            if (old := lookup(target)) is not None:
                deleted.add(value_fact(target, old))
        added.update(value_fact(target, new) for target, new in numbers.items() if new is not None)
        return self.with_derived((state - deleted) | added)

    def effects(self, instant: Instant, state: Facts) -> tuple[set[Atom], set[Atom]]:
        """The facts that it adds, and those that it deletes."""
        added: set[Atom] = set()
        deleted: set[Atom] = set()
        for effect in instant.action.effects:
            for case in self._firing(effect, instant, state):
                changed = added if effect.adds else deleted
                changed.add(effect.atom.bound(case))
        return added, deleted

    def changes(self, instant: Instant, state: Facts) -> Iterator[Change]:
        for update in instant.action.updates:
            for case in self._firing(update, instant, state):
                amount = value_of(update.amount, self.lookup(state, case))
                yield Change(update, update.target.bound(case), amount, case)

    def facts_read(self, instant: Instant) -> set[Atom]:
        """The facts and functions on which it depends, also through derived facts."""
        action, values, _ = instant
        pending = set(self._atoms(action.precondition, values))
        outcomes: list[Effect | Update] = [*action.effects, *action.updates]
        for outcome in outcomes:
            for case in self._cases(outcome.parameters, values):
                pending.update(self._atoms(outcome.condition, case))
                if isinstance(outcome, Update):
                    pending.update(term.bound(case) for term in terms_in(outcome.amount))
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

    def _firing(self, outcome: Effect | Update, instant: Instant, state: Facts) -> Iterator[Values]:
        for case in self._cases(outcome.parameters, instant.values):
            earlier = outcome.start_condition
            if self.holds(outcome.condition, state, case) and (
                earlier is TRUE or self.holds(earlier, instant.start_state, case)
            ):
                yield case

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

    def _atoms(self, formula: Formula, values: Values) -> Iterator[Atom]:
        """Leaves out the parts that a fact which never changes makes irrelevant."""
        if isinstance(formula, Atom):
            yield formula.bound(values)
        elif isinstance(formula, Comparison):
            yield from (term.bound(values) for term in formula.terms)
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
