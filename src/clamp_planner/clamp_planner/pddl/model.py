"""Lifted PDDL as plain data. Names are lower case, and variables start with `?`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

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


@dataclass(frozen=True, order=True)
class Atom:
    predicate: str
    arguments: tuple[str, ...] = ()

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


def _form(*parts: object) -> str:
    return f"({' '.join(map(str, parts))})"
