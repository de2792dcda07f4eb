"""The mask over actions: one is admitted only with a witness, so decoding cannot reach a dead end."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.search.best_first import bounded_search
from clamp_planner.search.detours import Detours
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.reorder import run_in_any_order
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import is_tidy, tidied
from clamp_planner.task.condition import State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import COST_TOLERANCE, Operator, Plan, cost_of
from clamp_planner.task.task import Task

_SEARCH_WORK = 10_000
_ENUMERATED_STEPS = 2_000


@dataclass(frozen=True)
class Budget:
    """The most steps, and the highest cost, that a decoded plan may have."""

    steps: int
    cost: float

    @staticmethod
    def around(task: Task, witness: Plan, slack: int, horizon: int | None) -> Budget:
        """The horizon if there is one, else the witness and `slack` more of the cheapest steps."""
        spare = slack if horizon is None else horizon - len(witness)
        cheapest = min((op.cost for op in task.operators if op.cost > 0), default=0)
        return Budget(len(witness) + spare, cost_of(witness) + spare * cheapest + COST_TOLERANCE)

    def allows(self, plan: Plan) -> bool:
        return len(plan) <= self.steps and cost_of(plan) <= self.cost


class _Verdict(NamedTuple):
    witness: Plan | None
    """A completion that follows the operator, or None if the operator is rejected."""
    proved: bool = True
    """False for a rejection by a search that gave up."""


@dataclass(frozen=True, eq=False)
class ActionMask:
    """Says which actions may follow the steps written so far. `after` gives the mask for the next step.

    The prefix followed by the witness is always a valid plan within the budget.
    """

    space: SearchSpace
    budget: Budget
    graph: StateGraph | None
    """None if the task is too large to list its states."""
    tidy: bool
    """Whether only tidy plans are allowed."""
    prefix: Plan
    state: State
    witness: Plan
    """A way from `state` to the goal. It is empty once the plan is complete."""
    visited: frozenset[State]
    """The states that the plan may not return to."""
    exact_before: bool = True
    # Answers are worked out only when they are asked for, and then remembered.
    _verdicts: dict[Operator, _Verdict] = field(default_factory=dict, init=False)
    _repairs: dict[Operator, Plan | None] = field(default_factory=dict, init=False)
    _hopeless: dict[Operator, bool] = field(default_factory=dict, init=False)

    @staticmethod
    def at_start(
        space: SearchSpace, witness: Plan, budget: Budget, graph: StateGraph | None, tidy: bool = True
    ) -> ActionMask:
        """Returns the mask for a plan's first step."""
        init = space.task.init
        visited = frozenset([init] if tidy else [])
        return ActionMask(space, budget, graph, tidy, prefix=(), state=init, witness=witness, visited=visited)

    def after(self, operator: Operator, keep_steps: bool = False) -> ActionMask:
        """Returns the mask for the step after this one. Raises `ValueError` if it is not admitted."""
        witness = self.completion(operator, keep_steps)
        state = self.task.apply(operator, self.state)
        return replace(
            self,
            prefix=(*self.prefix, operator),
            state=state,
            witness=witness,
            visited=self.visited | {state} if self.tidy else self.visited,
            exact_before=self.exact,
        )

    @property
    def task(self) -> Task:
        return self.space.task

    @property
    def steps_left(self) -> int:
        return self.budget.steps - len(self.prefix)

    @property
    def exact(self) -> bool:
        """Whether every rejection so far, at this step and those before it, was proved."""
        return self.exact_before and all(verdict.proved for verdict in self._verdicts.values())

    def admits(self, operator: Operator) -> bool:
        """Whether an applicable operator may come next. Finding out may take a search."""
        return self._verdict(operator).witness is not None

    def completion(self, operator: Operator, keep_steps: bool) -> Plan:
        """The witness that would follow the operator. Raises `ValueError` if that is not admitted.

        With `keep_steps`, it has the present witness's steps if it can, since those were chosen with care.
        """
        found = self._verdict(operator).witness
        if found is None:
            raise ValueError(f"{operator.step} was not admitted")
        # Without a graph, a repair is the first thing that the verdict tries.
        if keep_steps and self.graph and operator is not self.witness[0]:
            repaired = self.repaired(operator)
            if (
                repaired is not None
                and len(repaired) <= len(found)
                and self._acceptable((operator, *repaired))
            ):
                return repaired
        return found

    def is_forced(self) -> bool:
        """Whether the witness is the only completion that is admitted."""
        mask = self
        while mask.witness:
            others = (op for op in mask.task.applicable(mask.state) if op is not mask.witness[0])
            if any(map(mask.admits, others)):
                return False
            mask = mask.after(mask.witness[0])
        return True

    def ruled_out(self, operator: Operator) -> bool:
        """True for a rejection that needs no costly search; `admits` decides the rest."""
        if self.graph or self.steps_left == 1:
            return not self.admits(operator)
        if operator not in self._hopeless:
            self._hopeless[operator] = self._is_hopeless(operator)
        return self._hopeless[operator]

    def repaired(self, operator: Operator) -> Plan | None:
        """The witness's own steps, reordered to follow the operator, if they reach the goal in budget."""
        return None if self.ruled_out(operator) else self._repair(operator)

    def only_reorders(self, operator: Operator) -> bool:
        """Whether it is a step of the witness that can come next, with the others after it."""
        if operator is self.witness[0]:
            return True
        return operator in self.witness and self.repaired(operator) is not None

    def objection(self, operator: Operator) -> str:
        """Says why an operator that breaks no rule is not admitted, in words that follow the step."""
        successor = self.task.apply(operator, self.state)
        if successor in self.visited:
            return "returns to an earlier state"
        left = self.steps_left - 1
        steps = "1 step" if left == 1 else f"{left} steps"
        if self.graph:
            too_far = not self.graph.within(successor, left)
        else:
            too_far = self.ruled_out(operator) and not self.task.goal.holds(successor)
        if too_far:
            return f"leaves no way to the goal in the {steps} left"
        if self.graph or self.repaired(operator) is not None:
            return "leads only to plans with a needless step or too high a cost"
        return f"has no tidy completion that a short search finds in the {steps} left"

    def _is_hopeless(self, operator: Operator) -> bool:
        """Tries the cheapest tests first."""
        if operator is self.witness[0]:
            return False
        successor = self.task.apply(operator, self.state)
        if successor == BROKEN or self._detours.lower_bound(operator, successor) >= self.steps_left:
            return True
        if successor in self.visited:
            return True
        if operator in self.witness and self._repair(operator) is not None:
            return False
        return self.space.landmarks.lower_bound(successor) >= self.steps_left

    @cached_property
    def _detours(self) -> Detours:
        return Detours(self.space.landmarks, self.state)

    def _repair(self, operator: Operator) -> Plan | None:
        if operator not in self._repairs:
            rest = list(self.witness)
            if operator in rest:
                rest.remove(operator)
            successor = self.task.apply(operator, self.state)
            plan, arrived = run_in_any_order(self.task, rest, successor, self.task.goal)
            self._repairs[operator] = plan if arrived and self._fits((operator, *plan)) else None
        return self._repairs[operator]

    def _verdict(self, operator: Operator) -> _Verdict:
        if operator not in self._verdicts:
            self._verdicts[operator] = self._judge(operator)
        return self._verdicts[operator]

    def _judge(self, operator: Operator) -> _Verdict:
        """Tries the cheapest ways to a verdict first."""
        if operator is self.witness[0]:
            return _Verdict(self.witness[1:])
        successor = self.task.apply(operator, self.state)
        if successor in self.visited:
            return _Verdict(None)
        if self.task.goal.holds(successor):
            return _Verdict(() if self._acceptable((operator,)) else None)
        if self.steps_left == 1:
            return _Verdict(None)
        if self.graph:
            return self._enumerate(self.graph, operator, successor)
        if self.ruled_out(operator):
            return _Verdict(None)
        repaired = self.repaired(operator)
        if repaired is not None and self._acceptable((operator, *repaired)):
            return _Verdict(repaired)
        return self._search(operator, successor)

    def _enumerate(self, graph: StateGraph, operator: Operator, successor: State) -> _Verdict:
        """Depth-first search through every completion, shortest first at each fork."""
        pending: list[tuple[Plan, tuple[State, ...]]] = [((operator,), (successor,))]
        for _ in range(_ENUMERATED_STEPS):
            checkpoint()
            if not pending:
                return _Verdict(None)
            steps, states = pending.pop()
            if graph.distance.get(states[-1]) == 0 and self._acceptable(steps):
                return _Verdict(steps[1:])
            left = self.steps_left - len(steps) - 1
            onward = [
                (op, state)
                for op, state in graph.edges[states[-1]]
                if graph.within(state, left) and state not in states and state not in self.visited
            ]
            onward.sort(key=lambda edge: -graph.distance[edge[1]])
            pending += [((*steps, op), (*states, state)) for op, state in onward]
        return _Verdict(None, proved=False)

    def _search(self, operator: Operator, successor: State) -> _Verdict:
        outcome = bounded_search(
            self.space,
            successor,
            cap=1 + self.space.nodes_for(_SEARCH_WORK),
            max_length=self.steps_left - 1,
            max_cost=self.budget.cost - cost_of(self.prefix) - operator.cost,
            avoid=self.visited,
        )
        if outcome.plan is not None:
            witness = tidied(self.task, outcome.plan, successor)
            if self._acceptable((operator, *witness)):
                return _Verdict(witness)
        return _Verdict(None, proved=outcome.exhausted)

    def _fits(self, completion: Plan) -> bool:
        return self.budget.allows(self.prefix + completion)

    def _acceptable(self, completion: Plan) -> bool:
        if not self._fits(completion):
            return False
        plan = self.prefix + completion
        # An untidy plan has a shorter one within it, so one that is proved shortest needs no test.
        if not self.tidy or len(plan) == self.space.fewest_steps:
            return True
        return is_tidy(self.task, plan, self.task.init)
