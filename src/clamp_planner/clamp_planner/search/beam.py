"""Beam search, for tasks in which a wasted step leads into a dead end that shows only much later."""

import heapq
from random import Random

from clamp_planner.search.best_first import SearchNode
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.operators import Plan


def beam_search(space: SearchSpace, width: int, cap: int, seed: int) -> Plan | None:
    """Keeps the `width` best states at each depth. None, as after `cap` states, proves nothing.

    Only plans of one length compete, so none that wastes steps gets ahead, as it does in greedy search.
    The seed breaks ties, and settles how much the goals left count beside the FF heuristic.
    """
    task = space.task
    chance = Random(seed)
    goal_weight = chance.random()
    layer = [SearchNode(task.init)]
    seen = {task.init}
    while layer:
        ranked = []
        for node in (parent.child(task, (op,)) for parent in layer for op in task.applicable(parent.state)):
            if len(seen) >= cap:
                return None
            if node.state in seen:
                continue
            seen.add(node.state)
            if task.goal.holds(node.state):
                return node.plan()
            if estimate := space.relaxation.estimate(node.state, task.goal):
                rank = len(estimate.plan) + goal_weight * task.goal.unmet_parts(node.state)
                ranked.append((rank, chance.random(), len(seen), node))
        layer = [node for *_, node in heapq.nsmallest(width, ranked)]
    return None
