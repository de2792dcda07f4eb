"""The meaning of steps and rules in lifted PDDL, straight from the definitions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from clamp_core.errors import suggest
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.pddl.arithmetic import (
    COMPARE,
    distance,
    rounded,
    updated,
    value_fact,
    value_of,
)
from clamp_planner.pddl.breaches import first_breach
from clamp_planner.pddl.continuous import targets_of, with_boundary
from clamp_planner.pddl.evaluation import Evaluator
from clamp_planner.pddl.history import Facts, Moment, moments_so_far
from clamp_planner.pddl.matching import Values
from clamp_planner.pddl.model import (
    DURATION_VARIABLE,
    TRUE,
    Action,
    And,
    Atom,
    Comparison,
    Effect,
    Formula,
    Not,
    Number,
    Or,
    Rule,
    Span,
    Update,
    literals,
    terms_in,
)


class Instant(NamedTuple):
    """A step that takes no time, or the start or the end of one that does."""

    action: Action
    values: Values
    """For a durative step, with its duration under `?duration`."""
    start_state: Facts = frozenset()
    """The state before the step began."""
    span: Span | None = None
    """For an end: the durative action that it ends."""

    @property
    def duration(self) -> Number:
        return Fraction(self.values[DURATION_VARIABLE])

    @property
    def flows(self) -> tuple[Update, ...]:
        """For an end: the continuous effects that lead up to it."""
        return self.span.flows if self.span else ()


class Stretch(NamedTuple):
    """A part of the time for which a durative step runs."""

    end: Instant
    time: Number


class Change(NamedTuple):
    """An update of a number, with its objects filled in and its amount worked out."""

    update: Update
    target: Atom
    amount: Number | None
    values: Values


class Semantics(Evaluator):
    """The meaning of actions and rules over one problem's objects, as well as that of formulas."""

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
        if fault := self.undefined_flow(end, midway):
            return fault
        last = self.after_running(end, midway)
        halfway = self.after_running(end, midway, Fraction(1, 2))
        # The moments are the same unless a number moves, and are then judged once.
        for moment, is_boundary in {midway: True, last: True, halfway: False}.items():
            if fault := self.broken_invariant(end, moment, is_boundary):
                return fault
        fault = self.obstacle(end, last)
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
        span = action.span
        return [Instant(span.start, values, state), Instant(span.end, values, state, span)]

    def broken_invariant(self, end: Instant, state: Facts, is_boundary: bool = False) -> str | None:
        """Why the step with that end cannot be running in this state. None if it can.

        `over all` leaves out the step's first and last moment, where a moving number may touch its bound.
        """
        invariant = end.span.invariant if end.span else TRUE
        loosened = with_boundary(invariant, targets_of(self._domain.flows)) if is_boundary else invariant
        if self.holds(loosened, state, end.values):
            return None
        return f"while it runs, it needs {self.unmet(invariant, state, end.values)}."

    def undefined_flow(self, end: Instant, state: Facts) -> str | None:
        """Why the continuous effects of the step with that end have no meaning here. None if they have."""
        return self.obstacle(_flowing(end), state) if end.flows else None

    def after_running(self, end: Instant, state: Facts, share: Number = 1) -> Facts:
        """The state once the step with that end has run alone for this share of its duration."""
        return self.after_stretches([Stretch(end, end.duration)], state, share) if end.flows else state

    def after_stretches(self, stretches: Sequence[Stretch], state: Facts, share: Number = 1) -> Facts:
        """The state after the continuous effects of steps that run together, for a share of each stretch."""

        def moved(rates_state: Facts, part: Number) -> Facts:
            changes = [
                change._replace(amount=change.amount and change.amount * time * part)
                for end, time in stretches
                for change in self.changes(_flowing(end), rates_state)
            ]
            return self._changed(state, set(), set(), changes)

        # The midpoint rule, which is exact for the rates that are supported.
        return moved(moved(state, Fraction(share, 2)), share)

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
            state = self.after_instant(instant, self.after_running(instant, state))
        return state

    def after_instant(self, instant: Instant, state: Facts) -> Facts:
        """A fact that is both added and deleted ends up true."""
        added, deleted = self.effects(instant, state)
        return self._changed(state, added, deleted, self.changes(instant, state))

    def _changed(
        self, state: Facts, added: set[Atom], deleted: set[Atom], changes: Iterable[Change]
    ) -> Facts:
        numbers: dict[Atom, Number | None] = {}
        for update, target, amount, _ in changes:
            lookup = self.lookup(state, {})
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
        action, values, *_ = instant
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

    def _firing(self, outcome: Effect | Update, instant: Instant, state: Facts) -> Iterator[Values]:
        for case in self._cases(outcome.parameters, instant.values):
            earlier = outcome.start_condition
            if self.holds(outcome.condition, state, case) and (
                earlier is TRUE or self.holds(earlier, instant.start_state, case)
            ):
                yield case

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


def _flowing(end: Instant) -> Instant:
    """The continuous effects of the step with that end, as if they acted at once for one unit of time."""
    return Instant(replace(end.action, precondition=TRUE, effects=(), updates=end.flows), end.values)
