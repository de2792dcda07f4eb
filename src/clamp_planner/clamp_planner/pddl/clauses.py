"""Definitions of derived predicates as Datalog clauses, which can be matched against the facts that hold.

That is far less work than trying every object for every variable.
"""

from collections.abc import Iterator
from itertools import count, product
from math import prod
from typing import NamedTuple

from clamp_planner.pddl.model import EQUALS, And, Atom, Axiom, Exists, Formula, Or, Parameter, substituted

# A conjunction of disjunctions multiplies out. Past this, they stay as they are.
_MOST_CLAUSES = 32


class Clause(NamedTuple):
    """The head holds wherever, for some values of the parameters, all the needs and all the tests do."""

    head: Atom
    parameters: tuple[Parameter, ...]
    needs: tuple[Atom, ...]
    tests: tuple[Formula, ...]

    @property
    def unmatched(self) -> tuple[Parameter, ...]:
        """The parameters that no need gives a value."""
        matched = {term for need in self.needs for term in need.arguments}
        return tuple(parameter for parameter in self.parameters if parameter.name not in matched)


class _Way(NamedTuple):
    """One disjunct of a formula, with the variables of its `exists` forms."""

    parameters: tuple[Parameter, ...]
    parts: tuple[Formula, ...]


def clauses_of(axiom: Axiom) -> list[Clause]:
    """The axiom's head holds exactly where that of one of the clauses does."""
    head = Atom(axiom.predicate, tuple(parameter.name for parameter in axiom.parameters))
    clauses = []
    for parameters, parts in _ways(axiom.body, count()):
        needs = tuple(part for part in parts if isinstance(part, Atom) and part.predicate != EQUALS)
        tests = tuple(part for part in parts if part not in needs)
        clauses.append(Clause(head, (*axiom.parameters, *parameters), needs, tests))
    return clauses


def _ways(formula: Formula, numbers: Iterator[int]) -> list[_Way]:
    if isinstance(formula, Or):
        return [way for part in formula.parts for way in _ways(part, numbers)]
    if isinstance(formula, And):
        options = [_ways(part, numbers) for part in formula.parts]
        if prod(map(len, options)) > _MOST_CLAUSES:
            pairs = zip(formula.parts, options, strict=True)
            options = [ways if len(ways) == 1 else [_Way((), (part,))] for part, ways in pairs]
        return [_joined(ways) for ways in product(*options)]
    if isinstance(formula, Exists):
        # The space keeps these names apart from all others.
        names = {parameter.name: f"{parameter.name} {next(numbers)}" for parameter in formula.parameters}
        renamed = _Way(tuple(Parameter(names[each.name], each.types) for each in formula.parameters), ())
        return [_joined((renamed, way)) for way in _ways(substituted(formula.body, names), numbers)]
    return [_Way((), (formula,))]


def _joined(ways: tuple[_Way, ...]) -> _Way:
    parameters = tuple(parameter for way in ways for parameter in way.parameters)
    return _Way(parameters, tuple(part for way in ways for part in way.parts))
