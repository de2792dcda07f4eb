"""Heuristic searches. Their caps count nodes rather than seconds, so that results repeat."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.search.reorder import open_preconditions, run_in_any_order
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import NO_FACTS, Condition, State
from clamp_planner.task.operators import Plan, cost_of
from clamp_planner.task.task import Task

# Of every three expansions, two come from the preferred operators, which the relaxed plan suggests.
_PREFERRED_TURNS = (True, True, False)
# After progress, a search that does not jump takes only those steps for this long.
_BOOST = 1000

# Queue entries are plain tuples, since a search makes millions. Each ends in a parent and the steps from it.
_GreedyEntry = tuple[bool, int, int, "SearchNode", Plan]
"""Ranked by: whether the parent showed no new fact, its estimate, and the order of arrival."""
_BoundedEntry = tuple[float, int, int, "SearchNode", Plan]
"""Ranked by: the weighted estimate of the cost, the depth negated, and the order of arrival."""


class SearchResult(NamedTuple):
    plan: Plan | None
    exhausted: bool = False
    """With no plan: every state that could lead to one was tried."""


class SearchNode(NamedTuple):
    """A state, with the steps that led to it from its parent, and the length and cost from the start."""

    state: State
    steps: Plan = ()
    parent: SearchNode | None = None
    length: int = 0
    cost: float = 0.0

    def child(self, task: Task, steps: Plan) -> SearchNode:
        state = task.states_along(steps, self.state)[-1]
        return SearchNode(state, steps, self, self.length + len(steps), self.cost + cost_of(steps))

    def plan(self) -> Plan:
        pieces = []
        node: SearchNode | None = self
        while node:
            pieces.append(node.steps)
            node = node.parent
        return tuple(op for piece in reversed(pieces) for op in piece)


def greedy_search(
    space: SearchSpace, start: State, goal: Condition, cap: int, jumping: bool = True
) -> SearchResult:
    """Greedy best-first search on the FF heuristic, with deferred evaluation and preferred operators.

    It gives up after `cap` states. `jumping` adds the lookahead of YAHSP, which runs each relaxed plan as far
    as it goes. That ends easy tasks at once, but misleads where resources are tight.
    A state that shows no new fact for its estimate waits behind those that do, which breaks up plateaus.
    """
    task = space.task
    order = count()
    preferred: list[_GreedyEntry] = []
    regular: list[_GreedyEntry] = [(False, 0, 0, SearchNode(start), ())]
    shown: dict[int, set[int]] = defaultdict(set)
    seen: set[State] = set()
    best = math.inf
    last_progress = 0
    while preferred or regular:
        if len(seen) >= cap:
            return SearchResult(None)
        checkpoint()
        boosted = not jumping and len(seen) < last_progress + _BOOST
        if boosted or _PREFERRED_TURNS[len(seen) % len(_PREFERRED_TURNS)]:
            queue = preferred or regular
        else:
            queue = regular or preferred
        *_, parent, steps = heapq.heappop(queue)
        node = parent.child(task, steps)
        if node.state in seen:
            continue
        seen.add(node.state)
        estimate = space.relaxation.estimate(node.state, goal)
        if estimate is None:
            continue
        jump, arrived = run_in_any_order(task, estimate.plan, node.state, goal, improvise=jumping)
        if arrived:
            return SearchResult(node.plan() + jump)
        distance = len(estimate.plan)
        if distance < best:
            best = distance
            last_progress = len(seen)
        facts = task.without_valuation(node.state)
        stale = facts <= shown[distance]
        shown[distance] |= facts
        if jumping and len(jump) > 1:
            heapq.heappush(preferred, (stale, distance - 1, next(order), node, jump))
        suggested = set(estimate.plan)
        needed = NO_FACTS if jumping else open_preconditions(estimate.plan, node.state, goal)
        for op in task.applicable(node.state):
            helpful = op in suggested or not needed.isdisjoint(op.adds)
            heapq.heappush(preferred if helpful else regular, (stale, distance, next(order), node, (op,)))
    return SearchResult(None, exhausted=task.is_searched_exactly)


def bounded_search(
    space: SearchSpace,
    start: State,
    cap: int,
    *,
    max_length: float = math.inf,
    max_cost: float = math.inf,
    weight: float = 1.5,
    avoid: Collection[State] = (),
) -> SearchResult:
    """Weighted A* for a plan within both bounds that passes through none of the states to avoid."""
    task = space.task
    order = count()
    queue: list[_BoundedEntry] = [(0, 0, 0, SearchNode(start), ())]
    arrivals: dict[State, list[tuple[int, float]]] = {}

    def out_of_bounds(node: SearchNode, steps: int) -> bool:
        return node.length + steps > max_length or node.cost + task.cheapest * steps > max_cost

    while queue:
        checkpoint()
        *_, parent, steps = heapq.heappop(queue)
        node = parent.child(task, steps)
        earlier = arrivals.get(node.state, [])
        if node.state in avoid or any(
            length <= node.length and cost <= node.cost for length, cost in earlier
        ):
            continue
        if cap <= 0:
            return SearchResult(None)
        cap -= 1
        arrivals[node.state] = [*earlier, (node.length, node.cost)]
        if out_of_bounds(node, space.landmarks.lower_bound(node.state)):
            continue
        estimate = space.relaxation.estimate(node.state, task.goal)
        if estimate is None or out_of_bounds(node, estimate.lower_bound):
            continue
        jump, arrived = run_in_any_order(task, estimate.plan, node.state, task.goal)
        if arrived and node.length + len(jump) <= max_length and node.cost + cost_of(jump) <= max_cost:
            return SearchResult(node.plan() + jump)
        remaining = cost_of(estimate.plan)
        suggested = set(estimate.plan)
        for op in task.applicable(node.state):
            # A successor's estimate is not known until it is expanded, so it is guessed from its parent's.
            guess = remaining - op.cost if op in suggested else remaining
            priority = node.cost + op.cost + weight * guess
            heapq.heappush(queue, (priority, -node.length, next(order), node, (op,)))
    return SearchResult(None, exhausted=task.is_searched_exactly)
