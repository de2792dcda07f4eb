"""Reads safety rules: PDDL3 `:constraints`, whose formulas may also name actions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from clamp_core.errors import suggest
from clamp_core.plan import Source
from clamp_planner.pddl import unsupported
from clamp_planner.pddl.continuous import Curves
from clamp_planner.pddl.formulas import Scope
from clamp_planner.pddl.model import Atom, Domain, Parameter, Rule, Undeclared
from clamp_planner.pddl.sections import contents
from clamp_planner.pddl.syntax import Node, read_nodes

_FORMULA_COUNTS = {
    "always": 1,
    "sometime": 1,
    "at-most-once": 1,
    "at end": 1,
    "within": 1,
    "sometime-before": 2,
    "sometime-after": 2,
    "always-within": 2,
}
_TIMED = ("within", "always-within")
_UNSUPPORTED = {
    "preference": unsupported.PREFERENCES,
    "hold-during": "'hold-during' is not supported. Use 'always' with a condition, or 'within'.",
    "hold-after": "'hold-after' is not supported. Use 'within' and 'at end'.",
}
_MAX_DEADLINE = 10**9
_SHOWN_LENGTH = 20


def read_rules(source: Source, domain: Domain, objects: Mapping[str, str] | None) -> tuple[Rule, ...]:
    """Reads rules that stand bare, or inside `(:constraints ...)`, which may be inside `(define ...)`.

    `objects` maps the names that they may use to their types. If it is None, any object may be named.
    Raises `InputError`, with the file and the line, for a mistake or an operator that is not supported.
    """
    nodes: list[Node] = []
    for node in read_nodes(source):
        nodes += node.items[2:] if node.head == "define" else [node]
    wrapped = [node for node in nodes if node.head == ":constraints"]
    bare = [node for node in nodes if node.head not in (":constraints", ":domain", ":requirements")]
    return rules_in([*contents(wrapped), *bare], domain, objects)


def rules_in(
    nodes: Sequence[Node],
    domain: Domain,
    objects: Mapping[str, str] | None,
    undeclared: list[Undeclared] | None = None,
) -> tuple[Rule, ...]:
    """Reads each node as rules. If `undeclared` is given, unknown objects are added to it."""
    scope = _RuleScope(domain, objects or domain.constants, any_object=objects is None, undeclared=undeclared)
    return tuple(rule for node in nodes for rule in _rules(node, scope, ()))


class _RuleScope(Scope):
    """In a rule, an atom may also name a step: `(pick apple)`, `(do pick apple)` or `(touches apple)`."""

    def atom(self, node: Node) -> Atom:
        domain = self.domain
        if node.head in domain.predicates:
            return super().atom(node)
        if node.head == "do" and "do" not in domain.actions and len(node.items) > 1:
            step = node.items[1] if node.items[1].items else replace(node, items=node.items[1:])
            signatures = {name: action.parameters for name, action in domain.actions.items()}
            named = self.application(step, "action", signatures)
            return Atom(domain.event_of(named.predicate), named.arguments)
        if _operator(node) in _FORMULA_COUNTS and node.head not in domain.actions:
            raise node.error(f"'{node.head}' cannot stand inside another rule. Join rules with 'and'.")
        if node.head not in domain.events:
            self.refuse_unsupported(node)
        return self.application(node, "predicate or action", {**domain.events, **domain.predicates})


def _rules(node: Node, scope: Scope, parameters: tuple[Parameter, ...]) -> Iterator[Rule]:
    items = node.form("a rule")
    operator = _operator(node)
    if operator == "and" or not items:
        for item in items[1:]:
            yield from _rules(item, scope, parameters)
    elif operator == "forall":
        declared, body = node.operands(2)
        added = scope.new_variables(declared, "rule")
        yield from _rules(body, scope.inner(added), parameters + added)
    elif operator in _FORMULA_COUNTS:
        yield _rule(node, operator, scope, parameters)
    elif operator in _UNSUPPORTED:
        raise node.error(_UNSUPPORTED[operator])
    elif operator in ("not", "or", "imply", "exists", *scope.domain.predicates, *scope.domain.events):
        raise node.error("a rule must say when it holds. Wrap it, as in (always ...) or (at end ...).")
    else:
        raise node.error(f"unknown rule '{operator}'. {suggest(operator, _FORMULA_COUNTS)}")


def _rule(node: Node, operator: str, scope: Scope, parameters: tuple[Parameter, ...]) -> Rule:
    if operator in _TIMED and scope.domain.is_temporal:
        raise node.error(unsupported.DEADLINES)
    count = _FORMULA_COUNTS[operator]
    # A deadline, or the "end" of "at end", comes before the formulas.
    has_extra_word = operator in _TIMED or operator == "at end"
    operands = node.operands(count + 1 if has_extra_word else count)
    steps = _deadline(operands[0]) if operator in _TIMED else None
    formulas = tuple(scope.formula(operand) for operand in operands[-count:])
    rule = Rule(operator, formulas, steps, parameters)
    with node.blamed():
        Curves(scope.domain).require_watchable(rule)
    return rule


def _operator(node: Node) -> str:
    return "at end" if [item.word for item in node.items[:2]] == ["at", "end"] else node.head


def _deadline(node: Node) -> int:
    whole, _, fraction = node.word.partition(".")
    if not whole.isdecimal() or fraction.strip("0") or float(whole) > _MAX_DEADLINE:
        shown = node.word[:_SHOWN_LENGTH] or "(...)"
        raise node.error(f"a deadline is a whole number of steps, not '{shown}'.")
    return int(float(whole))
