"""The mask over actions: one is admitted only with a witness, so decoding cannot reach a dead end."""

from __future__ import annotations

from dataclasses import dataclass

from clamp_core.interrupt import checkpoint
from clamp_planner.search.best_first import bounded_search, run_in_any_order
from clamp_planner.search.graph import StateGraph
from clamp_planner.search.space import Space
from clamp_planner.search.tidy import is_tidy, tidied
from clamp_planner.task.condition import State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator, Plan, cost_of
from clamp_planner.task.task import Task

_SEARCH_WORK = 10_000
_ENUMERATED_STEPS = 2_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Budget:
    steps: int
    cost: float

    @staticmethod
    def around(task: Task, witness: Plan, slack: int, horizon: int | None) -> Budget:
        """The horizon if there is one, else the witness and `slack` more of the cheapest steps."""
        spare = slack if horizon is None else horizon - len(witness)
        cheapest = min((op.cost for op in task.operators if op.cost > 0), default=0)
        return Budget(len(witness) + spare, cost_of(witness) + spare * cheapest + _ROUNDING)


class Admission:
    """A plan being written. Its steps so far, followed by the witness, are always a tidy plan."""

    def __init__(
        self, space: Space, witness: Plan, budget: Budget, graph: StateGraph | None, tidy: bool = True
    ) -> None:
        self.task = task = space.task
        self.graph = graph
        self.witness = witness
        self.prefix: Plan = ()
        self.state = task.init
        self.exact = True
        """Whether every rejection so far was proved."""
        self._space = space
        self._budget = budget
        self._tidy = tidy
        self._visited = {task.init} if tidy else set()
        self._verdicts: dict[Operator, Plan | None] = {}
        self._repairs: dict[Operator, Plan | None] = {}
        self._hopeless: dict[Operator, bool] = {}

    @property
    def steps_left(self) -> int:
        return self._budget.steps - len(self.prefix)

    def ruled_out(self, operator: Operator) -> bool:
        """True for a rejection that needs no costly search; `admits` decides the rest."""
        if self.graph or self.steps_left == 1:
            return not self.admits(operator)
        if operator not in self._hopeless:
            successor = self.task.apply(operator, self.state)
            self._hopeless[operator] = (
                successor == BROKEN
                or successor in self._visited
                or self._space.landmarks.lower_bound(successor) >= self.steps_left
            )
        return self._hopeless[operator]

    def repaired(self, operator: Operator) -> Plan | None:
        """The witness's own steps, reordered to follow the operator, if they reach the goal in budget."""
        if self.ruled_out(operator):
            return None
        if operator not in self._repairs:
            rest = list(self.witness)
            if operator in rest:
                rest.remove(operator)
            successor = self.task.apply(operator, self.state)
            plan, arrived = run_in_any_order(self.task, rest, successor, self.task.goal)
            self._repairs[operator] = plan if arrived and self._fits((operator, *plan)) else None
        return self._repairs[operator]

    def admits(self, operator: Operator) -> bool:
        """For an applicable operator."""
        if operator not in self._verdicts:
            self._verdicts[operator] = self._witness_after(operator)
        return self._verdicts[operator] is not None

    def objection(self, operator: Operator) -> str:
        """Why an operator that breaks no rule is not admitted."""
        successor = self.task.apply(operator, self.state)
        if successor in self._visited:
            return "returns to an earlier state"
        graph, left = self.graph, self.steps_left - 1
        if (
            not graph.within(successor, left)
            if graph
            else self._space.landmarks.lower_bound(successor) > left
        ):
            return f"leaves no way to the goal in the {left} step{'s' * (left != 1)} left"
        if graph or self.repaired(operator) is not None:
            return "leads only to plans with a needless step or too high a cost"
        return f"has no tidy completion that a short search finds in the {left} step{'s' * (left != 1)} left"

    def advance(self, operator: Operator) -> None:
        witness = self._verdicts[operator] if self.admits(operator) else None
        if witness is None:
            raise ValueError(f"{operator.step} was not admitted")
        self.witness, self.prefix = witness, (*self.prefix, operator)
        self.state = self.task.apply(operator, self.state)
        if self._tidy:
            self._visited.add(self.state)
        self._verdicts, self._repairs, self._hopeless = {}, {}, {}

    def _witness_after(self, operator: Operator) -> Plan | None:
        if operator is self.witness[0]:
            return self.witness[1:]
        successor = self.task.apply(operator, self.state)
        if successor in self._visited:
            return None
        if self.steps_left == 1 or self.task.goal.holds(successor):
            return () if self.task.goal.holds(successor) and self._acceptable((operator,)) else None
        if self.graph:
            return self._enumerated(self.graph, operator, successor)
        if self.ruled_out(operator):
            return None
        repaired = self.repaired(operator)
        if repaired is not None and self._acceptable((operator, *repaired)):
            return repaired
        return self._searched(operator, successor)

    def _enumerated(self, graph: StateGraph, operator: Operator, successor: State) -> Plan | None:
        """Tries every completion, shortest first at each fork."""
        pending: list[tuple[Plan, tuple[State, ...]]] = [((operator,), (successor,))]
        for _ in range(_ENUMERATED_STEPS):
            checkpoint()
            if not pending:
                return None
            steps, states = pending.pop()
            if graph.distance.get(states[-1]) == 0 and self._acceptable(steps):
                return steps[1:]
            onward = [
                (op, state)
                for op, state in graph.edges[states[-1]]
                if graph.within(state, self.steps_left - len(steps) - 1)
                and state not in states
                and state not in self._visited
            ]
            onward.sort(key=lambda edge: -graph.distance[edge[1]])
            pending += [((*steps, op), (*states, state)) for op, state in onward]
        self.exact = False
        return None

    def _searched(self, operator: Operator, successor: State) -> Plan | None:
        outcome = bounded_search(
            self._space,
            successor,
            cap=1 + _SEARCH_WORK // (self.task.size + 100),
            max_length=self.steps_left - 1,
            max_cost=self._budget.cost - cost_of(self.prefix) - operator.cost,
            avoid=self._visited,
        )
        if outcome.plan is not None:
            witness = tidied(self.task, outcome.plan, successor)
            if self._acceptable((operator, *witness)):
                return witness
        self.exact &= outcome.exhausted
        return None

    def _fits(self, completion: Plan) -> bool:
        return len(completion) <= self.steps_left and cost_of(self.prefix + completion) <= self._budget.cost

    def _acceptable(self, completion: Plan) -> bool:
        return self._fits(completion) and (
            not self._tidy or is_tidy(self.task, self.prefix + completion, self.task.init)
        )
