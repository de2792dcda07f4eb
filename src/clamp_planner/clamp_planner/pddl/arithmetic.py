"""The value of an expression, and how a state holds its numbers. None stands for an undefined value."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache

from clamp_planner.limits import MAX_DIGITS, LimitError
from clamp_planner.pddl.model import HAS_VALUE, Atom, Comparison, Expression, Number, Operation, text_of

COMPARE: Mapping[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}
UPDATE_OPERATIONS = {"increase": "+", "decrease": "-", "scale-up": "*", "scale-down": "/"}

Lookup = Callable[[Atom], Number | None]

_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,100}\.?[0-9]{0,100}|\.[0-9]{1,100})(?:e[+-]?[0-9]{1,2})?")
_QUOTIENT = re.compile(r"\(/ (-?[0-9]+) ([0-9]*[1-9][0-9]*)\)")
_LARGEST = 10**MAX_DIGITS


def decimal(word: str) -> Number | None:
    """None if the word is no number."""
    return simplest(Fraction(word)) if _DECIMAL.fullmatch(word) else None


def simplest(number: Number) -> Number:
    """Whole numbers are kept as `int`, with which arithmetic is many times faster."""
    return number.numerator if number.denominator == 1 else number


def calculated(sign: str, left: Number, right: Number) -> Number | None:
    """Raises `LimitError` for a product that is too long to keep exactly."""
    if sign in "+-":
        return simplest(left + right if sign == "+" else left - right)
    if sign == "/" and not right:
        return None
    result = left * right if sign == "*" else Fraction(left) / right
    if max(abs(result.numerator), result.denominator) > _LARGEST:
        raise LimitError(f"A number has grown past the limit of {MAX_DIGITS} digits. Give it a bound.")
    return simplest(result)


def value_of(expression: Expression, lookup: Lookup) -> Number | None:
    if isinstance(expression, Atom):
        return lookup(expression)
    if not isinstance(expression, Operation):
        return expression
    left = value_of(expression.left, lookup)
    right = value_of(expression.right, lookup)
    return None if left is None or right is None else calculated(expression.operator, left, right)


def is_met(comparison: Comparison, lookup: Lookup) -> bool:
    left = value_of(comparison.left, lookup)
    right = value_of(comparison.right, lookup)
    if left is None or right is None:
        return comparison.if_undefined
    return COMPARE[comparison.operator](left, right)


def updated(kind: str, old: Number | None, amount: Number | None) -> Number | None:
    """`kind` is an update's operator."""
    if kind == "assign":
        return amount
    return None if old is None or amount is None else calculated(UPDATE_OPERATIONS[kind], old, amount)


def replaced(expression: Expression, replacements: Mapping[Atom, Expression]) -> Expression:
    if isinstance(expression, Operation):
        left, right = (replaced(side, replacements) for side in (expression.left, expression.right))
        return Operation(expression.operator, left, right)
    return replacements.get(expression, expression) if isinstance(expression, Atom) else expression


def value_fact(term: Atom, number: Number) -> Atom:
    """It prints as `(= (fuel rover) 7.5)`. So a state stays a set of facts, which can be kept as text."""
    return Atom(HAS_VALUE, (term.predicate, *term.arguments, text_of(number)))


def numbers_in(facts: Iterable[Atom]) -> dict[Atom, Number]:
    return dict(term_and_value(fact) for fact in facts if fact.predicate == HAS_VALUE)


@lru_cache(100_000)
def term_and_value(fact: Atom) -> tuple[Atom, Number]:
    """The inverse of `value_fact`."""
    function, *arguments, text = fact.arguments
    quotient = _QUOTIENT.fullmatch(text)
    number = Fraction(*map(int, quotient.groups())) if quotient else Fraction(text)
    return Atom(function, tuple(arguments)), simplest(number)


def distance(first: Number, second: Number) -> Number:
    return max(first - second, second - first)


def rounded(number: Number | None) -> str:
    """For a person to read."""
    if number is None:
        return "undefined"
    return text_of(simplest(round(Fraction(number), 6)))
