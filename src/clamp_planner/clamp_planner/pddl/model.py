"""Lifted PDDL as plain data. Names are lower case, and variables start with `?`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import product
from typing import NamedTuple

ROOT_TYPE = "object"
EQUALS = "="
TOTAL_COST = "total-cost"
HAS_VALUE = ":value"
"""The predicate of a fact that gives a function's present value. See `arithmetic.value_fact`."""
DURATION_VARIABLE = "?duration"

Number = int | Fraction
"""Exact, so that the search and the validator never differ by rounding."""


@dataclass(frozen=True)
class Parameter:
    name: str
    types: tuple[str, ...] = (ROOT_TYPE,)
    """There are several if it was declared with `(either ...)`."""

    def __str__(self) -> str:
        kind = self.types[0] if len(self.types) == 1 else f"(either {' '.join(self.types)})"
        return f"{self.name} - {kind}"


class Atom(NamedTuple):
    """A predicate with its arguments, which are objects or variables. With no variables it is a fact."""

    predicate: str
    arguments: tuple[str, ...] = ()

    def bound(self, values: Mapping[str, str]) -> Atom:
        """The same atom, with each variable that `values` names replaced by its object."""
        return Atom(self.predicate, tuple([values.get(term, term) for term in self.arguments]))

    def __str__(self) -> str:
        if self.predicate == HAS_VALUE:
            return _form(EQUALS, _form(*self.arguments[:-1]), *self.arguments[-1:])
        return _form(self.predicate, *self.arguments)


@dataclass(frozen=True)
class Operation:
    """One of `+`, `-`, `*` and `/` on two operands."""

    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return _form(self.operator, text_of(self.left), text_of(self.right))


Expression = Number | Atom | Operation
"""An atom in it is a function with its arguments."""

DURATION = Atom(DURATION_VARIABLE)
TOTAL_TIME = Atom("total-time")


@dataclass(frozen=True)
class Comparison:
    operator: str
    left: Expression
    right: Expression
    if_undefined: bool = False
    """Its truth where a side has no value. It is true under a negation, which is then not met either."""

    @cached_property
    def terms(self) -> tuple[Atom, ...]:
        """The functions that it reads."""
        return (*terms_in(self.left), *terms_in(self.right))

    def bound(self, values: Mapping[str, str]) -> Comparison:
        return Comparison(
            self.operator, bound(self.left, values), bound(self.right, values), self.if_undefined
        )

    def __str__(self) -> str:
        return _form(self.operator, text_of(self.left), text_of(self.right))


@dataclass(frozen=True)
class Not:
    part: Formula

    def __str__(self) -> str:
        return _form("not", self.part)


@dataclass(frozen=True)
class And:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form("and", *self.parts)


@dataclass(frozen=True)
class Or:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form("or", *self.parts)


@dataclass(frozen=True)
class Exists:
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return _form("exists", _form(*self.parameters), self.body)


@dataclass(frozen=True)
class Forall:
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return _form("forall", _form(*self.parameters), self.body)


Formula = Atom | Comparison | Not | And | Or | Exists | Forall

TRUE = And()
FALSE = Or()


@dataclass(frozen=True)
class Effect:
    """For every value of `parameters` where `condition` held before the action, add or delete `atom`."""

    atom: Atom
    adds: bool
    parameters: tuple[Parameter, ...] = ()
    condition: Formula = TRUE
    start_condition: Formula = TRUE
    """For an effect at the end of a durative action: what must have held at its start."""


@dataclass(frozen=True)
class Update:
    """An effect on a number: `assign`, `increase`, `decrease`, `scale-up` or `scale-down`."""

    operator: str
    target: Atom
    amount: Expression
    parameters: tuple[Parameter, ...] = ()
    condition: Formula = TRUE
    start_condition: Formula = TRUE
    stage: int = 0
    """In a durative action that is taken as one step, the updates of a later stage come after the others."""

    @property
    def is_additive(self) -> bool:
        """Such updates may be done in any order, and so at once."""
        return self.operator in ("increase", "decrease")


@dataclass(frozen=True)
class Span:
    """A durative action as it was written. Its start and its end have the action's own parameters."""

    limits: tuple[Comparison, ...]
    """Each has `DURATION` on its left."""
    duration: Expression
    """The one that our plans give it, in terms of the state at its start."""
    start: Action
    invariant: Formula
    end: Action
    flows: tuple[Update, ...] = ()
    """Its continuous effects. The amount of each is a rate, for one unit of time."""


@dataclass(frozen=True)
class Action:
    """For a durative action, the precondition and effects are those of doing it alone, from start to end."""

    name: str
    parameters: tuple[Parameter, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    updates: tuple[Update, ...] = ()
    span: Span | None = None


@dataclass(frozen=True)
class Axiom:
    """A derived predicate holds wherever the body of one of its axioms does."""

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Formula


@dataclass(frozen=True)
class Rule:
    """A PDDL3 trajectory constraint that holds for every value of `parameters`."""

    operator: str
    formulas: tuple[Formula, ...]
    steps: int | None = None
    """The deadline of `within` and `always-within`."""
    parameters: tuple[Parameter, ...] = ()
    from_now: bool = False
    """Whether the history is left out, so that only the plan can meet it."""

    def __str__(self) -> str:
        deadline = [] if self.steps is None else [self.steps]
        body = _form(self.operator, *deadline, *self.formulas)
        return _form("forall", _form(*self.parameters), body) if self.parameters else body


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
            change = _form(operator, effect.target, text_of(effect.amount))
        return _form("at", text_of(self.time), change)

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


def substituted(formula: Formula, values: Mapping[str, str]) -> Formula:
    """The formula with each free variable that `values` names replaced by its object."""
    if isinstance(formula, Atom | Comparison):
        return formula.bound(values)
    if isinstance(formula, Not):
        return Not(substituted(formula.part, values))
    if isinstance(formula, And | Or):
        return type(formula)(tuple(substituted(part, values) for part in formula.parts))
    shadowed = {parameter.name for parameter in formula.parameters}
    free = {name: value for name, value in values.items() if name not in shadowed}
    return type(formula)(formula.parameters, substituted(formula.body, free))


def conjuncts(formula: Formula) -> list[Formula]:
    """The parts that must all hold, with nested conjunctions flattened."""
    if isinstance(formula, And):
        return [conjunct for part in formula.parts for conjunct in conjuncts(part)]
    return [formula]


def literals(formula: Formula, positive: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Each atom in the formula, and whether it stands under an even number of negations."""
    if isinstance(formula, Atom):
        yield formula, positive
    elif isinstance(formula, Not):
        yield from literals(formula.part, not positive)
    elif isinstance(formula, And | Or):
        for part in formula.parts:
            yield from literals(part, positive)
    elif not isinstance(formula, Comparison):
        yield from literals(formula.body, positive)


def comparisons(formula: Formula) -> Iterator[Comparison]:
    if isinstance(formula, Comparison):
        yield formula
    elif isinstance(formula, Not):
        yield from comparisons(formula.part)
    elif isinstance(formula, And | Or):
        for part in formula.parts:
            yield from comparisons(part)
    elif not isinstance(formula, Atom):
        yield from comparisons(formula.body)


def objects_of(fact: Atom) -> tuple[str, ...]:
    return fact.arguments[1:-1] if fact.predicate == HAS_VALUE else fact.arguments


def arguments_in(formula: Formula) -> Iterator[str]:
    """The variables and objects that the formula's predicates and functions are given."""
    for atom, _ in literals(formula):
        yield from atom.arguments
    for comparison in comparisons(formula):
        for term in comparison.terms:
            yield from term.arguments


def terms_in(expression: Expression) -> Iterator[Atom]:
    """The functions that the expression reads."""
    if isinstance(expression, Atom):
        yield expression
    elif isinstance(expression, Operation):
        yield from terms_in(expression.left)
        yield from terms_in(expression.right)


def bound(expression: Expression, values: Mapping[str, str]) -> Expression:
    """The expression with each variable that `values` names replaced by its object."""
    if isinstance(expression, Operation):
        return Operation(expression.operator, bound(expression.left, values), bound(expression.right, values))
    return expression.bound(values) if isinstance(expression, Atom) else expression


def text_of(expression: Expression) -> str:
    """As PDDL. A number that no decimal gives exactly is written as a quotient."""
    if not isinstance(expression, Fraction):
        return DURATION_VARIABLE if expression == DURATION else str(expression)
    numerator, denominator = expression.as_integer_ratio()
    # A denominator of twos and fives has no more of either than it has bits.
    places = denominator.bit_length()
    if 10**places % denominator:
        return _form("/", numerator, denominator)
    whole, decimals = divmod(abs(numerator) * 10**places // denominator, 10**places)
    return f"{'-' * (numerator < 0)}{whole}.{decimals:0{places}}".rstrip("0").rstrip(".")


def _form(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"
