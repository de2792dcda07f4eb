"""A ground planning task: states are sets of fact numbers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

from clamp_core.interrupt import checkpoint
from clamp_planner.limits import LimitError
from clamp_planner.pddl.model import Atom
from clamp_planner.task.condition import NO_FACTS, Condition, GroundLiteral, State
from clamp_planner.task.derived import Derivation, Deriver
from clamp_planner.task.monitors import BROKEN, Monitor, Monitors
from clamp_planner.task.numbers import Numbers
from clamp_planner.task.operators import Operator, Plan

# Testing this many disjunctions is about the work of testing one operator.
_CHOICES_PER_OPERATOR = 4
_UPDATE_WORK = 100


@dataclass(frozen=True, eq=False)
class Task:
    """What a search works on. It knows nothing of PDDL beyond the names of its facts."""

    facts: Sequence[Atom]
    """The atom that each fact number stands for."""
    operators: Sequence[Operator]
    strata: Sequence[Sequence[Derivation]]
    """The ground axioms, in the order in which they are evaluated."""
    basic_init: State
    """The initial state without derived facts and without the monitors' memory."""
    goal: Condition
    monitors: Monitors | None = None
    numbers: Numbers | None = None

    @cached_property
    def init(self) -> State:
        state = self._deriver.first(self.basic_init)
        return self.monitors.begin(state) if self.monitors else state

    @cached_property
    def rule_monitors(self) -> Sequence[Monitor]:
        """The monitor of each rule. A task without rules has none."""
        return self.monitors.each if self.monitors else ()

    @cached_property
    def events(self) -> Mapping[int, State]:
        """By operator index, the facts that hold only just after that step. Only rules read them."""
        return self.monitors.events if self.monitors else {}

    @cached_property
    def event_facts(self) -> State:
        return self.monitors.event_facts if self.monitors else NO_FACTS

    @cached_property
    def cheapest(self) -> float:
        """The lowest cost of any operator."""
        return min((op.cost for op in self.operators), default=0)

    @cached_property
    def achievers(self) -> dict[GroundLiteral, list[Operator]]:
        """The operators that may make each literal true. Derived facts have none, though they change."""
        found: dict[GroundLiteral, list[Operator]] = defaultdict(list)
        events = self.events
        for op in self.operators:
            for fact in (*op.may_add, *events.get(op.index, ())):
                found[fact, True].append(op)
            for fact in op.may_delete:
                found[fact, False].append(op)
        return found

    @cached_property
    def derived(self) -> State:
        """The facts that follow from others, or from the numbers."""
        compared = self.numbers.comparisons if self.numbers else ()
        return frozenset([*compared, *(derivation.fact for stratum in self.strata for derivation in stratum)])

    @cached_property
    def size(self) -> int:
        """Roughly the work of one sweep over the task; search effort is scaled by it."""
        axioms = sum(map(len, self.strata))
        operator_parts = sum(
            1 + len(op.conditional) + len(op.updates) + len(op.precondition.choices) // _CHOICES_PER_OPERATOR
            for op in self.operators
        )
        return 1 + axioms + (_UPDATE_WORK if self.numbers else 0) + len(self.rule_monitors) + operator_parts

    @property
    def is_searched_exactly(self) -> bool:
        """False once a step has been passed over, since it made a number too long to keep."""
        return not (self.numbers and self.numbers.has_overflowed)

    def work_of(self, operator: Operator, state: State) -> int:
        """Roughly that of applying it, in the units of `size`."""
        return (
            len(state)
            + len(operator.conditional)
            + len(self.derived)
            + _UPDATE_WORK * len(operator.updates)
            + 1
        )

    def applicable(self, state: State) -> list[Operator]:
        """Returns the operators whose preconditions hold, in the order of their indices."""
        checkpoint()
        keyed, unkeyed = self._by_rarest_fact
        found = [op for fact in state for op in keyed.get(fact, ()) if op.precondition.holds(state)]
        found += [op for op in unkeyed if op.precondition.holds(state)]
        return sorted(found, key=attrgetter("index"))

    def apply(self, operator: Operator, state: State) -> State:
        """Returns the state after the operator, or `BROKEN` if the step breaks a rule.

        The precondition is not tested. A fact that is both added and deleted ends up true.
        """
        if not self.monitors:
            return self._effects_of(operator, state)
        if state == BROKEN:
            return BROKEN
        midway = self._effects_of(operator.start, state) if operator.start else None
        return self.monitors.advance(state, operator, self._effects_of(operator, state), midway)

    def run_skipping(self, steps: Sequence[Operator], start: State) -> tuple[Plan, State]:
        """Does each step that applies when its turn comes. Returns those, and the state after them."""
        derives_late = self._only_the_goal_reads_axioms
        apply = self._basic_effects_of if derives_late else self.apply
        state = start
        done = []
        for operator in steps:
            if operator.precondition.holds(state):
                done.append(operator)
                state = apply(operator, state)
        return tuple(done), self._deriver.updated(start, state) if derives_late else state

    def _effects_of(self, operator: Operator, state: State) -> State:
        after = self._basic_effects_of(operator, state)
        return self._deriver.updated(state, after) if self.strata else after

    def _basic_effects_of(self, operator: Operator, state: State) -> State:
        """The facts that axioms derive are left as they were."""
        adds = operator.adds
        deletes = operator.deletes
        for effect in operator.conditional:
            if effect.condition.holds(state):
                adds |= effect.adds
                deletes |= effect.deletes
        after = (state - deletes) | adds
        if operator.updates and self.numbers:
            try:
                after = self.numbers.after(operator, state, after)
            except LimitError:
                # A step that changes nothing is in no tidy plan, so the search goes another way.
                self.numbers.has_overflowed = True
                return state
        return after

    def without_valuation(self, state: State) -> State:
        """Nearly every state has new values, so those say nothing about what is novel."""
        return state - {max(state)} if self.numbers else state

    def states_along(self, plan: Sequence[Operator], start: State) -> list[State]:
        """Returns `start`, followed by the state after each step."""
        states = [start]
        for operator in plan:
            states.append(self.apply(operator, states[-1]))
        return states

    @cached_property
    def _only_the_goal_reads_axioms(self) -> bool:
        if self.monitors or not self.strata:
            return False
        heads = {derivation.fact for stratum in self.strata for derivation in stratum}
        conditions = {op.precondition for op in self.operators}
        conditions.update(effect.condition for op in self.operators for effect in op.conditional)
        conditions.update(update.condition for op in self.operators for update in op.updates)
        return all(heads.isdisjoint(condition.occurrences()) for condition in conditions)

    @cached_property
    def _deriver(self) -> Deriver:
        return Deriver(self.strata)

    @cached_property
    def _by_rarest_fact(self) -> tuple[dict[int, list[Operator]], list[Operator]]:
        """Indexes each operator by the needed fact least likely to hold. Some need no fact."""
        uses = Counter(fact for op in self.operators for fact in op.precondition.true)
        keyed: dict[int, list[Operator]] = defaultdict(list)
        unkeyed = []
        for op in self.operators:
            if op.precondition.true:
                rarest = min(op.precondition.true, key=lambda fact: (fact in self.basic_init, uses[fact]))
                keyed[rarest].append(op)
            else:
                unkeyed.append(op)
        return keyed, unkeyed
