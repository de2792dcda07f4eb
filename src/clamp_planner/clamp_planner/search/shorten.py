"""Makes a valid plan cheaper, within a fixed amount of work."""

import heapq
from collections import deque

from clamp_planner.search.best_first import bounded_search
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import State
from clamp_planner.task.operators import COST_TOLERANCE, Operator, Plan, cost_of
from clamp_planner.task.task import Task

_SEARCH_WORK = 600_000
_NEIGHBOURHOOD_WORK = 600_000
_WEIGHTS = (3.0, 1.5)


def shortened(space: SearchSpace, plan: Plan) -> Plan:
    """Returns a tidy plan that costs no more than the given valid one.

    It tries action elimination, then restarting weighted A*, then plan neighbourhood graph search.
    """
    task = space.task
    if space.is_proved_best(plan):
        return plan
    plan = tidied(task, plan, task.init)
    if space.is_proved_best(plan):
        return plan
    for weight in _WEIGHTS:
        while better := _cheaper_plan(space, plan, weight):
            plan = tidied(task, better, task.init)
    while True:
        better = tidied(task, _through_neighbourhood(task, plan), task.init)
        if (cost_of(better), len(better)) >= (cost_of(plan), len(plan)):
            return plan
        plan = better


def _cheaper_plan(space: SearchSpace, plan: Plan, weight: float) -> Plan | None:
    cap = space.nodes_for(_SEARCH_WORK)
    max_cost = cost_of(plan) - COST_TOLERANCE
    return bounded_search(space, space.task.init, cap, max_cost=max_cost, weight=weight).plan


def _through_neighbourhood(task: Task, plan: Plan) -> Plan:
    """The cheapest path to the goal among the states near the plan's own."""
    states = task.states_along(plan, task.init)
    edges: dict[State, list[tuple[Operator, State]]] = {}
    # Equal states share one object, which saves memory.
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
            work -= task.work_of(op, state)
    for op, state, successor in zip(plan, states, states[1:], strict=False):
        edges.setdefault(state, [(op, successor)])
    return _cheapest_path(task, edges)


def _cheapest_path(task: Task, edges: dict[State, list[tuple[Operator, State]]]) -> Plan:
    """Dijkstra's algorithm, with ties going to the shorter path."""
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
