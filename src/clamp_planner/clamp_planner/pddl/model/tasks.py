"""Domains and problems."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import product
from typing import NamedTuple

from clamp_planner.pddl.model.actions import Action, Axiom, Effect, Rule, Update
from clamp_planner.pddl.model.conditions import (
    Formula,
    Not,
    comparisons,
    literals,
    substituted,
)
from clamp_planner.pddl.model.terms import (
    EQUALS,
    Atom,
    Expression,
    Number,
    Parameter,
    as_form,
    terms_in,
    text_of,
)


@dataclass(frozen=True)
class Undeclared:
    """One place where a domain names an object that is not among its constants."""

    name: str
    owner: str
    """The predicate or function whose `parameter` it fills."""
    parameter: Parameter
    place: str = field(compare=False)
    """The file and the line."""
    near_miss: str = ""
    """A constant or variable that it may be a slip for."""


@dataclass(frozen=True)
class Domain:
    name: str
    types: Mapping[str, tuple[str, ...]]
    """Each type's parents; the root has none."""
    constants: Mapping[str, str]
    """Name to type."""
    predicates: Mapping[str, tuple[Parameter, ...]]
    actions: Mapping[str, Action]
    axioms: tuple[Axiom, ...] = ()
    functions: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    undeclared: tuple[Undeclared, ...] = ()

    @cached_property
    def derived(self) -> frozenset[str]:
        return frozenset(axiom.predicate for axiom in self.axioms)

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """The effects of all actions."""
        return tuple(effect for action in self.actions.values() for effect in action.effects)

    @cached_property
    def changing(self) -> frozenset[str]:
        """The predicates that actions can affect."""
        return self.derived | {effect.atom.predicate for effect in self.effects}

    @cached_property
    def updates(self) -> tuple[Update, ...]:
        return tuple(update for action in self.actions.values() for update in action.updates)

    @cached_property
    def fluents(self) -> frozenset[str]:
        """The functions that actions can change."""
        return frozenset(update.target.predicate for update in self.updates)

    @cached_property
    def flows(self) -> tuple[Update, ...]:
        """The continuous effects of all actions."""
        return tuple(flow for action in self.actions.values() if action.span for flow in action.span.flows)

    @cached_property
    def is_temporal(self) -> bool:
        return any(action.span for action in self.actions.values())

    @cached_property
    def formulas(self) -> tuple[Formula, ...]:
        """All that the actions, the derived predicates and the domain's own rules test."""
        return (
            *(action.precondition for action in self.actions.values()),
            *(effect.condition for effect in self.effects),
            *(update.condition for update in self.updates),
            *(axiom.body for axiom in self.axioms),
            *(formula for rule in self.rules for formula in rule.formulas),
        )

    @cached_property
    def totals(self) -> tuple[Atom, ...]:
        """The functions like `total-cost`: without arguments, only increased, and read by no action.

        They start at zero unless the problem says otherwise.
        """
        read = {term for formula in self.formulas for test in comparisons(formula) for term in test.terms}
        read |= {term for update in self.updates for term in terms_in(update.amount)}
        read |= {update.target for update in self.updates if update.operator != "increase"}
        return tuple(sorted({u.target for u in self.updates if not u.target.arguments} - read))

    @cached_property
    def touches(self) -> str:
        """In a rule, `(touches x)` holds after any step that has x among its arguments."""
        return ":touches" if "touches" in (*self.predicates, *self.actions) else "touches"

    @cached_property
    def events(self) -> Mapping[str, tuple[Parameter, ...]]:
        """What a rule can say of a step, with its signature."""
        named = {self.event_of(name): action.parameters for name, action in self.actions.items()}
        return named | {self.touches: (Parameter("?x"),)}

    def is_static(self, formula: Formula) -> bool:
        """Whether no action can affect it."""
        if self.fluents and any(t.predicate in self.fluents for c in comparisons(formula) for t in c.terms):
            return False
        return all(atom.predicate not in self.changing for atom, _ in literals(formula))

    def event_of(self, action: str) -> str:
        """The predicate by which a rule says that a step of this action has just been done."""
        return f"do {action}" if action in self.predicates else action

    def events_of(self, action: str, arguments: tuple[str, ...]) -> frozenset[Atom]:
        """The atoms that hold, for the rules only, right after this step."""
        touched = (Atom(self.touches, (name,)) for name in arguments)
        return frozenset([Atom(self.event_of(action), arguments), *touched])

    def accepts(self, parameter: Parameter, type_name: str) -> bool:
        """Whether an object of this type can fill the parameter."""
        return not self._ancestors[type_name].isdisjoint(parameter.types)

    @cached_property
    def _ancestors(self) -> Mapping[str, frozenset[str]]:
        ancestors: dict[str, frozenset[str]] = {}
        for name in TopologicalSorter(self.types).static_order():
            ancestors[name] = frozenset([name]).union(*(ancestors[parent] for parent in self.types[name]))
        return ancestors


class Metric(NamedTuple):
    direction: str
    """`minimize` or `maximize`."""
    measure: Expression


class TimedLiteral(NamedTuple):
    """A fact or a number that changes by itself, at a time that is counted from the plan's start."""

    time: Number
    effect: Effect | Update

    def __str__(self) -> str:
        effect = self.effect
        if isinstance(effect, Effect):
            change = str(effect.atom if effect.adds else Not(effect.atom))
        else:
            operator = EQUALS if effect.operator == "assign" else effect.operator
            change = as_form(operator, effect.target, text_of(effect.amount))
        return as_form("at", text_of(self.time), change)

    @property
    def subject(self) -> Atom:
        """The fact or the function that changes."""
        return self.effect.atom if isinstance(self.effect, Effect) else self.effect.target


@dataclass(frozen=True)
class Problem:
    name: str
    objects: Mapping[str, str]
    """Name to type, the domain's constants included."""
    init: frozenset[Atom]
    """With a fact for the value of each function that actions change."""
    goal: Formula | None = None
    values: Mapping[Atom, Number] = field(default_factory=dict)
    """Of the functions that no action changes."""
    metric: Metric | None = None
    rules: tuple[Rule, ...] = ()
    timed_literals: tuple[TimedLiteral, ...] = ()


def objects_for(parameter: Parameter, domain: Domain, objects: Mapping[str, str]) -> list[str]:
    """The names of the objects whose types fit the parameter. `objects` maps names to types."""
    return [name for name, type_name in objects.items() if domain.accepts(parameter, type_name)]


def assignments(
    parameters: Sequence[Parameter], domain: Domain, objects: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """Every way to fill the parameters with objects of their types, as a map from variable to object."""
    names = [parameter.name for parameter in parameters]
    for values in product(*(objects_for(parameter, domain, objects) for parameter in parameters)):
        yield dict(zip(names, values, strict=True))


def rule_instances(domain: Domain, problem: Problem) -> list[Rule]:
    """The rules of the domain and of the problem, each once, with every outer `forall` written out."""
    instances = []
    for rule in (*domain.rules, *problem.rules):
        for values in assignments(rule.parameters, domain, problem.objects):
            formulas = tuple(substituted(formula, values) for formula in rule.formulas)
            instances.append(replace(rule, formulas=formulas, parameters=()))
    return list(dict.fromkeys(instances))
