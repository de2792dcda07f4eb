"""Best-first width search (BFWS), for the plateaus on which the FF heuristic is lost.

States are ranked by whether they show a new fact or pair of facts among those with as many goals left
and as much of the last relaxed plan done. That costs far less than a heuristic for every state.
"""

import heapq
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from clamp_core.interrupt import checkpoint
from clamp_planner.search.best_first import SearchNode, SearchResult
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import NO_FACTS, State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.numbers import FIRST_VALUATION
from clamp_planner.task.operators import Operator

_BYTES_PER_ENTRY = 350
_BYTES_PER_FACT = 60
# Each state's bits are paid for at this rate.
_FACTS_PER_BYTE = 4

_NEW_FACT = 1
_NEW_PAIR = 2
_NOTHING_NEW = 3

_PLAN_DUE = -1


class _Successor(NamedTuple):
    """A successor that waits. Its state is rebuilt from its parent's, since most never get a turn."""

    novelty: int
    goals_left: int
    order: int
    parent: SearchNode
    operator: Operator | None
    bits: int
    """The state as a bitset, which takes far less memory."""
    to_do: State
    """Facts of the last relaxed plan that have not been reached on the way here."""
    done: int
    """How many have been; `_PLAN_DUE` where a goal was just reached, which calls for a new relaxed plan."""


def novelty_search(space: SearchSpace, room: int) -> SearchResult:
    """Gives up when it has filled about `room` bytes."""
    task = space.task
    goal = task.goal
    order = count()
    seen_with: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    places: dict[int, int] = defaultdict(count().__next__)

    def bits_of(facts: State) -> int:
        return sum([1 << places[fact] for fact in facts if fact < FIRST_VALUATION])

    def key_of(state: State, bits: int) -> int | tuple[int, int]:
        return (bits, max(state)) if task.numbers else bits

    root = _Successor(
        novelty=0,
        goals_left=goal.unmet_parts(task.init),
        order=0,
        parent=SearchNode(task.init),
        operator=None,
        bits=bits_of(task.init),
        to_do=NO_FACTS,
        done=_PLAN_DUE,
    )
    queue = [root]
    seen = {key_of(task.init, root.bits)}
    while queue and room > 0:
        _, left, _, node, operator, bits, to_do, done = heapq.heappop(queue)
        if operator:
            node = node.child(task, (operator,))
            to_do -= operator.adds
        room -= _BYTES_PER_FACT * (len(node.state) + len(to_do))
        if done == _PLAN_DUE:
            estimate = space.relaxation.estimate(node.state, goal)
            if estimate is None:
                continue
            to_do = NO_FACTS.union(*(op.adds for op in estimate.plan))
            done = 0
        for op in task.applicable(node.state):
            state = task.apply(op, node.state)
            child_bits = bits ^ bits_of(state ^ node.state)
            key = key_of(state, child_bits)
            if key in seen or state == BROKEN:
                continue
            checkpoint()
            if goal.holds(state):
                return SearchResult((*node.plan(), op))
            seen.add(key)
            room -= _BYTES_PER_ENTRY + len(places) // _FACTS_PER_BYTE
            child_left = goal.unmet_parts(state)
            child_done = _PLAN_DUE if child_left < left else done + len(to_do & op.adds)
            # Among the parent's own peers, only the facts that the step added can be new.
            changed = task.without_valuation(state)
            if (child_left, child_done) == (left, done):
                changed -= node.state
            novelty = _novelty(seen_with[child_left, child_done], child_bits, changed)
            heapq.heappush(
                queue, _Successor(novelty, child_left, next(order), node, op, child_bits, to_do, child_done)
            )
    return SearchResult(None, exhausted=not queue and task.is_searched_exactly)


def _novelty(partners: dict[int, int], bits: int, changed: State) -> int:
    """Rates a state, and records it in `partners`, which has the facts seen together with each fact."""
    novelty = _NOTHING_NEW
    for fact in changed:
        known = partners.get(fact, 0)
        if known & bits != bits:
            partners[fact] = known | bits
            novelty = min(novelty, _NEW_PAIR if known else _NEW_FACT)
    return novelty
