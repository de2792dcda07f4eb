"""The first witness, or the proof that there is none."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from clamp_planner.search.agenda import plan_by_agenda
from clamp_planner.search.best_first import Outcome, bounded_search, greedy_search
from clamp_planner.search.mutexes import Mutexes
from clamp_planner.search.relaxation import Relaxation
from clamp_planner.search.shorten import shortened
from clamp_planner.search.tidy import tidied
from clamp_planner.task.task import Plan, Task

_QUICK_WORK = 200_000
_FULL_WORK = 100_000_000


@dataclass(frozen=True)
class NoWitness:
    status: Literal["no_plan", "timeout"]
    """`no_plan` only with a proof."""
    reason: str


def first_witness(task: Task, relaxation: Relaxation, horizon: int | None = None) -> Plan | NoWitness:
    """A short, tidy plan of at most `horizon` steps."""
    if relaxation.estimate(task.init, task.goal) is None:
        return NoWitness("no_plan", "no sequence of actions makes the goal true")
    outcome = greedy_search(task, relaxation, task.init, task.goal, 5 + _QUICK_WORK // task.size)
    if outcome.plan is None:
        mutexes = Mutexes(task)
        for first, second in combinations(sorted(task.goal.true), 2):
            if mutexes.exclusive(first, second):
                return NoWitness(
                    "no_plan", f"{task.facts[first]} and {task.facts[second]} never hold together"
                )
        if not outcome.exhausted:
            outcome = Outcome(plan_by_agenda(task, relaxation, mutexes))
    cap = _FULL_WORK // (task.size + 400)
    if outcome.plan is None and not outcome.exhausted:
        outcome = greedy_search(task, relaxation, task.init, task.goal, cap)
    if outcome.plan is None:
        return _explained(
            outcome, "no reachable state meets the goal", f"the search gave up after {cap} states"
        )
    plan = shortened(task, relaxation, outcome.plan)
    if horizon is None or len(plan) <= horizon:
        return plan
    outcome = bounded_search(task, relaxation, task.init, cap, max_length=horizon)
    if outcome.plan is None:
        known = f"one of {len(plan)} steps exists"
        return _explained(
            outcome,
            f"none fits a horizon of {horizon}, but {known}",
            f"the search for a plan within a horizon of {horizon} gave up after {cap} states; {known}",
        )
    return tidied(task, outcome.plan, task.init)


def _explained(outcome: Outcome, if_proved: str, otherwise: str) -> NoWitness:
    return NoWitness("no_plan", if_proved) if outcome.exhausted else NoWitness("timeout", otherwise)
