"""A durative action that runs alone is one step. This works out that step's precondition and effects.

What is tested or computed after the start is *regressed*: restated in terms of the state before the start.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product

from clamp_core.errors import InputError
from clamp_planner.limits import MAX_NUMERIC_CASES
from clamp_planner.pddl.arithmetic import UPDATE_OPERATIONS, replaced
from clamp_planner.pddl.continuous import targets_of, with_boundary
from clamp_planner.pddl.logic import both, either, negation, same, some
from clamp_planner.pddl.model import (
    DURATION,
    FALSE,
    TRUE,
    Action,
    And,
    Atom,
    Comparison,
    Domain,
    Effect,
    Expression,
    Formula,
    Not,
    Operation,
    Or,
    Parameter,
    Span,
    Update,
    comparisons,
    substituted,
    terms_in,
)
from clamp_planner.pddl.strata import depends_on

_Case = tuple[Formula, dict[Atom, Expression]]
"""Where the formula holds before the start, those functions have those values after it."""


def as_one_step(span: Span, domain: Domain) -> Action:
    """Raises `InputError` for the rare action that cannot be put so. `domain` needs only its axioms."""
    start = with_duration(span.start, span)
    after_start = _Regression(start, domain, span.duration)
    invariant, end = _from_just_after_start(span, domain)
    late_effects = [
        Effect(effect.atom, effect.adds, effect.parameters, after_start.condition_of(effect))
        for effect in end.effects
    ]
    early_effects = [_unless_undone(effect, late_effects) for effect in start.effects]
    late_updates = [part for update in end.updates for part in after_start.updates_for(update)]
    precondition = both(
        start.precondition,
        after_start.of(invariant),
        after_start.of(end.precondition),
        *_limits_to_test(span),
    )
    effects = (*(effect for effect in early_effects if effect.condition != FALSE), *late_effects)
    return Action(start.name, start.parameters, precondition, effects, (*start.updates, *late_updates), span)


def with_duration(instant: Action, span: Span) -> Action:
    """With the chosen duration in place of `?duration`."""
    unchanged = _Regression(replace(instant, effects=(), updates=()), None, span.duration)
    effects = tuple(replace(e, condition=unchanged.of(e.condition)) for e in instant.effects)
    updates = tuple(
        replace(part, stage=0) for update in instant.updates for part in unchanged.updates_for(update)
    )
    return replace(instant, precondition=unchanged.of(instant.precondition), effects=effects, updates=updates)


def _from_just_after_start(span: Span, domain: Domain) -> tuple[Formula, Action]:
    """The invariant and the end, with the continuous effects worked in. See `continuous.py`."""
    if not span.flows:
        return span.invariant, span.end

    def after(updates: Iterable[Update]) -> _Regression:
        return _Regression(replace(span.end, effects=(), updates=tuple(updates)), domain, DURATION)

    halfway = after(_lasting(flow, Operation("/", DURATION, 2)) for flow in span.flows)
    whole = [
        replace(part, stage=0)
        for flow in span.flows
        for part in halfway.updates_for(_lasting(flow, DURATION))
    ]
    at_last = after(whole)
    loosened = with_boundary(span.invariant, targets_of(span.flows))
    invariant = both(loosened, halfway.of(span.invariant), at_last.of(loosened))
    effects = [replace(effect, condition=at_last.of(effect.condition)) for effect in span.end.effects]
    updates = [
        replace(part, start_condition=update.start_condition)
        for update in span.end.updates
        for part in at_last.updates_for(replace(update, start_condition=TRUE))
    ]
    precondition = at_last.of(span.end.precondition)
    return invariant, replace(
        span.end, precondition=precondition, effects=tuple(effects), updates=(*whole, *updates)
    )


def _lasting(flow: Update, time: Expression) -> Update:
    return replace(flow, amount=Operation("*", time, flow.amount))


def _limits_to_test(span: Span) -> Iterator[Comparison]:
    if isinstance(span.duration, Atom | Operation) or span.duration < 0:
        yield Comparison(">=", span.duration, 0)
    for limit in span.limits:
        if limit.right != span.duration or limit.operator in ("<", ">"):
            yield replace(limit, left=span.duration)


def _unless_undone(early: Effect, late_effects: Sequence[Effect]) -> Effect:
    """Within one step an add beats a delete, whereas here the later effect must win."""
    undone = _happens(late_effects, early.atom, adds=False) if early.adds else FALSE
    return replace(early, condition=both(early.condition, negation(undone)))


def _happens(effects: Sequence[Effect], atom: Atom, adds: bool) -> Formula:
    """That one of the effects adds the atom, or else deletes it."""
    own = (e for e in effects if (e.atom.predicate, e.adds) == (atom.predicate, adds))
    return either(*(_for_some(e.parameters, e.atom.arguments, e.condition, atom) for e in own))


def _for_some(parameters: Sequence[Parameter], terms: Sequence[str], body: Formula, atom: Atom) -> Formula:
    """That for some values of the parameters, the body holds and the terms are the atom's arguments."""
    renamed, names = _renamed(parameters, {*atom.arguments, *terms, *str(body).replace(")", " ").split()})
    matching = same([names.get(term, term) for term in terms], atom.arguments)
    return some(renamed, both(matching, substituted(body, names)))


def _renamed(parameters: Sequence[Parameter], taken: set[str]) -> tuple[list[Parameter], dict[str, str]]:
    """The parameters under names that are not taken, and the new name of each."""
    names = {}
    for parameter in parameters:
        candidates = (f"{parameter.name}-{number}" for number in count(2))
        names[parameter.name] = next(name for name in candidates if name not in taken)
    return [replace(parameter, name=names[parameter.name]) for parameter in parameters], names


class _Regression:
    """Restates what holds after an instantaneous action in terms of what held before it."""

    def __init__(self, instant: Action, domain: Domain | None, duration: Expression) -> None:
        self._instant = instant
        self._duration = duration
        self._axioms = domain.axioms if domain else ()
        self._reaches = depends_on(self._axioms)

    def of(self, formula: Formula) -> Formula:
        if isinstance(formula, Atom):
            return self._of_derived(formula) if formula.predicate in self._reaches else self._of_fact(formula)
        if isinstance(formula, Comparison):
            ways = (
                both(
                    condition,
                    replace(formula, left=replaced(formula.left, new), right=replaced(formula.right, new)),
                )
                for condition, new in self._cases(formula.terms)
            )
            return either(*ways)
        if isinstance(formula, Not):
            return negation(self.of(formula.part))
        if isinstance(formula, And | Or):
            return (both if isinstance(formula, And) else either)(*map(self.of, formula.parts))
        # Its variables must not hide the action's, which the effects bring in.
        own = {parameter.name for parameter in self._instant.parameters}
        hiding = [parameter for parameter in formula.parameters if parameter.name in own]
        renamed, names = _renamed(hiding, {*own, *str(formula).replace(")", " ").split()})
        others = (parameter for parameter in formula.parameters if parameter not in hiding)
        return type(formula)((*others, *renamed), self.of(substituted(formula.body, names)))

    def condition_of(self, outcome: Effect | Update) -> Formula:
        """The whole condition of an effect that comes after the action."""
        unchanged = _Regression(replace(self._instant, effects=(), updates=()), None, self._duration)
        return both(unchanged.of(outcome.start_condition), self.of(outcome.condition))

    def updates_for(self, update: Update) -> Iterator[Update]:
        """One for each way in which the action may have changed its amount."""
        for condition, new in self._cases(tuple(terms_in(update.amount))):
            whole = both(self.condition_of(update), condition)
            amount = replaced(update.amount, new)
            yield Update(
                update.operator, update.target, amount, update.parameters, whole, stage=update.stage + 1
            )

    def _of_fact(self, atom: Atom) -> Formula:
        added, deleted = (_happens(self._instant.effects, atom, adds) for adds in (True, False))
        return either(added, both(atom, negation(deleted)))

    def _of_derived(self, atom: Atom) -> Formula:
        reached = self._reaches[atom.predicate] | {atom.predicate}
        bodies = [axiom.body for axiom in self._axioms if axiom.predicate in reached]
        reached |= {term.predicate for body in bodies for test in comparisons(body) for term in test.terms}
        changed = [e.atom for e in self._instant.effects] + [u.target for u in self._instant.updates]
        if reached.isdisjoint(each.predicate for each in changed):
            return atom
        if atom.predicate in self._reaches[atom.predicate]:
            raise InputError(
                f"'{atom.predicate}' is recursive, and is tested after the start has changed it. "
                "That is not supported. Test it at the start."
            )
        definitions = (axiom for axiom in self._axioms if axiom.predicate == atom.predicate)
        ways = (_for_some(a.parameters, [p.name for p in a.parameters], a.body, atom) for a in definitions)
        return self.of(either(*ways))

    def _cases(self, terms: Sequence[Atom]) -> Iterator[_Case]:
        distinct = [term for term in dict.fromkeys(terms) if term != DURATION]
        for number, chosen in enumerate(product(*map(self._values_of, distinct))):
            self._require_few(number)
            new = {term: value for term, (_, value) in zip(distinct, chosen, strict=True)}
            yield both(*(condition for condition, _ in chosen)), {**new, DURATION: self._duration}

    def _values_of(self, term: Atom) -> list[tuple[Formula, Expression]]:
        """Each value that the function may have after the action, with the condition for that."""
        cases: list[tuple[Formula, Expression]] = [(TRUE, term)]
        for update in self._instant.updates:
            if update.target.predicate != term.predicate:
                continue
            if update.parameters:
                raise InputError(
                    f"'{term.predicate}' is changed under 'forall' before the end, and is read later. "
                    "That is not supported. Change it at the end."
                )
            fires = both(same(update.target.arguments, term.arguments), update.condition)
            changed = [(both(case, fires), _value_after(update, value)) for case, value in cases]
            kept = [(both(case, negation(fires)), value) for case, value in cases]
            cases = [(case, value) for case, value in changed + kept if case != FALSE]
            self._require_few(len(cases))
        return cases

    def _require_few(self, cases: int) -> None:
        if cases > MAX_NUMERIC_CASES:
            raise InputError(
                f"the start may change the numbers that are read later "
                f"in more than {MAX_NUMERIC_CASES} ways. Split the action."
            )


def _value_after(update: Update, value: Expression) -> Expression:
    if update.operator == "assign":
        return update.amount
    return Operation(UPDATE_OPERATIONS[update.operator], value, update.amount)
