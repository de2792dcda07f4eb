"""Reads what an action does: the facts that it adds and deletes, and the numbers that it changes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from clamp_planner.pddl.formulas import UPDATES, Scope
from clamp_planner.pddl.model import TRUE, And, Effect, Formula, Parameter, Update
from clamp_planner.pddl.syntax import Node

UNTIMED = ""

Test = tuple[str, Formula]
"""When the condition of a `when` must hold, such as "at start", and that condition."""


@dataclass(frozen=True)
class Enclosure:
    """What the `forall` and `when` forms around an effect add to it."""

    scope: Scope
    parameters: tuple[Parameter, ...] = ()
    tests: tuple[Test, ...] = ()


def single_effects(
    node: Node, around: Enclosure, read_tests: Callable[[Node, Scope], Iterator[Test]]
) -> Iterator[tuple[Node, Enclosure]]:
    """Each form under the `and`, `forall` and `when` forms. `read_tests` reads the condition of a `when`."""
    items = node.form("an effect")
    if node.head == "and" or not items:
        for item in items[1:]:
            yield from single_effects(item, around, read_tests)
    elif node.head == "forall":
        declared, body = node.operands(2)
        added = around.scope.new_variables(declared, "action")
        inner = Enclosure(around.scope.inner(added), around.parameters + added, around.tests)
        yield from single_effects(body, inner, read_tests)
    elif node.head == "when":
        test, body = node.operands(2)
        inner = replace(around, tests=(*around.tests, *read_tests(test, around.scope)))
        yield from single_effects(body, inner, read_tests)
    else:
        yield node, around


def read_effects(
    node: Node, scope: Scope, parameters: tuple[Parameter, ...] = (), condition: Formula = TRUE
) -> Iterator[Effect | Update]:
    """The flattened effects of an action.

    `parameters` and `condition` come from the `forall` and `when` forms that enclose the node.
    """
    tests = () if condition == TRUE else ((UNTIMED, condition),)
    for single, around in single_effects(node, Enclosure(scope, parameters, tests), _untimed_test):
        yield _effect(single, around)


def _untimed_test(node: Node, scope: Scope) -> Iterator[Test]:
    yield UNTIMED, scope.formula(node)


def _effect(node: Node, around: Enclosure) -> Effect | Update:
    scope = around.scope
    condition: Formula = TRUE
    for _, test in around.tests:
        condition = test if condition == TRUE else And((condition, test))
    if node.head == "not":
        [deleted] = node.operands(1)
        return Effect(scope.basic_atom(deleted), False, around.parameters, condition)
    if _is_update(node, scope):
        target, amount = node.operands(2)
        return Update(
            node.head, scope.function(target), scope.expression(amount), around.parameters, condition
        )
    return Effect(scope.basic_atom(node), True, around.parameters, condition)


def _is_update(node: Node, scope: Scope) -> bool:
    """A domain may have a predicate called `assign`, whose arguments are bare words."""
    is_fact = node.head in scope.domain.predicates and all(item.word for item in node.items)
    return node.head in UPDATES and not is_fact
