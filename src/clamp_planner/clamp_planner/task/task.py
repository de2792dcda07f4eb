"""A ground planning task: states are sets of fact numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.pddl.model import Atom
from clamp_planner.task.condition import Condition, State


class ConditionalEffect(NamedTuple):
    condition: Condition
    adds: State
    deletes: State


@dataclass(frozen=True, eq=False, slots=True)
class Operator:
    """An action with its arguments filled in."""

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


Plan = tuple[Operator, ...]


def cost_of(plan: Sequence[Operator]) -> float:
    return sum(operator.cost for operator in plan)


class Derivation(NamedTuple):
    fact: int
    body: Condition
    recursive: bool


@dataclass(frozen=True, eq=False)
class Task:
    facts: Sequence[Atom]
    operators: Sequence[Operator]
    strata: Sequence[Sequence[Derivation]]
    basic_init: State
    goal: Condition

    @cached_property
    def init(self) -> State:
        return self._with_derived(self.basic_init)

    @cached_property
    def derived(self) -> State:
        return frozenset(derivation.fact for stratum in self.strata for derivation in stratum)

    @cached_property
    def size(self) -> int:
        """Roughly the work of one sweep over the task; search effort is scaled by it."""
        return 1 + sum(map(len, self.strata)) + sum(1 + len(op.conditional) for op in self.operators)

    def applicable(self, state: State) -> list[Operator]:
        checkpoint()
        keyed, unkeyed = self._by_rarest_fact
        found = [op for fact in state for op in keyed.get(fact, ()) if op.precondition.holds(state)]
        found += [op for op in unkeyed if op.precondition.holds(state)]
        return sorted(found, key=lambda op: op.index)

    def apply(self, operator: Operator, state: State) -> State:
        """A fact that is both added and deleted ends up true."""
        adds, deletes = operator.adds, operator.deletes
        for effect in operator.conditional:
            if effect.condition.holds(state):
                adds, deletes = adds | effect.adds, deletes | effect.deletes
        return self._with_derived((state - deletes) | adds)

    def states_along(self, plan: Sequence[Operator], start: State) -> list[State]:
        """`start`, and the state after each step."""
        states = [start]
        for operator in plan:
            states.append(self.apply(operator, states[-1]))
        return states

    def _with_derived(self, state: State) -> State:
        if not self.strata:
            return state
        facts = set(state - self.derived)
        for stratum in self.strata:
            while implied := {d.fact for d in stratum if d.fact not in facts and d.body.holds(facts)}:
                facts |= implied
        return frozenset(facts)

    @cached_property
    def _by_rarest_fact(self) -> tuple[dict[int, list[Operator]], list[Operator]]:
        uses = Counter(fact for op in self.operators for fact in op.precondition.true)
        keyed: dict[int, list[Operator]] = defaultdict(list)
        unkeyed = []
        for op in self.operators:
            if op.precondition.true:
                keyed[min(op.precondition.true, key=lambda f: (f in self.basic_init, uses[f]))].append(op)
            else:
                unkeyed.append(op)
        return keyed, unkeyed
