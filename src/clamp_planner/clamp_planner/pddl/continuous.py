"""Which continuous change can be judged exactly, from a few moments of it.

A number whose rates are constant moves along a straight line. A *convex* condition on such numbers holds
throughout an interval if it holds in the middle, and at worst just fails to at either end.
A rate may also be a weighted sum of such numbers. Its mean is then its value in the middle.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from clamp_core.errors import InputError
from clamp_planner.pddl.model import (
    Action,
    And,
    Atom,
    Comparison,
    Domain,
    Exists,
    Expression,
    Forall,
    Formula,
    Not,
    Operation,
    Or,
    Rule,
    Update,
    conjuncts,
    terms_in,
)
from clamp_planner.pddl.strata import atoms_read

_WITH_BOUNDARY = {"<": "<=", ">": ">="}
_WITHOUT_BOUNDARY = {"<=": "<", ">=": ">"}
_CURVED = 2
_CONVEX = (
    "It may only be compared with <, <=, =, >= or >, in a weighted sum, and in one part of an 'or', "
    "and its rate must be constant."
)


def targets_of(flows: Iterable[Update]) -> set[str]:
    return {flow.target.predicate for flow in flows}


def with_boundary(formula: Formula, flowing: Collection[str], positive: bool = True) -> Formula:
    """The formula, loosened so that a `flowing` number may also be exactly at its bound."""
    if isinstance(formula, Atom):
        return formula
    if isinstance(formula, Comparison):
        if not any(term.predicate in flowing for term in formula.terms):
            return formula
        loosened = _WITH_BOUNDARY if positive else _WITHOUT_BOUNDARY
        return replace(formula, operator=loosened.get(formula.operator, formula.operator))
    if isinstance(formula, Not):
        return Not(with_boundary(formula.part, flowing, not positive))
    if isinstance(formula, And | Or):
        return type(formula)(tuple(with_boundary(part, flowing, positive) for part in formula.parts))
    return replace(formula, body=with_boundary(formula.body, flowing, positive))


class Curves:
    """How a domain's numbers move. Each `require_` method raises `InputError` for what is not supported."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._flowing = targets_of(domain.flows)
        self._degrees = dict.fromkeys(self._flowing, 1)
        for flow in domain.flows:
            if any(term.predicate in self._flowing for term in terms_in(flow.amount)):
                self._degrees[flow.target.predicate] = _CURVED

    def require_exact(self, action: Action) -> None:
        if action.span is None:
            return
        for flow in action.span.flows:
            if self._degree(flow.amount) >= _CURVED:
                raise InputError(
                    f"the rate of {flow.target} is not supported. A rate must be constant while the action "
                    "runs, or a weighted sum of numbers whose rates are."
                )
        if not self._is_convex(action.span.invariant):
            name = min(self._flowing_in(action.span.invariant))
            raise InputError(f"'over all' tests '{name}', which changes continuously. {_CONVEX}")

    def require_watchable(self, rule: Rule) -> None:
        """A rule sees a step only just after its start and just after its end, which must be enough."""
        if rule.operator == "at end":
            return
        for part in conjuncts(And(rule.formulas)):
            flowing = self._flowing_in(part)
            if not flowing:
                continue
            lead = f"this rule tests '{min(flowing)}', which changes continuously."
            if rule.operator != "always":
                raise InputError(f"{lead} Only 'always' and 'at end' support that.")
            if not self._is_convex(part):
                raise InputError(f"{lead} {_CONVEX}")
            if action := self._hiding_last_value(part):
                raise InputError(
                    f"{lead} The end of '{action}' also changes what the rule tests, which is not supported. "
                    "Give that action an 'over all' condition instead."
                )

    def _hiding_last_value(self, formula: Formula) -> str | None:
        """An action at whose end the formula may be false, and then at once true again."""
        read = self._names_in(formula)
        for name, action in self._domain.actions.items():
            if action.span and read & targets_of(action.span.flows):
                end = action.span.end
                changed = targets_of(end.updates) | {effect.atom.predicate for effect in end.effects}
                if read & (changed | self._domain.events.keys()):
                    return name
        return None

    def _names_in(self, formula: Formula) -> set[str]:
        return {atom.predicate for atom in atoms_read(formula, self._domain.axioms)}

    def _flowing_in(self, formula: Formula) -> set[str]:
        return self._flowing and self._flowing & self._names_in(formula)

    def _is_convex(self, formula: Formula, positive: bool = True) -> bool:
        if not self._flowing_in(formula):
            return True
        if isinstance(formula, Atom):
            return False
        if isinstance(formula, Comparison):
            is_straight = max(self._degree(formula.left), self._degree(formula.right)) < _CURVED
            return is_straight and (positive or formula.operator != "=")
        if isinstance(formula, Not):
            return self._is_convex(formula.part, not positive)
        needs_all = isinstance(formula, And | Forall) == positive
        if isinstance(formula, Exists | Forall):
            return needs_all and self._is_convex(formula.body, positive)
        moving = [part for part in formula.parts if self._flowing_in(part)]
        return (needs_all or len(moving) == 1) and all(self._is_convex(part, positive) for part in moving)

    def _degree(self, expression: Expression) -> int:
        """As a polynomial in time. What is no polynomial counts as curved."""
        if isinstance(expression, Atom):
            return self._degrees.get(expression.predicate, 0)
        if not isinstance(expression, Operation):
            return 0
        left = self._degree(expression.left)
        right = self._degree(expression.right)
        if expression.operator == "*":
            return left + right
        if expression.operator == "/" and right:
            return _CURVED
        return max(left, right)
