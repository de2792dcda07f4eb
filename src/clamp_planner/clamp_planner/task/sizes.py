"""Counts the atoms of ground actions before they are built."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.model import TRUE, Action, And, Effect, Exists, Forall, Formula, Not, Or
from clamp_planner.task.instantiate import terms_of
from clamp_planner.task.rows import Row, projection


class _Quantified(NamedTuple):
    parameters: list[str]
    """Those of the action's parameters that the quantifier uses."""
    atoms: int
    counted: set[Row]
    """The values of those parameters for which it has been counted."""


class ActionSize:
    """A quantifier is written out once for all the ground actions that agree on the parameters it uses."""

    def __init__(self, action: Action, parts: Iterable[Formula], expansion: Expansion) -> None:
        """Counts only these parts of the action."""
        self._columns = [parameter.name for parameter in action.parameters]
        self._unquantified = 0
        self._shared: list[_Quantified] = []
        for part in _leaves(And(tuple(parts))):
            if isinstance(part, Exists | Forall):
                terms = terms_of(part)
                used = [name for name in self._columns if name in terms]
                self._shared.append(_Quantified(used, expansion.unguarded_atoms(part), set()))
            else:
                self._unquantified += 1

    def added_by(self, rows: Sequence[Row]) -> int:
        """The atoms that ground actions with these arguments add to those counted before."""
        total = self._unquantified * len(rows)
        for used, atoms, seen in self._shared:
            new = set(map(projection(used, self._columns), rows)) - seen
            seen |= new
            total += atoms * len(new)
        return total


def as_formula(effect: Effect) -> Formula:
    """Returns a formula with as many atoms as the effect, so that both are counted alike."""
    body = effect.atom if effect.condition == TRUE else And((effect.condition, effect.atom))
    return Forall(effect.parameters, body) if effect.parameters else body


def _leaves(formula: Formula) -> Iterator[Formula]:
    """The atoms and quantifiers that stand under no quantifier."""
    if isinstance(formula, Not):
        yield from _leaves(formula.part)
    elif isinstance(formula, And | Or):
        for part in formula.parts:
            yield from _leaves(part)
    else:
        yield formula
