"""Ground expressions, with what is constant worked out, and as weighted sums where they are that."""

from collections.abc import Container
from typing import NamedTuple

from clamp_planner.pddl.arithmetic import Lookup, calculated
from clamp_planner.pddl.model import Atom, Expression, Number, Operation


class Linear(NamedTuple):
    weights: dict[Atom, Number]
    constant: Number

    def scaled(self, factor: Number) -> "Linear":
        return Linear(
            {term: weight * factor for term, weight in self.weights.items()}, self.constant * factor
        )

    def plus(self, other: "Linear") -> "Linear":
        terms = {**self.weights, **other.weights}
        weights = {term: self.weights.get(term, 0) + other.weights.get(term, 0) for term in terms}
        return Linear(weights, self.constant + other.constant)


def folded(expression: Expression, variables: Container[Atom], constant: Lookup) -> Expression | None:
    """With the value of each function that is no variable in its place. None if that leaves it undefined."""
    if isinstance(expression, Atom):
        return expression if expression in variables else constant(expression)
    if not isinstance(expression, Operation):
        return expression
    left, right = (folded(side, variables, constant) for side in (expression.left, expression.right))
    if left is None or right is None or (expression.operator == "/" and right == 0):
        return None
    if isinstance(left, Atom | Operation) or isinstance(right, Atom | Operation):
        return Operation(expression.operator, left, right)
    return calculated(expression.operator, left, right)


def as_linear(expression: Expression) -> Linear | None:
    """None if it multiplies two functions, or divides by one."""
    if isinstance(expression, Atom):
        return Linear({expression: 1}, 0)
    if not isinstance(expression, Operation):
        return Linear({}, expression)
    left, right = as_linear(expression.left), as_linear(expression.right)
    if left is None or right is None:
        return None
    if expression.operator in "+-":
        return left.plus(right if expression.operator == "+" else right.scaled(-1))
    if expression.operator == "*" and not left.weights:
        return right.scaled(left.constant)
    factor = None if right.weights else calculated(expression.operator, 1, right.constant)
    return None if factor is None else left.scaled(factor)
