"""Plans for a task with timed initial literals, whose steps may have to wait for them."""

from collections.abc import Container

from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.pddl.clock import ClockedTask
from clamp_planner.pddl.model import Domain, Problem
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.witness import NoWitness, first_witness, within_horizon
from clamp_planner.task.bans import Bans
from clamp_planner.task.operators import Operator, Plan
from clamp_planner.task.task import Task


def timed_plan(domain: Domain, problem: Problem, bans: Bans, horizon: int | None) -> list[Step] | NoWitness:
    """Returns steps with their times. A proof covers only the plans that `ClockedTask` allows."""
    clocked = ClockedTask(domain, problem)
    space = GroundProblem(clocked.domain, clocked.problem, bans=bans).space
    plan = first_witness(space)
    if horizon is not None and _is_too_long(plan, clocked.waits, horizon):
        plan = within_horizon(space, horizon + len(clocked.waits))
        if _is_too_long(plan, clocked.waits, horizon):
            return NoWitness(None)
    if isinstance(plan, NoWitness):
        return plan
    return clocked.scheduled([op.step for op in _waiting_late(space.task, plan, clocked.waits)])


def _is_too_long(plan: Plan | NoWitness, waits: Container[str], horizon: int) -> bool:
    return not isinstance(plan, NoWitness) and len([op for op in plan if op.action not in waits]) > horizon


def _waiting_late(task: Task, plan: Plan, waits: Container[str]) -> Plan:
    """To the search every wait costs the same, so each is now put off for as long as the plan stays valid."""
    earlier = None
    # A wait that is put off leaves time before the others, so they are tried again.
    while plan != earlier:
        earlier = plan
        for wait in reversed([op for op in earlier if op.action in waits]):
            plan = _put_off(task, plan, wait)
    return plan


def _put_off(task: Task, plan: Plan, wait: Operator) -> Plan:
    others = tuple(op for op in plan if op is not wait)
    for place in range(len(others), plan.index(wait), -1):
        candidate = (*others[:place], wait, *others[place:])
        if _is_valid(task, candidate):
            return candidate
    return plan


def _is_valid(task: Task, plan: Plan) -> bool:
    checkpoint()
    state = task.init
    for operator in plan:
        if not operator.precondition.holds(state):
            return False
        state = task.apply(operator, state)
    return task.goal.holds(state)
