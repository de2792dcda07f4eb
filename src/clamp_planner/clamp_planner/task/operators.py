"""Actions with their arguments filled in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clamp_core.plan import Step
from clamp_planner.task.condition import Condition, State


class ConditionalEffect(NamedTuple):
    condition: Condition
    adds: State
    deletes: State


@dataclass(eq=False, slots=True)
class Operator:
    index: int
    action: str
    arguments: tuple[str, ...]
    precondition: Condition
    adds: State
    deletes: State
    conditional: tuple[ConditionalEffect, ...]
    cost: float
    """1 unless the problem asks to minimise action costs."""

    @property
    def step(self) -> Step:
        return Step(self.action, self.arguments)

    @property
    def may_add(self) -> State:
        return self.adds.union(*(e.adds for e in self.conditional)) if self.conditional else self.adds

    @property
    def may_delete(self) -> State:
        return (
            self.deletes.union(*(e.deletes for e in self.conditional)) if self.conditional else self.deletes
        )


Plan = tuple[Operator, ...]


def cost_of(plan: Sequence[Operator]) -> float:
    return sum(operator.cost for operator in plan)
