"""Heuristic searches. Their caps count nodes rather than seconds, so that results repeat."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from clamp_planner.search.relaxation import Relaxation
from clamp_planner.task.condition import Condition, State
from clamp_planner.task.task import Operator, Plan, Task, cost_of

# Of every three expansions, two come from the steps that the relaxed plan suggests.
_PREFERRED_TURNS = (True, True, False)


class Outcome(NamedTuple):
    plan: Plan | None
    exhausted: bool = False
    """With no plan: every state that could lead to one was tried."""


class _Node(NamedTuple):
    state: State
    steps: Plan = ()
    parent: _Node | None = None
    length: int = 0
    cost: float = 0.0

    def child(self, task: Task, steps: Plan) -> _Node:
        state = task.states_along(steps, self.state)[-1]
        return _Node(state, steps, self, self.length + len(steps), self.cost + cost_of(steps))

    def plan(self) -> Plan:
        pieces = []
        node: _Node | None = self
        while node:
            pieces.append(node.steps)
            node = node.parent
        return tuple(op for piece in reversed(pieces) for op in piece)


def run_in_any_order(
    task: Task, operators: Sequence[Operator], state: State, goal: Condition
) -> tuple[Plan, bool]:
    """Does the first operator that applies, again and again. Also says whether that reached the goal."""
    waiting = list(operators)
    done: list[Operator] = []
    while not goal.holds(state):
        operator = next((op for op in waiting if op.precondition.holds(state)), None)
        if operator is None:
            return tuple(done), False
        waiting.remove(operator)
        done.append(operator)
        state = task.apply(operator, state)
    return tuple(done), True


def greedy_search(task: Task, relaxation: Relaxation, start: State, goal: Condition, cap: int) -> Outcome:
    """Best first on the FF heuristic, jumping ahead along each relaxed plan."""
    order = count()
    queues: dict[bool, list[tuple[int, int, _Node, Plan]]] = {True: [], False: [(0, 0, _Node(start), ())]}
    seen: set[State] = set()
    while queues[True] or queues[False]:
        if len(seen) >= cap:
            return Outcome(None)
        turn = _PREFERRED_TURNS[len(seen) % len(_PREFERRED_TURNS)]
        _, _, parent, steps = heapq.heappop(queues[turn] or queues[not turn])
        node = parent.child(task, steps)
        if node.state in seen:
            continue
        seen.add(node.state)
        estimate = relaxation.estimate(node.state, goal)
        if estimate is None:
            continue
        jump, arrived = run_in_any_order(task, estimate.plan, node.state, goal)
        if arrived:
            return Outcome(node.plan() + jump)
        distance, suggested = len(estimate.plan), set(estimate.plan)
        if len(jump) > 1:
            heapq.heappush(queues[True], (distance - 1, next(order), node, jump))
        for op in task.applicable(node.state):
            heapq.heappush(queues[op in suggested], (distance, next(order), node, (op,)))
    return Outcome(None, exhausted=True)


def bounded_search(
    task: Task,
    relaxation: Relaxation,
    start: State,
    cap: int,
    *,
    max_length: float = math.inf,
    max_cost: float = math.inf,
    weight: float = 1.5,
    avoid: Collection[State] = (),
) -> Outcome:
    """Weighted A* for a plan within both bounds that passes through none of the states to avoid."""
    order = count()
    cheapest = min((op.cost for op in task.operators), default=0) if max_cost < math.inf else 0
    queue: list[tuple[float, int, int, _Node, Plan]] = [(0, 0, 0, _Node(start), ())]
    arrivals: dict[State, list[tuple[int, float]]] = {}
    while queue:
        *_, parent, steps = heapq.heappop(queue)
        node = parent.child(task, steps)
        earlier = arrivals.get(node.state, [])
        if node.state in avoid or any(n <= node.length and c <= node.cost for n, c in earlier):
            continue
        if (cap := cap - 1) < 0:
            return Outcome(None)
        arrivals[node.state] = [*earlier, (node.length, node.cost)]
        estimate = relaxation.estimate(node.state, task.goal)
        if estimate is None:
            continue
        if (
            node.length + estimate.lower_bound > max_length
            or node.cost + cheapest * estimate.lower_bound > max_cost
        ):
            continue
        jump, arrived = run_in_any_order(task, estimate.plan, node.state, task.goal)
        if arrived and node.length + len(jump) <= max_length and node.cost + cost_of(jump) <= max_cost:
            return Outcome(node.plan() + jump)
        remaining, suggested = cost_of(estimate.plan), set(estimate.plan)
        for op in task.applicable(node.state):
            # A successor's estimate is not known until it is expanded, so it is guessed from its parent's.
            guess = remaining - op.cost if op in suggested else remaining
            heapq.heappush(
                queue, (node.cost + op.cost + weight * guess, -node.length, next(order), node, (op,))
            )
    return Outcome(None, exhausted=True)
