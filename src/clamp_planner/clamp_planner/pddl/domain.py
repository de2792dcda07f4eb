"""Reads a PDDL domain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from clamp_core.errors import suggest
from clamp_core.plan import Source
from clamp_planner.limits import MAX_AXIOMS, MAX_TYPES
from clamp_planner.pddl.continuous import Curves
from clamp_planner.pddl.durative import read_span
from clamp_planner.pddl.effects import read_effects
from clamp_planner.pddl.formulas import Scope, function_name
from clamp_planner.pddl.model import (
    ROOT_TYPE,
    TOTAL_COST,
    TRUE,
    Action,
    Axiom,
    Domain,
    Effect,
    Parameter,
    Undeclared,
    Update,
)
from clamp_planner.pddl.one_step import as_one_step
from clamp_planner.pddl.rules import rules_in
from clamp_planner.pddl.sections import contents, read_objects, read_sections, typed_contents
from clamp_planner.pddl.strata import depends_on, negates_itself
from clamp_planner.pddl.syntax import Node

_SECTIONS = (
    ":requirements",
    ":types",
    ":constants",
    ":predicates",
    ":functions",
    ":derived",
    ":action",
    ":durative-action",
    ":constraints",
)
_KEYS = {
    ":action": (":parameters", ":precondition", ":effect"),
    ":durative-action": (":parameters", ":duration", ":condition", ":effect"),
}


def read_domain(source: Source) -> Domain:
    """Reads a domain, and checks every name and type in it.

    Raises `InputError`, with the file and the line, for a mistake or a feature that is not supported.
    """
    name, sections = read_sections(source, "domain", _SECTIONS)
    if len(sections[":derived"]) > MAX_AXIOMS:
        raise sections[":derived"][MAX_AXIOMS].error(f"this is past the limit of {MAX_AXIOMS} ':derived'.")
    # Each part is checked against those before it, so the domain is built up a part at a time.
    domain = Domain(name, _types(sections[":types"]), constants={}, predicates={}, actions={})
    scope = Scope(domain, {})
    domain = replace(
        domain,
        constants=read_objects(sections[":constants"], scope),
        predicates=_signatures(contents(sections[":predicates"]), scope),
        functions=_functions(contents(sections[":functions"]), scope),
    )
    declared = sorted([*sections[":action"], *sections[":durative-action"]], key=lambda node: node.line)
    if any(function_name(target) == TOTAL_COST for target in _increased(declared)):
        domain = replace(domain, functions={TOTAL_COST: (), **domain.functions})
    undeclared: list[Undeclared] = []
    axioms = _axioms(sections[":derived"], Scope(domain, domain.constants, undeclared=undeclared))
    domain = replace(domain, axioms=axioms)
    actions: dict[str, Action] = {}
    for node in declared:
        action = _action(node, Scope(domain, domain.constants, undeclared=undeclared))
        if action.name in actions:
            raise node.error(f"the action '{action.name}' is declared twice. Rename one.")
        actions[action.name] = action
    domain = replace(domain, actions=actions)
    curves = Curves(domain)
    for node, action in zip(declared, actions.values(), strict=True):
        with node.blamed(f"in '{action.name}', "):
            curves.require_exact(action)
    rules = rules_in(contents(sections[":constraints"]), domain, domain.constants, undeclared)
    return replace(domain, rules=rules, undeclared=tuple(dict.fromkeys(undeclared)))


def _types(sections: Sequence[Node]) -> dict[str, tuple[str, ...]]:
    parents: dict[str, list[str]] = {}
    for name, declared in typed_contents(sections):
        parents.setdefault(name.word, []).extend(parent.name("a type") for parent in declared)
        for parent in declared:
            parents.setdefault(parent.word, [])
    types = {name: tuple(dict.fromkeys(above)) or (ROOT_TYPE,) for name, above in parents.items()}
    types[ROOT_TYPE] = ()
    if len(types) > MAX_TYPES:
        raise sections[0].error(f"this is past the limit of {MAX_TYPES} types. Use predicates for some.")
    try:
        TopologicalSorter(types).prepare()
    except CycleError as error:
        raise sections[0].error(f"these types contain each other: {' - '.join(error.args[1])}.") from error
    return types


def _signatures(nodes: Sequence[Node], scope: Scope) -> dict[str, tuple[Parameter, ...]]:
    signatures: dict[str, tuple[Parameter, ...]] = {}
    for node in nodes:
        if not node.form("a declaration") or not node.head:
            raise node.error("a declaration starts with a name, as in (on ?x ?y).")
        parameters = scope.parameters(node.items[1:], distinct=False)
        if signatures.setdefault(node.head, parameters) != parameters:
            raise node.error(f"'{node.head}' is declared twice, differently. Rename one.")
    return signatures


def _functions(nodes: Sequence[Node], scope: Scope) -> dict[str, tuple[Parameter, ...]]:
    for node in nodes:
        if node.word not in ("", "-", "number", "int", "integer", "float", "real"):
            raise node.error(f"object fluents are not supported ('{node.word}'). Use a predicate.")
    return _signatures([node for node in nodes if not node.word], scope)


def _increased(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.head == "increase" and len(node.items) == 3:
            yield node.items[1]
        elif node.items:
            yield from _increased(node.items)


def _axioms(nodes: Sequence[Node], scope: Scope) -> tuple[Axiom, ...]:
    axioms = []
    for node in nodes:
        title, body = node.operands(2)
        predicate = title.head
        declared = scope.domain.predicates
        if predicate not in declared:
            raise title.error(f"unknown predicate '{predicate}'. {suggest(predicate, declared)}")
        parameters = scope.parameters(title.items[1:])
        if len(parameters) != len(declared[predicate]):
            raise title.error(f"'{predicate}' is declared with {len(declared[predicate])} parameters.")
        axioms.append(Axiom(predicate, parameters, scope.inner(parameters).formula(body)))
    reached = depends_on(axioms)
    for node, axiom in zip(nodes, axioms, strict=True):
        if negates_itself(axiom, reached):
            raise node.error(f"'{axiom.predicate}' is defined through its own negation. Break the cycle.")
    return tuple(axioms)


def _action(node: Node, scope: Scope) -> Action:
    if len(node.items) < 2 or node.items[1].word.startswith(":"):
        raise node.error("an action needs a name.")
    name = node.items[1].name("the action's name")
    parts = _action_parts(node.items[2:], _KEYS[node.head])
    parameters = scope.parameters(parts[":parameters"].form("parameters")) if ":parameters" in parts else ()
    scope = scope.inner(parameters)
    if node.head == ":durative-action":
        if ":duration" not in parts:
            raise node.error(f"'{name}' needs a duration, as in :duration (= ?duration 5).")
        span = read_span(name, parameters, parts, scope)
        with node.blamed(f"in '{name}', "):
            return as_one_step(span, scope.domain)
    outcomes = list(read_effects(parts[":effect"], scope)) if ":effect" in parts else []
    precondition = scope.formula(parts[":precondition"]) if ":precondition" in parts else TRUE
    return Action(
        name,
        parameters,
        precondition,
        effects=tuple(outcome for outcome in outcomes if isinstance(outcome, Effect)),
        updates=tuple(outcome for outcome in outcomes if isinstance(outcome, Update)),
    )


def _action_parts(nodes: Sequence[Node], keys: Sequence[str]) -> dict[str, Node]:
    """The form that follows each keyword."""
    parts: dict[str, Node] = {}
    remaining = iter(nodes)
    for key in remaining:
        keyword = key.name(" or ".join(keys))
        if keyword not in keys:
            raise key.error(f"unknown keyword '{keyword}'. {suggest(keyword, keys)}")
        value = next(remaining, None)
        if value is None or keyword in parts:
            raise key.error(f"'{keyword}' must appear once, followed by one form.")
        parts[keyword] = value
    return parts
