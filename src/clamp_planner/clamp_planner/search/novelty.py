"""Best-first width search, for the plateaus on which the FF heuristic is lost.

States are ranked by whether they show a new fact or pair of facts among those with as many goals left
and as much of the last relaxed plan done. That costs far less than a heuristic for every state.
"""

import heapq
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.search.best_first import SearchNode, SearchResult
from clamp_planner.search.space import Space
from clamp_planner.task.condition import NO_FACTS, State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator

_BYTES_PER_ENTRY = 350
_BYTES_PER_FACT = 60


class _Successor(NamedTuple):
    """A successor that waits. Its state is rebuilt from its parent's, since most never get a turn."""

    novelty: int
    goals_left: int
    order: int
    parent: SearchNode
    operator: Operator | None
    bits: int
    to_do: State
    """Facts of the last relaxed plan that have not been reached on the way here."""
    done: int
    """How many have been; -1 where a goal was just reached, and a new relaxed plan is due."""


def novelty_search(space: Space, room: int) -> SearchResult:
    """Gives up when it has filled about `room` bytes."""
    task, goal, order = space.task, space.task.goal, count()
    seen_with: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    places: dict[int, int] = defaultdict(count().__next__)

    def bits_of(facts: State) -> int:
        return sum([1 << places[fact] for fact in facts])

    def goals_left(state: State) -> int:
        unmet = sum(not any(option.holds(state) for option in choice) for choice in goal.choices)
        return len(goal.true - state) + len(goal.false & state) + unmet

    queue = [
        _Successor(0, goals_left(task.init), 0, SearchNode(task.init), None, bits_of(task.init), NO_FACTS, -1)
    ]
    seen = {queue[0].bits, bits_of(BROKEN)}
    while queue and room > 0:
        _, left, _, node, operator, bits, to_do, done = heapq.heappop(queue)
        if operator:
            node, to_do = node.child(task, (operator,)), to_do - operator.adds
        room -= _BYTES_PER_FACT * (len(node.state) + len(to_do))
        if done < 0:
            if (estimate := space.relaxation.estimate(node.state, goal)) is None:
                continue
            to_do, done = NO_FACTS.union(*(op.adds for op in estimate.plan)), 0
        for op in task.applicable(node.state):
            state = task.apply(op, node.state)
            if (child_bits := bits ^ bits_of(state ^ node.state)) in seen:
                continue
            checkpoint()
            if goal.holds(state):
                return SearchResult((*node.plan(), op))
            seen.add(child_bits)
            room -= _BYTES_PER_ENTRY + len(places) // 4
            child_left = goals_left(state)
            child_done = -1 if child_left < left else done + len(to_do & op.adds)
            changed = state - node.state if (child_left, child_done) == (left, done) else state
            novelty = _novelty(seen_with[child_left, child_done], child_bits, changed)
            heapq.heappush(
                queue, _Successor(novelty, child_left, next(order), node, op, child_bits, to_do, child_done)
            )
    return SearchResult(None, exhausted=not queue)


def _novelty(partners: dict[int, int], bits: int, changed: State) -> int:
    """1 for a new fact, 2 for a new pair, otherwise 3. Records what is new."""
    novelty = 3
    for fact in changed:
        if (known := partners.get(fact, 0)) & bits != bits:
            partners[fact] = known | bits
            novelty = min(novelty, 2 if known else 1)
    return novelty
