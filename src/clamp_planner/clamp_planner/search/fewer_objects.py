"""A short cut for crowded problems: a plan among the objects that matter, and a few spares of each kind."""

from typing import NamedTuple

from clamp_planner.pddl.model import Domain, Problem
from clamp_planner.pddl.spares import interchangeable, without_objects
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.shorten import shortened
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.task.grounding import reachable_within_limits
from clamp_planner.task.operators import Plan

_SPARES_KEPT = 3
_FEWEST_DROPPED = 10


class SmallerProblem(NamedTuple):
    ground: GroundProblem
    plan: Plan
    spares: frozenset[str]
    """Those that were kept. Each object that was left out is just like some of them."""


def plan_among_fewer_objects(domain: Domain, problem: Problem) -> SmallerProblem | None:
    """None proves nothing. A plan is still to be validated, since a `forall` sees every object.

    A problem past the limits of size gets no plan, and may raise `LimitError`.
    """
    crowds = [group for group in interchangeable(domain, problem) if len(group) > _SPARES_KEPT]
    dropped = {name for group in crowds for name in group[_SPARES_KEPT:]}
    if len(dropped) < _FEWEST_DROPPED:
        return None
    ground = GroundProblem(domain, without_objects(problem, dropped))
    first = any_plan(ground.space, patient=False)
    if isinstance(first, NoWitness) or not first:
        return None
    plan = shortened(ground.space, first)
    used = {name for operator in plan for name in operator.arguments}
    kept = [group[:_SPARES_KEPT] for group in crowds]
    # Where every spare of a kind is used, more of them might give a better plan.
    if any(map(used.issuperset, kept)):
        return None
    # With no plan from here, the caller grounds the whole problem, which checks the same limits.
    reachable_within_limits(domain, problem)
    return SmallerProblem(ground, plan, frozenset(name for group in kept for name in group))
