"""Reads what an action does: the facts that it adds and deletes, and what it costs."""

from collections.abc import Iterator

from clamp_planner.pddl.formulas import Scope, function_name, numeric_fluents_error, read_cost
from clamp_planner.pddl.model import TRUE, And, Atom, Effect, Formula, Parameter
from clamp_planner.pddl.syntax import Node


def read_effects(
    node: Node, scope: Scope, parameters: tuple[Parameter, ...] = (), condition: Formula = TRUE
) -> Iterator[Effect | float | Atom]:
    """The flattened effects of an action, and the amounts that it adds to the total cost.

    `parameters` and `condition` come from the `forall` and `when` forms that enclose the node.
    """
    items = node.form("an effect")
    if node.head == "and" or not items:
        for item in items[1:]:
            yield from read_effects(item, scope, parameters, condition)
    elif node.head == "forall":
        declared, body = node.operands(2)
        added = scope.new_variables(declared, "action")
        yield from read_effects(body, scope.inner(added), parameters + added, condition)
    elif node.head == "when":
        test, body = node.operands(2)
        extra = scope.formula(test)
        combined = extra if condition == TRUE else And((condition, extra))
        yield from read_effects(body, scope, parameters, combined)
    elif node.head == "not":
        [deleted] = node.operands(1)
        yield Effect(scope.basic_atom(deleted), adds=False, parameters=parameters, condition=condition)
    elif node.head == "increase" and len(items) == 3 and _is_total_cost(items[1], scope):
        if parameters or condition != TRUE:
            raise node.error("a cost under 'when' or 'forall' is not supported. Split the action.")
        yield _amount(items[2], scope)
    else:
        yield Effect(scope.basic_atom(node), adds=True, parameters=parameters, condition=condition)


def _is_total_cost(node: Node, scope: Scope) -> bool:
    return function_name(node) == scope.domain.cost_function and len(node.items) < 2


def _amount(node: Node, scope: Scope) -> float | Atom:
    if node.head in ("+", "-", "*", "/") or _is_total_cost(node, scope):
        raise numeric_fluents_error(node)
    if node.word:
        return read_cost(node)
    return scope.application(node, "function", scope.domain.functions)
