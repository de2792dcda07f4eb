"""Formulas, and the ways to walk through one."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from clamp_planner.pddl.model.terms import (
    Atom,
    Expression,
    Parameter,
    as_form,
    bound,
    terms_in,
    text_of,
)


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
        return as_form(self.operator, text_of(self.left), text_of(self.right))


@dataclass(frozen=True)
class Not:
    part: Formula

    def __str__(self) -> str:
        return as_form("not", self.part)


@dataclass(frozen=True)
class And:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return as_form("and", *self.parts)


@dataclass(frozen=True)
class Or:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return as_form("or", *self.parts)


@dataclass(frozen=True)
class Exists:
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return as_form("exists", as_form(*self.parameters), self.body)


@dataclass(frozen=True)
class Forall:
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return as_form("forall", as_form(*self.parameters), self.body)


Formula = Atom | Comparison | Not | And | Or | Exists | Forall
TRUE = And()
FALSE = Or()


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


def arguments_in(formula: Formula) -> Iterator[str]:
    """The variables and objects that the formula's predicates and functions are given."""
    for atom, _ in literals(formula):
        yield from atom.arguments
    for comparison in comparisons(formula):
        for term in comparison.terms:
            yield from term.arguments
