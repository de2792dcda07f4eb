"""Makes a valid plan cheaper, within a fixed amount of work."""

import heapq
from collections import deque

from clamp_planner.search.best_first import bounded_search
from clamp_planner.search.space import Space
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Operator, Plan, cost_of
from clamp_planner.task.task import Task

_SEARCH_WORK = 600_000
_NEIGHBOURHOOD_WORK = 600_000
_ROUNDING = 1e-9


def shortened(space: Space, plan: Plan) -> Plan:
    """A tidy plan that costs no more."""
    task = space.task
    if space.is_proved_best(plan) or space.is_proved_best(plan := tidied(task, plan, task.init)):
        return plan
    for weight in (3.0, 1.5):
        cap = _SEARCH_WORK // (task.size + 100)
        while better := bounded_search(
            space, task.init, cap, max_cost=cost_of(plan) - _ROUNDING, weight=weight
        ).plan:
            plan = tidied(task, better, task.init)
    while True:
        better = tidied(task, _through_neighbourhood(task, plan), task.init)
        if (cost_of(better), len(better)) >= (cost_of(plan), len(plan)):
            return plan
        plan = better


def _through_neighbourhood(task: Task, plan: Plan) -> Plan:
    """The cheapest path to the goal among the states near the plan's own."""
    states = task.states_along(plan, task.init)
    edges: dict[State, list[tuple[Operator, State]]] = {}
    known = {state: state for state in states}
    frontier = deque(known)
    work = _NEIGHBOURHOOD_WORK
    while frontier and work > 0:
        state = frontier.popleft()
        edges[state] = []
        for op in task.applicable(state):
            successor = task.apply(op, state)
            if successor not in known:
                known[successor] = successor
                frontier.append(successor)
            edges[state].append((op, known[successor]))
            work -= len(state) + len(op.conditional) + len(task.derived) + 1
    for op, state, successor in zip(plan, states, states[1:], strict=False):
        edges.setdefault(state, [(op, successor)])
    return _cheapest_path(task, edges)


def _cheapest_path(task: Task, edges: dict[State, list[tuple[Operator, State]]]) -> Plan:
    queue: list[tuple[float, int, int, State, Plan]] = [(0, 0, 0, task.init, ())]
    settled: set[State] = set()
    pushed = 0
    while True:
        cost, length, _, state, path = heapq.heappop(queue)
        if task.goal.holds(state):
            return path
        if state not in settled:
            settled.add(state)
            for op, successor in edges[state]:
                if successor not in settled and (successor in edges or task.goal.holds(successor)):
                    pushed += 1
                    heapq.heappush(queue, (cost + op.cost, length + 1, pushed, successor, (*path, op)))
