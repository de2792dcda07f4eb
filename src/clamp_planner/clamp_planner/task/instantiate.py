"""Turns lifted formulas into ground conditions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import MAX_GROUND_ATOMS, MAX_OPEN_ATOMS, BoundedCount
from clamp_planner.pddl.model import (
    EQUALS,
    And,
    Atom,
    Comparison,
    Domain,
    Effect,
    Exists,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    Problem,
    arguments_in,
    comparisons,
    literals,
    objects_for,
)
from clamp_planner.task.condition import ALWAYS, NEVER, Condition, all_of, any_of
from clamp_planner.task.guards import Guard, Guards

Substitution = Mapping[str, str]
"""The object that each variable stands for."""


class _Quantifier(NamedTuple):
    formula: Formula
    terms: list[str]
    changing_atoms: int
    outline: str
    guards: list[Guard | None]
    """For each variable. The cases that they leave out cannot decide the quantifier."""


class Instantiator:
    """Writes out quantifiers over the problem's objects. Raises `LimitError` if there are too many cases."""

    def __init__(
        self,
        domain: Domain,
        problem: Problem,
        literal: Callable[[Atom, bool], Condition],
        comparison: Callable[[Comparison, bool], Condition],
    ) -> None:
        """`literal` and `comparison` give the condition under which a ground one has a truth value."""
        self._comparison = comparison
        self._domain = domain
        self._problem = problem
        self._literal = literal
        self._guards = Guards(domain, problem)
        self._objects: dict[tuple[str, ...], dict[str, int]] = {}
        # By id, with the formula kept so that its id is not reused.
        self._quantifiers: dict[int, _Quantifier] = {}
        self._expansions: dict[tuple[object, ...], Condition] = {}
        self._visited = BoundedCount(MAX_GROUND_ATOMS, "cases of quantifiers")
        self._open = BoundedCount(MAX_OPEN_ATOMS, "changing atoms under quantifiers")

    def objects(self, parameter: Parameter) -> Mapping[str, int]:
        """The objects that can fill the parameter, in order, each with its place."""
        if parameter.types not in self._objects:
            names = objects_for(parameter, self._domain, self._problem.objects)
            self._objects[parameter.types] = {name: place for place, name in enumerate(names)}
        return self._objects[parameter.types]

    def cases(self, parameters: Sequence[Parameter], values: Substitution) -> Iterator[Substitution]:
        """Yields `values` extended with each way of filling the parameters."""
        if not parameters:
            yield values
            return
        yield from _extended(values, parameters, map(self.objects, parameters))

    def condition(self, formula: Formula, values: Substitution, positive: bool = True) -> Condition:
        """Returns the ground form of the formula under `values`, or of its negation if not `positive`."""
        if isinstance(formula, Atom):
            atom = formula.bound(values)
            if atom.predicate == EQUALS:
                return ALWAYS if (atom.arguments[0] == atom.arguments[1]) == positive else NEVER
            return self._literal(atom, positive)
        if isinstance(formula, Comparison):
            return self._comparison(formula.bound(values), positive)
        if isinstance(formula, Not):
            return self.condition(formula.part, values, not positive)
        # By De Morgan's laws, a negation swaps conjunction and disjunction.
        join = all_of if isinstance(formula, And | Forall) == positive else any_of
        if isinstance(formula, And | Or):
            return join(self.condition(part, values, positive) for part in formula.parts)
        # A quantifier rarely uses all of an action's parameters, so many operators share its expansion.
        if id(formula) not in self._quantifiers:
            self._quantifiers[id(formula)] = self._described(formula)
        key = (id(formula), positive, *map(values.get, self._quantifiers[id(formula)].terms))
        if key not in self._expansions:
            self._expansions[key] = join(self._written_out(formula, values, positive))
        return self._expansions[key]

    def _written_out(
        self, formula: Exists | Forall, values: Substitution, positive: bool
    ) -> Iterator[Condition]:
        quantifier = self._quantifiers[id(formula)]
        guarded = zip(formula.parameters, quantifier.guards, strict=True)
        choices = [self._allowed(parameter, guard, values) for parameter, guard in guarded]
        for case in _extended(values, formula.parameters, choices):
            self._visited.spend(1, quantifier.outline)
            part = self.condition(formula.body, case, positive)
            if part is not ALWAYS and part is not NEVER:
                self._open.spend(quantifier.changing_atoms, quantifier.outline)
            yield part

    def _allowed(self, parameter: Parameter, guard: Guard | None, values: Substitution) -> Iterable[str]:
        objects = self.objects(parameter)
        return sorted(objects.keys() & guard(values), key=objects.__getitem__) if guard else objects

    def _described(self, formula: Exists | Forall) -> _Quantifier:
        predicates = [atom.predicate for atom, _ in literals(formula)]
        changing = [
            name for name in predicates if name in self._domain.changing or name in self._domain.events
        ]
        changing += [
            term.predicate
            for test in comparisons(formula)
            for term in test.terms
            if term.predicate in self._domain.fluents
        ]
        keyword = "exists" if isinstance(formula, Exists) else "forall"
        variables = " ".join(parameter.name for parameter in formula.parameters)
        outline = f"({keyword} ({variables}) ...)"
        if changing:
            outline += f" over '{changing[0]}'"
        names = [parameter.name for parameter in formula.parameters]
        deciding = isinstance(formula, Exists)
        guards = [self._guards.of(formula.body, deciding, name, set(names)) for name in names]
        return _Quantifier(formula, sorted(terms_of(formula)), len(changing), outline, guards)


def _extended(
    values: Substitution, parameters: Sequence[Parameter], choices: Iterable[Iterable[str]]
) -> Iterator[Substitution]:
    names = [parameter.name for parameter in parameters]
    for objects in product(*choices):
        checkpoint()
        yield {**values, **dict(zip(names, objects, strict=True))}


def terms_of(formula: Formula) -> set[str]:
    """Returns the variables and objects that the formula's atoms and functions have as arguments."""
    return set(arguments_in(formula))


def terms_of_effect(effect: Effect) -> set[str]:
    return {*effect.atom.arguments, *terms_of(effect.condition)}
