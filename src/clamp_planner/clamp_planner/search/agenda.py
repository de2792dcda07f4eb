"""Follows a goal agenda: reaches goals one at a time, for tasks such as towers where order matters."""

from collections.abc import Sequence

from clamp_planner.search.best_first import greedy_search
from clamp_planner.search.space import SearchSpace
from clamp_planner.task.condition import Condition, GroundLiteral, State, all_of, literal
from clamp_planner.task.operators import Plan

_NODES_PER_GOAL = 150
_NODES_KEEPING_EARLIER = 20
_NODES_PER_FACT = 2
# A goal may be undone and reached again.
_ATTEMPTS_PER_GOAL = 3


def plan_by_agenda(space: SearchSpace, order: Sequence[GroundLiteral], extra_nodes: int = 0) -> Plan | None:
    """Returns a plan that reaches the goals in that order, or None, which proves nothing.

    With `extra_nodes` for each goal, the searches go step by step instead of jumping.
    """
    task = space.task
    agenda = [literal(*part) for part in order]

    def search(state: State, goal: Condition, nodes: int) -> Plan | None:
        return greedy_search(space, state, goal, nodes + extra_nodes, jumping=not extra_nodes).plan

    state = task.init
    plan: Plan = ()
    visited: set[State] = set()
    while unmet := [index for index, goal in enumerate(agenda) if not goal.holds(state)]:
        if state in visited or len(visited) > _ATTEMPTS_PER_GOAL * len(agenda):
            return None
        visited.add(state)
        steps = search(state, all_of(agenda[: unmet[0] + 1]), _NODES_KEEPING_EARLIER)
        if steps is None:
            # Earlier goals are in the way. Undo them now; the loop comes back to rebuild them.
            steps = search(state, agenda[unmet[0]], _NODES_PER_GOAL + _NODES_PER_FACT * len(state))
        if steps is None:
            return None
        plan += steps
        state = task.states_along(steps, state)[-1]
    rest = search(state, task.goal, _NODES_PER_GOAL)
    return None if rest is None else plan + rest
