"""Greedy search that spreads out, for tasks on which the FF heuristic is flat or leads into dead ends."""

import heapq
from collections import Counter, defaultdict
from itertools import count, cycle
from random import Random

from clamp_core.interrupt import checkpoint
from clamp_planner.search.best_first import SearchNode, SearchResult
from clamp_planner.search.reorder import open_preconditions
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Plan

_Entry = tuple[tuple[int, ...], float, int, SearchNode, Plan]
"""Ranked by its parent's rank, then by chance, and then by arrival. It ends in the parent and a step."""


def diverse_search(space: SearchSpace, cap: int, seed: int) -> SearchResult:
    """Gives up after `cap` states. The same seed gives the same result.

    Three queues take turns. Two rank by novelty, the estimate and the goals left, and one of those has only
    the preferred operators. The third visits each pair of an estimate and a depth equally often, as in
    type-based exploration. Ties fall at random, which goes deep into a plateau and not only along its edge.
    """
    task = space.task
    chance = Random(seed)
    order = count()
    regular: list[_Entry] = [((), 0, 0, SearchNode(task.init), ())]
    preferred: list[_Entry] = []
    exploring: list[_Entry] = []
    turns = cycle([regular, preferred, exploring])
    shown: dict[tuple[int, int], set[int]] = defaultdict(set)
    visits: Counter[tuple[int, int]] = Counter()
    seen: set[State] = set()
    while regular:
        if len(seen) >= cap:
            return SearchResult(None)
        node = _next_unseen(space, next(turns), seen)
        estimate = node and space.relaxation.estimate(node.state, task.goal)
        if node is None or estimate is None:
            continue
        if task.goal.holds(node.state):
            return SearchResult(node.plan())
        distance = len(estimate.plan)
        goals_left = task.goal.unmet_parts(node.state)
        # A fact that has become false is as much news as one that has become true.
        changes = task.without_valuation(node.state) ^ task.init
        rank = (changes <= shown[distance, goals_left], distance, goals_left)
        shown[distance, goals_left] |= changes
        visits[distance, node.length] += 1
        rarity = (visits[distance, node.length],)
        suggested = set(estimate.plan)
        needed = open_preconditions(estimate.plan, node.state, task.goal)
        for op in task.applicable(node.state):
            entry = (chance.random(), next(order), node, (op,))
            heapq.heappush(regular, (rank, *entry))
            heapq.heappush(exploring, (rarity, *entry))
            if op in suggested or not needed.isdisjoint(op.adds):
                heapq.heappush(preferred, (rank, *entry))
    return SearchResult(None, exhausted=task.is_searched_exactly)


def _next_unseen(space: SearchSpace, queue: list[_Entry], seen: set[State]) -> SearchNode | None:
    while queue:
        checkpoint()
        *_, parent, steps = heapq.heappop(queue)
        node = parent.child(space.task, steps)
        if node.state not in seen:
            seen.add(node.state)
            return node
    return None
