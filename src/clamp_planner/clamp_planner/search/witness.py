"""Finds the first witness, a valid plan that decoding can fall back on, or proves that there is none."""

import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from clamp_planner.search.agenda import plan_by_agenda
from clamp_planner.search.best_first import SearchResult, bounded_search, greedy_search
from clamp_planner.search.goal_order import GoalOrder
from clamp_planner.search.projection import unsolvable_in_projection
from clamp_planner.search.shorten import shortened
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.task.condition import ALWAYS, Condition, GroundLiteral, all_of, literal
from clamp_planner.task.operators import Plan
from clamp_planner.task.relevance import relevant_part

# Work and overheads are in the units of `SearchSpace.nodes_for`.
_QUICK_WORK = 200_000
_ROUND_WORK = 6_000_000
_ROUND_OVERHEAD = 10_000
_HORIZON_WORK = 8_000_000
_HORIZON_OVERHEAD = 400
_FEWEST_NODES = 5
_FIRST_BYTES = 12_000_000
_ROUNDS = (1, 4, 16, 64)
_BEAM_WIDTHS = (1, 1, 2, 2)
_PROJECTED_GOALS = 40
_PROJECTED_GROUPS = (2, 4, 8)

Proof = typing.Literal["unreachable", "exclusive", "circular", "exhausted"]
"""In turn: no relaxed plan exists, two goals are mutex, no goal can come last, no state is left to try."""


@dataclass(frozen=True)
class NoWitness:
    """Why a search returned no plan."""

    proof: Proof | None
    """None if the search gave up."""
    blocked: Condition | None = None
    """A part of the goal that the proof is about, if it singles one out."""


def any_plan(space: SearchSpace, patient: bool = True) -> Plan | NoWitness:
    """Returns a valid plan of any length, or why there is none.

    Quick ways of finding a plan and of proving that there is none take turns. Longer searches follow,
    for only one round unless `patient`.
    """
    task = space.task
    if space.relaxation.estimate(task.init, task.goal) is None:
        return NoWitness("unreachable")
    if task.monitors and space.landmarks.misses_a_deadline(task.init):
        return NoWitness("exhausted", ALWAYS)
    outcome = greedy_search(space, task.init, task.goal, _FEWEST_NODES + space.nodes_for(_QUICK_WORK))
    if outcome.plan is not None:
        return outcome.plan
    order = GoalOrder(space, task.goal)
    if clash := order.contradiction():
        pairwise = len(clash) <= 2 and space.mutexes.exclusive(clash[0], clash[-1])
        return NoWitness("exclusive" if pairwise else "circular", all_of(literal(*part) for part in clash))
    if outcome.exhausted or order.leaves_no_alternative():
        return NoWitness("exhausted")
    agenda = order.agenda()
    plan = plan_by_agenda(space, agenda)
    if plan is not None:
        return plan
    for part in _goals_to_project(space):
        if unsolvable_in_projection(space, part):
            return NoWitness("exhausted", part)
    relevant = relevant_part(task)
    for outcome in _longer_searches(space if relevant is task else SearchSpace(relevant), agenda, patient):
        if outcome.plan is not None:
            whole = {operator.index: operator for operator in task.operators}
            return tuple(whole[operator.index] for operator in outcome.plan)
        if outcome.exhausted:
            return NoWitness("exhausted")
    return NoWitness(None)


def _longer_searches(
    space: SearchSpace, agenda: Sequence[GroundLiteral], patient: bool
) -> Iterator[SearchResult]:
    """Each is lost on some kinds of task, so they take turns, with more nodes in each round."""
    from clamp_planner.search.beam import beam_search
    from clamp_planner.search.diverse import diverse_search
    from clamp_planner.search.novelty import novelty_search

    task = space.task
    nodes = space.nodes_for(_ROUND_WORK, _ROUND_OVERHEAD)
    rounds = _ROUNDS if patient else _ROUNDS[:1]
    seeds = count()
    for factor in rounds:
        yield greedy_search(space, task.init, task.goal, factor * nodes, jumping=False)
        if patient:
            yield SearchResult(plan_by_agenda(space, agenda, factor * nodes))
        yield greedy_search(space, task.init, task.goal, factor * nodes)
        # Their times vary widely with the seed, so several short runs do better than one long one.
        for width in _BEAM_WIDTHS if patient else ():
            yield diverse_search(space, factor * nodes, next(seeds))
            yield SearchResult(beam_search(space, factor * width, factor * nodes, next(seeds)))
        yield novelty_search(space, factor * _FIRST_BYTES)


def first_witness(space: SearchSpace) -> Plan | NoWitness:
    """Returns a short, tidy plan from the task's initial state, or why there is none."""
    plan = any_plan(space)
    return plan if isinstance(plan, NoWitness) else shortened(space, plan)


def within_horizon(space: SearchSpace, horizon: int) -> Plan | NoWitness:
    """Returns a tidy plan of at most `horizon` steps, or why there is none."""
    task = space.task
    cap = _FEWEST_NODES + space.nodes_for(_HORIZON_WORK, _HORIZON_OVERHEAD)
    outcome = bounded_search(space, task.init, cap, max_length=horizon)
    if outcome.plan is None:
        return NoWitness("exhausted" if outcome.exhausted else None)
    return tidied(task, outcome.plan, task.init)


def _goals_to_project(space: SearchSpace) -> list[Condition]:
    """Under rules, a small part of the goal is often what is impossible, or the rules are by themselves."""
    goal = space.task.goal
    if not space.task.monitors:
        return [goal]
    parts = [literal(fact, value) for fact, value in goal.required if fact >= 0]
    parts += [Condition(choices=(choice,)) for choice in goal.choices]
    groups = [all_of(parts[:size]) for size in (*_PROJECTED_GROUPS, len(parts))]
    return list(dict.fromkeys([ALWAYS, *parts[:_PROJECTED_GOALS], *groups]))
