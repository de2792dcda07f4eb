"""Reads what an action does: the facts that it adds and deletes, and the numbers that it changes."""

from collections.abc import Iterator

from clamp_planner.pddl.formulas import UPDATES, Scope
from clamp_planner.pddl.model import TRUE, And, Effect, Formula, Parameter, Update
from clamp_planner.pddl.syntax import Node


def read_effects(
    node: Node, scope: Scope, parameters: tuple[Parameter, ...] = (), condition: Formula = TRUE
) -> Iterator[Effect | Update]:
    """The flattened effects of an action.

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
    elif _is_update(node, scope):
        target, amount = node.operands(2)
        yield Update(node.head, scope.function(target), scope.expression(amount), parameters, condition)
    else:
        yield Effect(scope.basic_atom(node), adds=True, parameters=parameters, condition=condition)


def _is_update(node: Node, scope: Scope) -> bool:
    """A domain may have a predicate called `assign`, whose arguments are bare words."""
    is_fact = node.head in scope.domain.predicates and all(item.word for item in node.items)
    return node.head in UPDATES and not is_fact
