"""Heuristic searches. Their caps count nodes rather than seconds, so that results repeat."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.search.space import Space
from clamp_planner.task.condition import NO_FACTS, Condition, State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator, Plan, cost_of
from clamp_planner.task.task import Task

# Of every three expansions, two come from the steps that the relaxed plan suggests.
_PREFERRED_TURNS = (True, True, False)
# After progress, a search that does not jump takes only those steps for this long.
_BOOST = 1000


class SearchResult(NamedTuple):
    plan: Plan | None
    exhausted: bool = False
    """With no plan: every state that could lead to one was tried."""


class SearchNode(NamedTuple):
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


def run_in_any_order(
    task: Task, operators: Sequence[Operator], state: State, goal: Condition, improvise: bool = False
) -> tuple[Plan, bool]:
    """Does the first operator that applies, again and again. Also says whether that reached the goal.

    `improvise` is for a relaxed plan. Where none applies, it swaps one for another that gives what is needed.
    It also stops at a step that starts a rule's clock, which the relaxed plan took no account of.
    """
    waiting = list(operators)
    done: list[Operator] = []
    while not goal.holds(state):
        checkpoint()
        for operator in waiting:
            if operator.precondition.holds(state) and (after := task.apply(operator, state)) != BROKEN:
                break
        else:
            if improvise and _swap_one(task, waiting, state, goal):
                continue
            return tuple(done), False
        waiting.remove(operator)
        done.append(operator)
        if improvise and task.monitors and task.monitors.starts_a_clock(state, after):
            return tuple(done), goal.holds(after)
        state = after
    return tuple(done), True


def _needed(operators: Sequence[Operator], state: State, goal: Condition) -> State:
    return goal.true.union(*(op.precondition.true for op in operators)) - state


def _swap_one(task: Task, waiting: list[Operator], state: State, goal: Condition) -> bool:
    needed = _needed(waiting, state, goal)
    givers = [op for op in task.applicable(state) if not needed.isdisjoint(op.adds)]
    for index, stuck in enumerate(waiting if givers else ()):
        duties = needed & stuck.adds
        for op in givers:
            if not duties.isdisjoint(op.adds) and task.apply(op, state) != BROKEN:
                waiting[index] = op
                return True
    return False


def greedy_search(
    space: Space, start: State, goal: Condition, cap: int, jumping: bool = True
) -> SearchResult:
    """Best first on the FF heuristic.

    Jumping ahead along each relaxed plan ends easy tasks at once, but misleads where resources are tight.
    A state that shows no new fact for its estimate waits behind those that do, which breaks up plateaus.
    """
    task, order = space.task, count()
    queues: dict[bool, list[tuple[bool, int, int, SearchNode, Plan]]] = {True: [], False: []}
    queues[False].append((False, 0, 0, SearchNode(start), ()))
    shown: dict[int, set[int]] = defaultdict(set)
    seen: set[State] = set()
    best, last_progress = math.inf, 0
    while queues[True] or queues[False]:
        if len(seen) >= cap:
            return SearchResult(None)
        checkpoint()
        boosted = not jumping and len(seen) < last_progress + _BOOST
        turn = boosted or _PREFERRED_TURNS[len(seen) % len(_PREFERRED_TURNS)]
        *_, parent, steps = heapq.heappop(queues[turn] or queues[not turn])
        node = parent.child(task, steps)
        if node.state in seen:
            continue
        seen.add(node.state)
        if (estimate := space.relaxation.estimate(node.state, goal)) is None:
            continue
        jump, arrived = run_in_any_order(task, estimate.plan, node.state, goal, improvise=jumping)
        if arrived:
            return SearchResult(node.plan() + jump)
        distance, suggested = len(estimate.plan), set(estimate.plan)
        if distance < best:
            best, last_progress = distance, len(seen)
        stale = node.state <= shown[distance]
        shown[distance] |= node.state
        if jumping and len(jump) > 1:
            heapq.heappush(queues[True], (stale, distance - 1, next(order), node, jump))
        needed = NO_FACTS if jumping else _needed(estimate.plan, node.state, goal)
        for op in task.applicable(node.state):
            helpful = op in suggested or not needed.isdisjoint(op.adds)
            heapq.heappush(queues[helpful], (stale, distance, next(order), node, (op,)))
    return SearchResult(None, exhausted=True)


def bounded_search(
    space: Space,
    start: State,
    cap: int,
    *,
    max_length: float = math.inf,
    max_cost: float = math.inf,
    weight: float = 1.5,
    avoid: Collection[State] = (),
) -> SearchResult:
    """Weighted A* for a plan within both bounds that passes through none of the states to avoid."""
    task, order = space.task, count()
    queue: list[tuple[float, int, int, SearchNode, Plan]] = [(0, 0, 0, SearchNode(start), ())]
    arrivals: dict[State, list[tuple[int, float]]] = {}

    def out_of_bounds(node: SearchNode, steps: int) -> bool:
        return node.length + steps > max_length or node.cost + task.cheapest * steps > max_cost

    while queue:
        checkpoint()
        *_, parent, steps = heapq.heappop(queue)
        node = parent.child(task, steps)
        earlier = arrivals.get(node.state, [])
        if node.state in avoid or any(n <= node.length and c <= node.cost for n, c in earlier):
            continue
        if (cap := cap - 1) < 0:
            return SearchResult(None)
        arrivals[node.state] = [*earlier, (node.length, node.cost)]
        if out_of_bounds(node, space.landmarks.lower_bound(node.state)):
            continue
        estimate = space.relaxation.estimate(node.state, task.goal)
        if estimate is None or out_of_bounds(node, estimate.lower_bound):
            continue
        jump, arrived = run_in_any_order(task, estimate.plan, node.state, task.goal)
        if arrived and node.length + len(jump) <= max_length and node.cost + cost_of(jump) <= max_cost:
            return SearchResult(node.plan() + jump)
        remaining, suggested = cost_of(estimate.plan), set(estimate.plan)
        for op in task.applicable(node.state):
            # A successor's estimate is not known until it is expanded, so it is guessed from its parent's.
            guess = remaining - op.cost if op in suggested else remaining
            heapq.heappush(
                queue, (node.cost + op.cost + weight * guess, -node.length, next(order), node, (op,))
            )
    return SearchResult(None, exhausted=True)
