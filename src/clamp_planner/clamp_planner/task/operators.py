"""Actions with their arguments filled in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clamp_core.plan import Step
from clamp_planner.pddl.model import Atom, Expression
from clamp_planner.task.condition import Condition, State


class ConditionalEffect(NamedTuple):
    condition: Condition
    adds: State
    deletes: State


class GroundUpdate(NamedTuple):
    operator: str
    variable: Atom
    amount: Expression
    """It is worked out before any of the step's updates, which are then done in order."""
    condition: Condition


@dataclass(eq=False, slots=True)
class Operator:
    """A ground action. Operators compare by identity, and are never changed once they are built.

    The class is not frozen because that would slow the building of half a million of them.
    """

    index: int
    """Its place among the operators of the grounding, which it keeps when others are left out."""
    action: str
    arguments: tuple[str, ...]
    precondition: Condition
    adds: State
    deletes: State
    conditional: tuple[ConditionalEffect, ...]
    cost: float
    """Its share of the problem's metric. With none, its duration, or 1 if no action has a duration."""
    updates: tuple[GroundUpdate, ...] = ()
    start: "Operator | None" = None
    """The effects at the start of a durative action, if there are rules that must see them."""

    @property
    def step(self) -> Step:
        return Step(self.action, self.arguments)

    @property
    def may_add(self) -> State:
        """What it adds if all of its conditional effects fire."""
        if not self.conditional:
            return self.adds
        return self.adds.union(*(effect.adds for effect in self.conditional))

    @property
    def may_delete(self) -> State:
        """What it deletes if all of its conditional effects fire."""
        if not self.conditional:
            return self.deletes
        return self.deletes.union(*(effect.deletes for effect in self.conditional))


Plan = tuple[Operator, ...]

COST_TOLERANCE = 1e-9
"""Costs that differ by less than this differ only by rounding."""


def cost_of(plan: Sequence[Operator]) -> float:
    return sum(operator.cost for operator in plan)


def is_better(plan: Sequence[Operator], other: Sequence[Operator]) -> bool:
    """Whether it is cheaper, or as cheap and shorter."""
    saving = cost_of(other) - cost_of(plan)
    return saving > COST_TOLERANCE or (saving >= 0 and len(plan) < len(other))
