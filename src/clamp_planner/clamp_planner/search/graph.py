"""Every state that a plan within the budget can pass through, for tasks small enough to list them."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property

from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Operator

_WORK = 200_000
_BOUND_WORK = 100


@dataclass(frozen=True)
class StateGraph:
    edges: dict[State, list[tuple[Operator, State]]]
    """Goal states have none, since a plan stops there."""
    distance: dict[State, int]
    """Fewest steps to the goal; exact wherever a plan within the budget can still be completed."""

    @staticmethod
    def build(space: SearchSpace, max_steps: int, expected_states: int = 0) -> StateGraph | None:
        """Lists the states by breadth-first search. Returns None if there are, or seem to be, too many."""
        if expected_states * _BOUND_WORK > _WORK:
            return None
        task = space.task
        edges: dict[State, list[tuple[Operator, State]]] = defaultdict(list)
        parents: dict[State, list[State]] = defaultdict(list)
        depth = {task.init: 0}
        goal_states = []
        frontier = deque([task.init])
        work = _WORK
        while frontier:
            state = frontier.popleft()
            work -= _BOUND_WORK
            if task.goal.holds(state):
                goal_states.append(state)
            elif depth[state] + space.landmarks.lower_bound(state) <= max_steps:
                for op in task.applicable(state):
                    successor = task.apply(op, state)
                    work -= task.work_of(op, state)
                    if work < 0:
                        return None
                    edges[state].append((op, successor))
                    parents[successor].append(state)
                    if successor not in depth:
                        depth[successor] = depth[state] + 1
                        frontier.append(successor)
        return StateGraph(edges, _distances_to(goal_states, parents))

    @cached_property
    def useful_edges(self) -> int:
        """How many edges lead to a state from which the goal can be reached."""
        return sum(1 for edges in self.edges.values() for _, after in edges if after in self.distance)

    def within(self, state: State, steps: int) -> bool:
        """Whether the goal can be reached from the state in at most that many steps."""
        return self.distance.get(state, steps + 1) <= steps


def _distances_to(goal_states: list[State], parents: dict[State, list[State]]) -> dict[State, int]:
    distance = dict.fromkeys(goal_states, 0)
    frontier = deque(goal_states)
    while frontier:
        state = frontier.popleft()
        for parent in parents[state]:
            if parent not in distance:
                distance[parent] = distance[state] + 1
                frontier.append(parent)
    return distance
