"""Reads typed lists and formulas, checking every name against what is declared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from clamp_core.errors import suggest
from clamp_core.interrupt import checkpoint
from clamp_planner.limits import MAX_PARAMETERS
from clamp_planner.pddl import unsupported
from clamp_planner.pddl.arithmetic import COMPARE, UPDATE_OPERATIONS, decimal
from clamp_planner.pddl.model import (
    DURATION,
    DURATION_VARIABLE,
    EQUALS,
    ROOT_TYPE,
    TRUE,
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
    Parameter,
    Undeclared,
)
from clamp_planner.pddl.syntax import Node

# How alike two names must be, from 0 to 1, for one to be taken for a slip for the other.
_NEAR_MISS = 0.75
_OPERATIONS = ("+", "-", "*", "/")
UPDATES = ("assign", *UPDATE_OPERATIONS)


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
        types = _alternatives(kind) if kind else ()
        if not types:
            raise node.error("'-' must be followed by a type.")
        for name in pending:
            yield name, types
        pending = []
    for name in pending:
        yield name, ()


def _alternatives(kind: Node) -> tuple[Node, ...]:
    """The types in `t` or in `(either u v)`. Any other form has none."""
    if kind.word:
        return (kind,)
    return kind.items[1:] if kind.head == "either" else ()


def _balanced(operator: str, operands: Sequence[Expression]) -> Expression:
    """A sum of thousands must not become thousands deep."""
    if len(operands) == 1:
        return operands[0]
    middle = len(operands) // 2
    return Operation(operator, _balanced(operator, operands[:middle]), _balanced(operator, operands[middle:]))


@dataclass(frozen=True)
class Scope:
    """Reads nodes into formulas, and knows the names that they may use.

    Each method raises `InputError`, with the file and the line, for a name or a type that does not fit.
    """

    domain: Domain
    objects: Mapping[str, str]
    """Name to type."""
    variables: Mapping[str, Parameter] = field(default_factory=dict)
    any_object: bool = False
    """Whether objects that are not listed may be named too."""
    undeclared: list[Undeclared] | None = None
    """If there is a list, an unknown object is added to it and is no error."""
    has_duration: bool = False
    """Whether `?duration` may be read, as it may in a durative action."""

    def type_names(self, nodes: Sequence[Node]) -> tuple[str, ...]:
        for node in nodes:
            if node.name("a type") not in self.domain.types:
                if node.word == "number":
                    raise node.error(unsupported.NUMERIC_PARAMETERS)
                raise node.error(f"unknown type '{node.word}'. {suggest(node.word, self.domain.types)}")
        return tuple(node.word for node in nodes) or (ROOT_TYPE,)

    def parameters(self, nodes: Sequence[Node], distinct: bool = True) -> tuple[Parameter, ...]:
        """Reads a typed list of variables. With `distinct`, no name may come twice."""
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
        """The scope inside an action or a quantifier that declares these variables."""
        return replace(self, variables={**self.variables, **{p.name: p for p in parameters}})

    def new_variables(self, declared: Node, owner: str) -> tuple[Parameter, ...]:
        """Reads the variables of a `forall` that may not hide those of its `owner`, an action or a rule."""
        added = self.parameters(declared.form("variables"))
        for parameter in added:
            if parameter.name in self.variables:
                raise declared.error(f"'{parameter.name}' is already a variable of this {owner}. Rename one.")
        return added

    def formula(self, node: Node, negated: bool = False) -> Formula:
        """Reads a condition, which is `negated` under an odd number of negations.

        An implication becomes a disjunction.
        """
        checkpoint()
        items = node.form("a formula")
        if not items:
            return TRUE
        if node.head in ("and", "or"):
            parts = tuple(self.formula(item, negated) for item in items[1:])
            return And(parts) if node.head == "and" else Or(parts)
        if node.head == "not":
            return Not(self.formula(node.operands(1)[0], not negated))
        if node.head == "imply":
            premise, conclusion = node.operands(2)
            return Or((Not(self.formula(premise, not negated)), self.formula(conclusion, negated)))
        if node.head in ("exists", "forall"):
            declared, body = node.operands(2)
            parameters = self.parameters(declared.form("variables"))
            quantifier = Exists if node.head == "exists" else Forall
            return quantifier(parameters, self.inner(parameters).formula(body, negated))
        if node.head == EQUALS and not any(map(self._is_numeric, items[1:])):
            return self._equality(node)
        if node.head in COMPARE and (node.head == EQUALS or node.head not in self.domain.predicates):
            left, right = map(self.expression, node.operands(2))
            return Comparison(node.head, left, right, if_undefined=negated)
        return self.atom(node)

    def expression(self, node: Node) -> Expression:
        checkpoint()
        if node.word == DURATION_VARIABLE and self.has_duration:
            return DURATION
        if node.word == "#t":
            raise node.error(unsupported.CONTINUOUS)
        if (number := decimal(node.word)) is not None:
            return number
        if node.head not in _OPERATIONS:
            return self.function(node)
        operands = [self.expression(item) for item in node.items[1:]]
        if node.head == "-" and len(operands) == 1:
            return Operation("-", 0, operands[0])
        if node.head in "-/" or len(operands) < 2:
            node.operands(2)
        return _balanced(node.head, operands)

    def function(self, node: Node) -> Atom:
        functions = self.domain.functions
        if node.word.startswith("?") or node.word in self.objects.keys() - functions.keys():
            raise node.error(
                f"'{node.word}' is not a number. Give a function of it, as in (size {node.word})."
            )
        if node.word and node.word not in functions:
            raise node.error(
                f"'{node.word}' is neither a number nor a function. {suggest(node.word, functions)}"
            )
        if node.head in self.domain.predicates and node.head not in functions:
            raise node.error(f"'{node.head}' is a predicate, so it has no value. Declare a function.")
        form = replace(node, word="", items=(node,)) if node.word else node
        return self.application(form, "function", functions)

    def atom(self, node: Node) -> Atom:
        self.refuse_unsupported(node)
        return self.application(node, "predicate", self.domain.predicates)

    def refuse_unsupported(self, node: Node) -> None:
        """Refuses, by its name, a feature of PDDL that stands where a fact should."""
        if len(node.items) == 3 and node.items[2].items:
            timing = f"{node.head} {node.items[1].word}"
            if timing in unsupported.MISPLACED:
                raise node.error(unsupported.MISPLACED[timing])
        if node.head in self.domain.predicates:
            return
        if node.head in self.domain.functions:
            raise node.error(
                f"'{node.head}' is a number, not a fact. Compare it, as in (> ({node.head} ...) 0)."
            )
        if node.head in UPDATES:
            raise node.error(f"'{node.head}' changes a number, so it belongs in an action's effect.")
        if node.head in COMPARE and node.head != EQUALS:
            raise node.error(f"a comparison ('{node.head}') cannot be set. Give the number a value.")
        if reason := unsupported.FORMS.get(node.head) or unsupported.MISPLACED.get(node.head):
            raise node.error(reason)

    def basic_atom(self, node: Node) -> Atom:
        """Reads an atom that an effect or a first state may set, which a derived one is not."""
        atom = self.atom(node)
        if atom.predicate in self.domain.derived:
            raise node.error(f"'{atom.predicate}' is derived, so it cannot be set. Set what defines it.")
        return atom

    def application(self, node: Node, what: str, signatures: Mapping[str, Sequence[Parameter]]) -> Atom:
        """Reads `(name term ...)`, where `name` is one of `signatures`. Errors call it a `what`."""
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

    def _equality(self, node: Node) -> Atom:
        anything = Parameter("?x")
        return Atom(EQUALS, tuple(self._term(item, anything, EQUALS) for item in node.operands(2)))

    def _is_numeric(self, node: Node) -> bool:
        word = node.word
        if word in self.objects or word in self.variables:
            return False
        return word in ("", DURATION_VARIABLE, *self.domain.functions) or decimal(word) is not None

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
        matches = get_close_matches(name, list(self.objects), n=1, cutoff=_NEAR_MISS)
        return matches[0] if matches else ""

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
