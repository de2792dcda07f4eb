"""Reaches goals one at a time, for tasks such as towers where their order is what matters."""

from clamp_planner.search.best_first import greedy_search
from clamp_planner.search.mutexes import Mutexes
from clamp_planner.search.relaxation import Relaxation
from clamp_planner.task.condition import Condition, State
from clamp_planner.task.task import Operator, Plan, Task

_NODES_PER_GOAL = 150
_NODES_KEEPING_EARLIER = 20


def plan_by_agenda(task: Task, relaxation: Relaxation, mutexes: Mutexes) -> Plan | None:
    agenda = _ordered_goals(task, mutexes)
    state: State = task.init
    plan: Plan = ()
    visited: set[State] = set()
    while unmet := [index for index, fact in enumerate(agenda) if fact not in state]:
        if state in visited or len(visited) > 10 * len(agenda):
            return None
        visited.add(state)
        keeping = Condition(true=frozenset(agenda[: unmet[0] + 1]))
        steps = greedy_search(task, relaxation, state, keeping, _NODES_KEEPING_EARLIER).plan
        if steps is None:
            # Earlier goals are in the way. Undo them now; the loop comes back to rebuild them.
            alone = Condition(true=frozenset([agenda[unmet[0]]]))
            steps = greedy_search(task, relaxation, state, alone, _NODES_PER_GOAL + 2 * len(state)).plan
        if steps is None:
            return None
        plan, state = plan + steps, task.states_along(steps, state)[-1]
    rest = greedy_search(task, relaxation, state, task.goal, _NODES_PER_GOAL).plan
    return None if rest is None else plan + rest


def _ordered_goals(task: Task, mutexes: Mutexes) -> list[int]:
    """A goal comes before another if no way of reaching it leaves the other standing."""
    goals = sorted(task.goal.true)
    achievers: dict[int, list[Operator]] = {goal: [] for goal in goals}
    for op in task.operators:
        for goal in task.goal.true & op.adds.union(*(effect.adds for effect in op.conditional)):
            achievers[goal].append(op)

    def destroys(op: Operator, fact: int) -> bool:
        return fact in op.deletes or any(mutexes.exclusive(fact, need) for need in op.precondition.true)

    earlier = {
        later: {
            g
            for g in goals
            if g != later and achievers[g] and all(destroys(op, later) for op in achievers[g])
        }
        for later in goals
    }
    ordered = []
    while earlier:
        goal = min(earlier, key=lambda g: len(earlier[g] & earlier.keys()))
        ordered.append(goal)
        del earlier[goal]
    return ordered
