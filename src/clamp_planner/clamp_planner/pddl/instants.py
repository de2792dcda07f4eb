"""The meaning of what happens at one instant, and of the continuous change between two."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from clamp_planner.pddl.arithmetic import (
    updated,
    value_fact,
    value_of,
)
from clamp_planner.pddl.continuous import targets_of, with_boundary
from clamp_planner.pddl.evaluation import Evaluator
from clamp_planner.pddl.history import Facts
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
    Span,
    Update,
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


class InstantEvaluator(Evaluator):
    """Evaluates the start or the end of a step, or a step that takes no time, as well as formulas."""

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


def _flowing(end: Instant) -> Instant:
    """The continuous effects of the step with that end, as if they acted at once for one unit of time."""
    return Instant(replace(end.action, precondition=TRUE, effects=(), updates=end.flows), end.values)
