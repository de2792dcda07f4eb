"""Reads typed lists, formulas and effects, checking every name against what is declared."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from clamp_core.errors import InputError, suggest
from clamp_core.interrupt import checkpoint
from clamp_planner.limits import MAX_PARAMETERS
from clamp_planner.pddl import unsupported
from clamp_planner.pddl.model import (
    EQUALS,
    ROOT_TYPE,
    TOTAL_COST,
    TRUE,
    And,
    Atom,
    Domain,
    Effect,
    Exists,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    Undeclared,
)
from clamp_planner.pddl.syntax import Node

_NEAR_MISS = 0.75
_NUMERIC = {"<", ">", "<=", ">=", "increase", "decrease", "assign", "scale-up", "scale-down"}


def numeric_fluents(node: Node) -> InputError:
    return node.error(
        f"numeric fluents are not supported ('{node.head}'). Use predicates instead; "
        f"the only number allowed is an action cost, as in (increase ({TOTAL_COST}) 2)."
    )


def function_name(node: Node) -> str:
    """A function of no arguments may be written with or without parentheses."""
    return node.word or node.head


def typed_names(nodes: Sequence[Node]) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Pairs each name in `a b - t c - (either u v) d` with its types; `d` has none."""
    pending: list[Node] = []
    remaining = iter(nodes)
    for node in remaining:
        if node.name("a name") != "-":
            pending.append(node)
            continue
        kind = next(remaining, None)
        if kind is None or (not kind.word and (kind.head != "either" or len(kind.items) < 2)):
            raise node.error("'-' must be followed by a type.")
        yield from ((name, (kind,) if kind.word else kind.items[1:]) for name in pending)
        pending = []
    yield from ((name, ()) for name in pending)


def number(node: Node) -> float:
    try:
        value = float(node.word)
    except ValueError:
        value = math.nan
    if not 0 <= value < math.inf:
        raise node.error(f"a cost must be a number of at least zero, not '{node.word}'.")
    return value


@dataclass(frozen=True)
class Scope:
    """The names that a formula may use."""

    domain: Domain
    objects: Mapping[str, str]
    variables: Mapping[str, Parameter] = field(default_factory=dict)
    any_object: bool = False
    undeclared: list[Undeclared] | None = None
    """If there is a list, an unknown object is added to it and is no error."""

    def type_names(self, nodes: Sequence[Node]) -> tuple[str, ...]:
        for node in nodes:
            if node.name("a type") not in self.domain.types:
                if node.word == "number":
                    raise node.error(unsupported.NUMERIC_PARAMETERS)
                raise node.error(f"unknown type '{node.word}'. {suggest(node.word, self.domain.types)}")
        return tuple(node.word for node in nodes) or (ROOT_TYPE,)

    def parameters(self, nodes: Sequence[Node], distinct: bool = True) -> tuple[Parameter, ...]:
        found: list[Parameter] = []
        for name, types in typed_names(nodes):
            if len(found) == MAX_PARAMETERS:
                raise name.error(f"this is past the limit of {MAX_PARAMETERS} parameters. Split it up.")
            if not name.word.startswith("?"):
                raise name.error(f"a parameter starts with '?'. Did you mean '?{name.word}'?")
            if distinct and any(name.word == earlier.name for earlier in found):
                raise name.error(f"the parameter '{name.word}' is declared twice. Rename one.")
            found.append(Parameter(name.word, self.type_names(types)))
        return tuple(found)

    def inner(self, parameters: Sequence[Parameter]) -> Scope:
        return replace(self, variables={**self.variables, **{p.name: p for p in parameters}})

    def formula(self, node: Node) -> Formula:
        checkpoint()
        items = node.form("a formula")
        if not items:
            return TRUE
        if node.head in ("and", "or"):
            parts = tuple(self.formula(item) for item in items[1:])
            return And(parts) if node.head == "and" else Or(parts)
        if node.head == "not":
            return Not(self.formula(node.operands(1)[0]))
        if node.head == "imply":
            premise, conclusion = map(self.formula, node.operands(2))
            return Or((Not(premise), conclusion))
        if node.head in ("exists", "forall"):
            declared, body = node.operands(2)
            parameters = self.parameters(declared.form("variables"))
            quantifier = Exists if node.head == "exists" else Forall
            return quantifier(parameters, self.inner(parameters).formula(body))
        if node.head == EQUALS:
            if not all(item.word for item in items):
                raise numeric_fluents(node)
            if any(self._is_number(item.word) for item in items[1:]):
                raise numeric_fluents(node)
            anything = Parameter("?x")
            return Atom(EQUALS, tuple(self._term(item, anything, EQUALS) for item in node.operands(2)))
        return self.atom(node)

    def atom(self, node: Node) -> Atom:
        self.refuse_unsupported(node)
        return self.application(node, "predicate", self.domain.predicates)

    def refuse_unsupported(self, node: Node) -> None:
        """For a form that stands where a fact should."""
        if len(node.items) == 3 and node.items[2].items:
            timing = f"{node.head} {node.items[1].word}"
            if timing in unsupported.FORMS:
                raise node.error(unsupported.FORMS[timing])
        if node.head in self.domain.predicates:
            return
        if node.head in _NUMERIC or node.head in self.domain.functions:
            raise numeric_fluents(node)
        if reason := unsupported.FORMS.get(node.head) or unsupported.MISPLACED.get(node.head):
            raise node.error(reason)

    def basic_atom(self, node: Node) -> Atom:
        atom = self.atom(node)
        if atom.predicate in self.domain.derived:
            raise node.error(f"'{atom.predicate}' is derived, so it cannot be set. Set what defines it.")
        return atom

    def application(self, node: Node, what: str, signatures: Mapping[str, Sequence[Parameter]]) -> Atom:
        """`(name term ...)`, where `name` is one of `signatures`."""
        checkpoint()
        if not node.form(f"a {what}"):
            raise node.error(f"expected a {what}, but found '()'.")
        name = node.items[0].name(f"a {what}")
        if name not in signatures:
            raise node.error(f"unknown {what} '{name}'. {suggest(name, signatures)}")
        terms = node.operands(len(signatures[name]))
        for term, parameter in zip(terms, signatures[name], strict=True):
            self._check_type(term, parameter, name)
        return Atom(name, tuple(term.word for term in terms))

    def effects(
        self, node: Node, parameters: tuple[Parameter, ...] = (), condition: Formula = TRUE
    ) -> Iterator[Effect | float | Atom]:
        """The flattened effects of an action, and the amounts that it adds to the total cost."""
        items = node.form("an effect")
        if node.head == "and" or not items:
            for item in items[1:]:
                yield from self.effects(item, parameters, condition)
        elif node.head == "forall":
            declared, body = node.operands(2)
            added = self.parameters(declared.form("variables"))
            for name in (p.name for p in added if p.name in self.variables):
                raise declared.error(f"'{name}' is already a variable of this action. Rename one.")
            yield from self.inner(added).effects(body, parameters + added, condition)
        elif node.head == "when":
            test, body = node.operands(2)
            extra = self.formula(test)
            yield from self.effects(body, parameters, extra if condition == TRUE else And((condition, extra)))
        elif node.head == "not":
            yield Effect(self.basic_atom(node.operands(1)[0]), False, parameters, condition)
        elif node.head == "increase" and len(items) == 3 and self._is_total_cost(items[1]):
            if parameters or condition != TRUE:
                raise node.error("a cost under 'when' or 'forall' is not supported. Split the action.")
            yield self._cost(items[2])
        else:
            yield Effect(self.basic_atom(node), True, parameters, condition)

    def _is_total_cost(self, node: Node) -> bool:
        return function_name(node) == self.domain.cost_function and len(node.items) < 2

    def _is_number(self, word: str) -> bool:
        return word not in self.objects and (word in self.domain.functions or word[0].isdigit())

    def _cost(self, node: Node) -> float | Atom:
        if node.head in ("+", "-", "*", "/") or self._is_total_cost(node):
            raise numeric_fluents(node)
        return number(node) if node.word else self.application(node, "function", self.domain.functions)

    def _term(self, node: Node, parameter: Parameter, owner: str) -> str:
        if node.head in self.domain.functions:
            raise node.error(unsupported.OBJECT_FLUENTS)
        term = node.name("an object or variable")
        if term.startswith("?"):
            if term not in self.variables:
                raise node.error(f"unknown variable '{term}'. {suggest(term, self.variables)}")
        elif term not in self.objects and not self.any_object:
            if self.undeclared is None:
                raise node.error(f"unknown object '{term}'. {suggest(term, self.objects)}")
            self.undeclared.append(Undeclared(term, owner, parameter, node.place, self._near_miss(term)))
        return term

    def _near_miss(self, name: str) -> str:
        if f"?{name}" in self.variables:
            return f"?{name}"
        return next(iter(get_close_matches(name, list(self.objects), n=1, cutoff=_NEAR_MISS)), "")

    def _check_type(self, node: Node, parameter: Parameter, owner: str) -> None:
        term = self._term(node, parameter, owner)
        if term in self.variables:
            # A variable may be wider than the parameter; only one that can never fit is a mistake.
            declared = self.variables[term].types
            possible = [t for t in self.domain.types if self.domain.accepts(self.variables[term], t)]
        elif term not in self.objects:
            return
        else:
            declared = (self.objects[term],)
            possible = list(declared)
        if not any(self.domain.accepts(parameter, type_name) for type_name in possible):
            raise node.error(
                f"'{term}' has type {' or '.join(declared)}, "
                f"but '{owner}' needs {' or '.join(parameter.types)} there."
            )
