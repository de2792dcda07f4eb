"""Runs a set of steps in whatever order works: the lookahead along a relaxed plan, and plan repair."""

from collections.abc import Sequence

from clamp_core.interrupt import checkpoint
from clamp_planner.task.condition import Condition, State
from clamp_planner.task.monitors import BROKEN
from clamp_planner.task.operators import Operator, Plan
from clamp_planner.task.task import Task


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
            if operator.precondition.holds(state):
                after = task.apply(operator, state)
                if after != BROKEN:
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


def open_preconditions(operators: Sequence[Operator], state: State, goal: Condition) -> State:
    """Returns the facts that the operators or the goal need, and that the state lacks."""
    return goal.true.union(*(op.precondition.true for op in operators)) - state


def _swap_one(task: Task, waiting: list[Operator], state: State, goal: Condition) -> bool:
    """Replaces a waiting operator by an applicable one that adds some of the same needed facts."""
    needed = open_preconditions(waiting, state, goal)
    givers = [op for op in task.applicable(state) if not needed.isdisjoint(op.adds)]
    if not givers:
        return False
    for index, stuck in enumerate(waiting):
        duties = needed & stuck.adds
        for op in givers:
            if not duties.isdisjoint(op.adds) and task.apply(op, state) != BROKEN:
                waiting[index] = op
                return True
    return False
