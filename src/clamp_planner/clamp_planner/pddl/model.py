"""Lifted PDDL as plain data. Names are lower case, and variables start with `?`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

ROOT_TYPE = "object"
EQUALS = "="


@dataclass(frozen=True)
class Parameter:
    name: str
    types: tuple[str, ...] = (ROOT_TYPE,)
    """Several for `(either ...)`."""

    def __str__(self) -> str:
        kind = self.types[0] if len(self.types) == 1 else f"(either {' '.join(self.types)})"
        return f"{self.name} - {kind}"


class Atom(NamedTuple):
    predicate: str
    arguments: tuple[str, ...] = ()

    def bound(self, values: Mapping[str, str]) -> Atom:
        return Atom(self.predicate, tuple([values.get(term, term) for term in self.arguments]))

    def __str__(self) -> str:
        return _form(self.predicate, *self.arguments)


@dataclass(frozen=True)
class Not:
    part: Formula

    def __str__(self) -> str:
        return _form("not", self.part)


@dataclass(frozen=True)
class And:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form("and", *self.parts)


@dataclass(frozen=True)
class Or:
    parts: tuple[Formula, ...] = ()

    def __str__(self) -> str:
        return _form("or", *self.parts)


@dataclass(frozen=True)
class Exists:
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return _form("exists", _form(*self.parameters), self.body)


@dataclass(frozen=True)
class Forall:
    parameters: tuple[Parameter, ...]
    body: Formula

    def __str__(self) -> str:
        return _form("forall", _form(*self.parameters), self.body)


Formula = Atom | Not | And | Or | Exists | Forall

TRUE = And()


@dataclass(frozen=True)
class Effect:
    """For every value of `parameters` where `condition` held before the action, add or delete `atom`."""

    atom: Atom
    adds: bool
    parameters: tuple[Parameter, ...] = ()
    condition: Formula = TRUE


@dataclass(frozen=True)
class Action:
    name: str
    parameters: tuple[Parameter, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    costs: tuple[float | Atom, ...] = ()
    """What it adds to `total-cost`: numbers, or static functions of its parameters."""


@dataclass(frozen=True)
class Axiom:
    """A derived predicate holds wherever the body of one of its axioms does."""

    predicate: str
    parameters: tuple[Parameter, ...]
    body: Formula


@dataclass(frozen=True)
class Domain:
    name: str
    types: Mapping[str, tuple[str, ...]]
    """Each type's parents; the root has none."""
    constants: Mapping[str, str]
    """Name to type."""
    predicates: Mapping[str, tuple[Parameter, ...]]
    actions: Mapping[str, Action]
    axioms: tuple[Axiom, ...] = ()
    functions: Mapping[str, tuple[Parameter, ...]] = field(default_factory=dict)

    @property
    def derived(self) -> set[str]:
        return {axiom.predicate for axiom in self.axioms}

    def accepts(self, parameter: Parameter, type_name: str) -> bool:
        """Whether an object of this type can fill the parameter."""
        return type_name in parameter.types or any(
            self.accepts(parameter, parent) for parent in self.types[type_name]
        )


@dataclass(frozen=True)
class Problem:
    name: str
    objects: Mapping[str, str]
    """Name to type, the domain's constants included."""
    init: frozenset[Atom]
    goal: Formula | None = None
    values: Mapping[Atom, float] = field(default_factory=dict)
    """The static functions that action costs read."""
    minimize_cost: bool = False


def objects_for(parameter: Parameter, domain: Domain, objects: Mapping[str, str]) -> list[str]:
    return [name for name, type_name in objects.items() if domain.accepts(parameter, type_name)]


def conjuncts(formula: Formula) -> list[Formula]:
    if isinstance(formula, And):
        return [conjunct for part in formula.parts for conjunct in conjuncts(part)]
    return [formula]


def literals(formula: Formula, positive: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Each atom in the formula, and whether it stands under an even number of negations."""
    if isinstance(formula, Atom):
        yield formula, positive
    elif isinstance(formula, Not):
        yield from literals(formula.part, not positive)
    elif isinstance(formula, And | Or):
        for part in formula.parts:
            yield from literals(part, positive)
    else:
        yield from literals(formula.body, positive)


def _form(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"
