"""Makes a valid plan cheaper, within a fixed amount of work."""

import heapq
from collections import deque

from clamp_planner.search.best_first import bounded_search
from clamp_planner.search.other_turns import with_other_turns
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import State
from clamp_planner.task.operators import COST_TOLERANCE, Operator, Plan, cost_of, is_better
from clamp_planner.task.task import Task

# In the units of `Task.size`. The first round's work grows with the task and the plan.
_WORK_PER_STEP = 5
_LEAST_WORK = 40_000
_MOST_WORK = 600_000
_WORK_AFTER_SUCCESS = 2
_NEIGHBOURHOOD_SHARE = 3
_WEIGHT = 1.5


def shortened(space: SearchSpace, plan: Plan) -> Plan:
    """Returns a tidy plan that costs no more than the given valid one.

    After action elimination come rounds of other turns, weighted A* and plan neighbourhood graph search.
    A round that succeeds shows that the plan was poor, so the next is given more work.
    """
    task = space.task
    if space.is_proved_best(plan):
        return plan
    plan = tidied(task, plan, task.init)
    work = max(_LEAST_WORK, _WORK_PER_STEP * task.size * len(plan))
    while not space.is_proved_best(plan):
        work = min(work, _MOST_WORK)
        plan = with_other_turns(task, plan, _MOST_WORK)
        if space.is_proved_best(plan):
            break
        max_cost = cost_of(plan) - COST_TOLERANCE
        outcome = bounded_search(space, task.init, space.nodes_for(work), max_cost=max_cost, weight=_WEIGHT)
        if outcome.exhausted and task.cheapest > 0:
            break
        found = outcome.plan or _through_neighbourhood(
            task, plan, min(_NEIGHBOURHOOD_SHARE * work, _MOST_WORK)
        )
        better = tidied(task, found, task.init)
        if not is_better(better, plan):
            break
        plan = better
        work *= _WORK_AFTER_SUCCESS
    return plan


def _through_neighbourhood(task: Task, plan: Plan, work: int) -> Plan:
    """The cheapest path to the goal among the states near the plan's own."""
    states = task.states_along(plan, task.init)
    edges: dict[State, list[tuple[Operator, State]]] = {}
    # Equal states share one object, which saves memory.
    known = {state: state for state in states}
    frontier = deque(known)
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
