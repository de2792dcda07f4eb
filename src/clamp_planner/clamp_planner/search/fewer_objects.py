"""A short cut for crowded problems: a plan among the objects that matter, and a few spares of each kind."""

from clamp_core.plan import Step
from clamp_planner.pddl.model import Domain, Problem
from clamp_planner.pddl.spares import interchangeable, without_objects
from clamp_planner.search.ground_problem import GroundProblem
from clamp_planner.search.shorten import shortened
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.task.grounding import reachable_within_limits

_SPARES_KEPT = 3
_FEWEST_DROPPED = 10


def plan_among_fewer_objects(domain: Domain, problem: Problem) -> list[Step]:
    """No steps prove nothing. Any others are still to be validated, since a `forall` sees every object.

    A problem past the limits of size raises `LimitError` all the same.
    """
    crowds = [group for group in interchangeable(domain, problem) if len(group) > _SPARES_KEPT]
    dropped = {name for group in crowds for name in group[_SPARES_KEPT:]}
    if len(dropped) < _FEWEST_DROPPED:
        return []
    reachable_within_limits(domain, problem)
    space = GroundProblem(domain, without_objects(problem, dropped)).space
    plan = any_plan(space, patient=False)
    if isinstance(plan, NoWitness):
        return []
    steps = [operator.step for operator in shortened(space, plan)]
    used = {name for step in steps for name in step.arguments}
    # Where every spare of a kind is used, more of them might give a better plan.
    is_short_of_spares = any(used.issuperset(group[:_SPARES_KEPT]) for group in crowds)
    return [] if is_short_of_spares else steps
