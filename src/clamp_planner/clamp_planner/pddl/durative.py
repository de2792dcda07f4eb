"""Reads the duration, the conditions and the effects of a durative action."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clamp_planner.pddl.effects import Enclosure, Test, read_effects, single_effects
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.logic import both
from clamp_planner.pddl.model import (
    DURATION,
    TRUE,
    Action,
    Comparison,
    Effect,
    Expression,
    Forall,
    Formula,
    Operation,
    Parameter,
    Span,
    Update,
    terms_in,
)
from clamp_planner.pddl.syntax import Node
from clamp_planner.pddl.timing import EPSILON

START, THROUGHOUT, END = "at start", "over all", "at end"

_ELAPSED = "#t"
_MIRRORED = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}


def read_span(name: str, parameters: tuple[Parameter, ...], parts: Mapping[str, Node], scope: Scope) -> Span:
    """`parts` has the form after each keyword, `:duration` among them."""
    scope = replace(scope, has_duration=True)
    limits = tuple(_limits(parts[":duration"], scope))
    conditions = list(_conditions(parts[":condition"], scope)) if ":condition" in parts else []
    outcomes = list(_effects(parts[":effect"], scope)) if ":effect" in parts else []

    def instant(timing: str) -> Action:
        own = [outcome for when, outcome in outcomes if when == timing]
        effects = tuple(outcome for outcome in own if isinstance(outcome, Effect))
        updates = tuple(outcome for outcome in own if isinstance(outcome, Update))
        return Action(name, parameters, _all_at(timing, conditions), effects, updates)

    invariant = _all_at(THROUGHOUT, conditions)
    flows = tuple(outcome for when, outcome in outcomes if when == THROUGHOUT and isinstance(outcome, Update))
    return Span(limits, _chosen_duration(limits), instant(START), invariant, instant(END), flows)


def _timing(node: Node) -> str:
    """Empty unless the node is `(at start ...)` or the like. `(at start ?x)` is a fact."""
    if len(node.items) != 3 or node.items[2].word:
        return ""
    timing = f"{node.head} {node.items[1].word}"
    return timing if timing in (START, THROUGHOUT, END) else ""


def _all_at(timing: str, conditions: Sequence[Test]) -> Formula:
    return both(*(formula for when, formula in conditions if when == timing))


def _limits(node: Node, scope: Scope) -> Iterator[Comparison]:
    items = node.form("a duration such as (= ?duration 5)")
    if node.head == "and" or not items:
        for item in items[1:]:
            yield from _limits(item, scope)
        return
    if _timing(node) == START:
        yield from _limits(items[2], scope)
        return
    limit = scope.formula(node) if node.head in _MIRRORED else None
    if isinstance(limit, Comparison) and limit.right == DURATION:
        limit = Comparison(_MIRRORED[limit.operator], limit.right, limit.left)
    if not isinstance(limit, Comparison) or limit.left != DURATION or DURATION in terms_in(limit.right):
        raise node.error(
            "a duration is fixed at the start, as in (= ?duration 5) or (<= ?duration (most ?x))."
        )
    yield limit


def _chosen_duration(limits: tuple[Comparison, ...]) -> Expression:
    """Where there is a choice, it is the shortest that is named."""
    bounds = {limit.operator: limit.right for limit in reversed(limits)}
    if "=" in bounds:
        return bounds["="]
    if bounds.get(">=", 0) != 0:
        return bounds[">="]
    if bounds.get(">", 0) != 0:
        return Operation("+", bounds[">"], EPSILON)
    if "<" in bounds:
        return Operation("-", bounds["<"], EPSILON)
    return bounds.get("<=", 1)


def _conditions(node: Node, scope: Scope) -> Iterator[Test]:
    items = node.form("a condition")
    if node.head == "and" or not items:
        for item in items[1:]:
            yield from _conditions(item, scope)
    elif node.head == "forall":
        declared, body = node.operands(2)
        parameters = scope.parameters(declared.form("variables"))
        for timing, formula in _conditions(body, scope.inner(parameters)):
            yield timing, Forall(parameters, formula)
    elif timing := _timing(node):
        yield timing, scope.formula(items[2])
    else:
        raise node.error(
            "a condition of a durative action must say when it holds. "
            "Wrap it in (at start ...), (over all ...) or (at end ...)."
        )


def _effects(node: Node, scope: Scope) -> Iterator[tuple[str, Effect | Update]]:
    """Each effect with its timing. That of a continuous one is `THROUGHOUT`."""
    for single, around in single_effects(node, Enclosure(scope), _conditions):
        timing = _timing(single)
        if timing in (START, END):
            for outcome in _effects_at(timing, single, around):
                yield timing, outcome
        else:
            yield THROUGHOUT, _flow(single, around)


def _effects_at(timing: str, node: Node, around: Enclosure) -> Iterator[Effect | Update]:
    at_start, throughout, at_end = (_all_at(when, around.tests) for when in (START, THROUGHOUT, END))
    if throughout != TRUE:
        raise node.error("an effect under (when (over all ...)) is not supported. Test at start or at end.")
    if timing == START and at_end != TRUE:
        raise node.error("an effect at the start cannot depend on what holds at the end.")
    condition = at_start if timing == START else at_end
    for outcome in read_effects(node.items[2], around.scope, around.parameters, condition):
        yield outcome if timing == START else replace(outcome, start_condition=at_start)


def _flow(node: Node, around: Enclosure) -> Update:
    """Reads a continuous effect, such as `(decrease (charge) (* #t 2))`."""
    is_additive = node.head in ("increase", "decrease")
    rate = _rate(node.operands(2)[1], around.scope) if is_additive else None
    if rate is None:
        raise node.error(
            "an effect of a durative action must say when it happens. "
            "Wrap it in (at start ...) or (at end ...)."
        )
    if around.tests:
        raise node.error("continuous change under 'when' is not supported. Write an action for each case.")
    return Update(node.head, around.scope.function(node.items[1]), rate, around.parameters)


def _rate(amount: Node, scope: Scope) -> Expression | None:
    """What `#t` is multiplied by. None if the amount has no `#t`."""
    if amount.word == _ELAPSED:
        return 1
    factors = amount.items[1:] if amount.head == "*" else ()
    others = [factor for factor in factors if factor.word != _ELAPSED]
    if not others or len(others) != len(factors) - 1:
        # This refuses a `#t` in any other place.
        scope.expression(amount)
        return None
    return scope.expression(
        others[0] if len(others) == 1 else replace(amount, items=(amount.items[0], *others))
    )
