"""A tidy plan revisits no state, stops at the goal, and has no step that could be left out."""

from collections.abc import Sequence

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import State
from clamp_planner.task.operators import Operator, Plan
from clamp_planner.task.task import Task


def is_tidy(task: Task, plan: Plan, start: State) -> bool:
    """Whether a plan that is valid from `start` is also tidy."""
    states = task.states_along(plan, start)
    if _without_detour(task, plan, states) is not None:
        return False
    return all(_without_step(task, plan[index + 1 :], states[index]) is None for index in range(len(plan)))


def tidied(task: Task, plan: Plan, start: State) -> Plan:
    """Returns a tidy plan made of some of the steps of a valid one, by greedy action elimination."""
    while True:
        before = len(plan)
        while (shorter := _without_detour(task, plan, task.states_along(plan, start))) is not None:
            plan = shorter
        index = 0
        state = start
        while index < len(plan):
            rest = _without_step(task, plan[index + 1 :], state)
            if rest is None:
                state = task.apply(plan[index], state)
                index += 1
            else:
                plan = plan[:index] + rest
        if len(plan) == before:
            return plan


def _without_detour(task: Task, plan: Plan, states: Sequence[State]) -> Plan | None:
    """Cuts off what follows the goal, or cuts out the first loop. None if there is neither."""
    first_visit: dict[State, int] = {}
    for index, state in enumerate(states):
        if index < len(plan) and task.goal.holds(state):
            return plan[:index]
        if first_visit.setdefault(state, index) != index:
            return plan[: first_visit[state]] + plan[index:]
    return None


def _without_step(task: Task, later: Sequence[Operator], state: State) -> Plan | None:
    """The later steps that still apply when one is skipped, if they reach the goal."""
    checkpoint()
    kept, last = task.run_skipping(later, state)
    return kept if task.goal.holds(last) else None
