"""Variables, atoms and numeric expressions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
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
            return as_form(EQUALS, as_form(*self.arguments[:-1]), *self.arguments[-1:])
        return as_form(self.predicate, *self.arguments)


@dataclass(frozen=True)
class Operation:
    """One of `+`, `-`, `*` and `/` on two operands."""

    operator: str
    left: Expression
    right: Expression

    def __str__(self) -> str:
        return as_form(self.operator, text_of(self.left), text_of(self.right))


Expression = Number | Atom | Operation
"""An atom in it is a function with its arguments."""
DURATION = Atom(DURATION_VARIABLE)
TOTAL_TIME = Atom("total-time")


def objects_of(fact: Atom) -> tuple[str, ...]:
    return fact.arguments[1:-1] if fact.predicate == HAS_VALUE else fact.arguments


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
        return as_form("/", numerator, denominator)
    whole, decimals = divmod(abs(numerator) * 10**places // denominator, 10**places)
    return f"{'-' * (numerator < 0)}{whole}.{decimals:0{places}}".rstrip("0").rstrip(".")


def as_form(*parts: object) -> str:
    """The parts in parentheses, as PDDL writes everything."""
    return f"({' '.join(map(str, parts))})"
