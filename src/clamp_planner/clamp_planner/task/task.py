"""A ground planning task: states are sets of fact numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from clamp_core.interrupt import checkpoint
from clamp_planner.pddl.model import Atom
from clamp_planner.task.condition import Condition, GroundLiteral, State
from clamp_planner.task.derived import Derivation, Deriver
from clamp_planner.task.monitors import Monitors
from clamp_planner.task.operators import Operator


@dataclass(frozen=True, eq=False)
class Task:
    facts: Sequence[Atom]
    operators: Sequence[Operator]
    strata: Sequence[Sequence[Derivation]]
    basic_init: State
    goal: Condition
    monitors: Monitors | None = None

    @cached_property
    def init(self) -> State:
        state = self._deriver.first(self.basic_init)
        return self.monitors.begin(state) if self.monitors else state

    @cached_property
    def cheapest(self) -> float:
        return min((op.cost for op in self.operators), default=0)

    @cached_property
    def achievers(self) -> dict[GroundLiteral, list[Operator]]:
        """The operators that may make each literal true. Derived facts have none, though they change."""
        found: dict[GroundLiteral, list[Operator]] = defaultdict(list)
        events = self.monitors.events if self.monitors else {}
        for op in self.operators:
            for fact in (*op.may_add, *events.get(op.index, ())):
                found[fact, True].append(op)
            for fact in op.may_delete:
                found[fact, False].append(op)
        return found

    @cached_property
    def derived(self) -> State:
        return frozenset(derivation.fact for stratum in self.strata for derivation in stratum)

    @cached_property
    def size(self) -> int:
        """Roughly the work of one sweep over the task; search effort is scaled by it."""
        watching = len(self.monitors.each) if self.monitors else 0
        parts = sum(1 + len(op.conditional) + len(op.precondition.choices) // 4 for op in self.operators)
        return 1 + sum(map(len, self.strata)) + watching + parts

    def applicable(self, state: State) -> list[Operator]:
        checkpoint()
        keyed, unkeyed = self._by_rarest_fact
        found = [op for fact in state for op in keyed.get(fact, ()) if op.precondition.holds(state)]
        found += [op for op in unkeyed if op.precondition.holds(state)]
        return sorted(found, key=attrgetter("index"))

    def apply(self, operator: Operator, state: State) -> State:
        """A fact that is both added and deleted ends up true. A step that breaks a rule gives `BROKEN`."""
        adds, deletes = operator.adds, operator.deletes
        for effect in operator.conditional:
            if effect.condition.holds(state):
                adds, deletes = adds | effect.adds, deletes | effect.deletes
        after = (state - deletes) | adds
        if self.strata:
            after = self._deriver.updated(state, after)
        return self.monitors.advance(state, operator, after) if self.monitors else after

    def states_along(self, plan: Sequence[Operator], start: State) -> list[State]:
        """`start`, and the state after each step."""
        states = [start]
        for operator in plan:
            states.append(self.apply(operator, states[-1]))
        return states

    @cached_property
    def _deriver(self) -> Deriver:
        return Deriver(self.strata)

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
