"""Improves a plan by taking another step somewhere along it, and mending the rest."""

from clamp_planner.search.reorder import run_in_any_order
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator, Plan, is_better
from clamp_planner.task.task import Task

# For each step of the rest, the work of an attempt to mend it that fails.
_MENDING_WORK = 5


def with_other_turns(task: Task, plan: Plan, work: int) -> Plan:
    """Returns a tidy plan that is no worse than the given tidy one. `work` is in units of `Task.size`."""
    states = task.states_along(plan, task.init)
    place = 0
    while place < len(plan) and work > 0:
        state, rest = states[place], plan[place:]
        for operator in task.applicable(state):
            if operator is rest[0] or work <= 0:
                continue
            ending = _ending_after(task, state, operator, rest)
            work -= task.work_of(operator, state) + (len(rest) ** 2 if ending else _MENDING_WORK * len(rest))
            if ending and is_better(ending, rest):
                plan = tidied(task, plan[:place] + ending, task.init)
                states = task.states_along(plan, task.init)
                break
        else:
            place += 1
    return plan


def _ending_after(task: Task, state: State, operator: Operator, rest: Plan) -> Plan | None:
    """A way to the goal that starts with the operator, and is made mostly of the steps of `rest`."""
    after = task.apply(operator, state)
    if after == BROKEN:
        return None
    waiting = list(rest)
    if operator in waiting:
        waiting.remove(operator)
    steps, arrived = run_in_any_order(task, waiting, after, task.goal, improvise=True)
    return tidied(task, (operator, *steps), state) if arrived else None
