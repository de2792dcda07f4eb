"""The first witness, or the proof that there is none."""

import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from clamp_planner.search.agenda import plan_by_agenda
from clamp_planner.search.best_first import SearchResult, bounded_search, greedy_search
from clamp_planner.search.goal_order import GoalOrder
from clamp_planner.search.novelty import novelty_search
from clamp_planner.search.projection import impossible_in_view
from clamp_planner.search.shorten import shortened
from clamp_planner.search.space import Space
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import ALWAYS, Condition, GroundLiteral, all_of, literal
from clamp_planner.task.operators import Plan

_QUICK_WORK = 200_000
_ROUND_WORK = 6_000_000
_FIRST_BYTES = 12_000_000
_ROUNDS = (1, 4, 16, 64)
_HORIZON_WORK = 8_000_000
_VIEWED_GOALS = 40

Proof = typing.Literal["unreachable", "exclusive", "circular", "exhausted"]


@dataclass(frozen=True)
class NoWitness:
    proof: Proof | None
    """None if the search gave up."""
    blocked: Condition | None = None
    """A part of the goal that the proof is about, if it singles one out."""


def any_plan(space: Space, patient: bool = True) -> Plan | NoWitness:
    """Quick ways of finding a plan and of proving that there is none take turns, then a patient search."""
    task = space.task
    if space.relaxation.estimate(task.init, task.goal) is None:
        return NoWitness("unreachable")
    if task.monitors and space.landmarks.misses_a_deadline(task.init):
        return NoWitness("exhausted", ALWAYS)
    outcome = greedy_search(space, task.init, task.goal, 5 + _QUICK_WORK // (task.size + 100))
    if outcome.plan is not None:
        return outcome.plan
    order = GoalOrder(space, task.goal)
    if clash := order.contradiction():
        pairwise = len(clash) < 3 and space.mutexes.exclusive(clash[0], clash[-1])
        return NoWitness("exclusive" if pairwise else "circular", all_of(literal(*part) for part in clash))
    if outcome.exhausted or order.leaves_no_alternative():
        return NoWitness("exhausted")
    if (plan := plan_by_agenda(space, agenda := order.agenda())) is not None:
        return plan
    for part in _parts_to_view(space):
        if impossible_in_view(space, part):
            return NoWitness("exhausted", part)
    for outcome in _longer_searches(space, agenda, patient):
        if outcome.plan is not None or outcome.exhausted:
            return NoWitness("exhausted") if outcome.plan is None else outcome.plan
    return NoWitness(None)


def _longer_searches(space: Space, agenda: Sequence[GroundLiteral], patient: bool) -> Iterator[SearchResult]:
    """Each is lost on some kinds of task, so they take turns, with more nodes in each round."""
    task, nodes = space.task, _ROUND_WORK // (space.task.size + 10_000)
    for factor in _ROUNDS if patient else _ROUNDS[:1]:
        yield greedy_search(space, task.init, task.goal, factor * nodes, jumping=False)
        yield SearchResult(plan_by_agenda(space, agenda, factor * nodes) if patient else None)
        yield greedy_search(space, task.init, task.goal, factor * nodes)
        yield novelty_search(space, factor * _FIRST_BYTES)


def first_witness(space: Space) -> Plan | NoWitness:
    """A short, tidy plan."""
    plan = any_plan(space)
    return plan if isinstance(plan, NoWitness) else shortened(space, plan)


def within_horizon(space: Space, horizon: int) -> Plan | NoWitness:
    task = space.task
    outcome = bounded_search(space, task.init, 5 + _HORIZON_WORK // (task.size + 400), max_length=horizon)
    if outcome.plan is None:
        return NoWitness("exhausted" if outcome.exhausted else None)
    return tidied(task, outcome.plan, task.init)


def _parts_to_view(space: Space) -> list[Condition]:
    goal = space.task.goal
    parts = [literal(fact, value) for fact, value in goal.required if fact >= 0]
    parts += [Condition(choices=(choice,)) for choice in goal.choices]
    groups = (all_of(parts[:count]) for count in (2, 4, 8, len(parts)))
    return list(dict.fromkeys([ALWAYS, *parts[:_VIEWED_GOALS], *groups])) if space.task.monitors else [goal]
