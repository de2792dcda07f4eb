"""Says whether decoding may leave spare objects out. It may if that takes no choice from the model."""

from clamp_planner.search.fewer_objects import SmallerProblem
from clamp_planner.search.mask import ActionMask, Budget
from clamp_planner.task.operators import Plan


def offers_a_spare(smaller: SmallerProblem, plan: Plan, slack: int) -> bool:
    """Whether a step that names a spare might be admitted anywhere along the plan.

    If none is, then neither is one that names an object that was left out, since those are just like them.
    """
    space = smaller.ground.space
    budget = Budget.around(space.task, smaller.plan, slack, horizon=None)
    mask = ActionMask.at_start(space, plan, budget, graph=None)
    for step in plan:
        applicable = space.task.applicable(mask.state)
        with_spares = (op for op in applicable if not smaller.spares.isdisjoint(op.arguments))
        if not all(map(mask.ruled_out, with_spares)):
            return True
        mask = mask.after(step)
    return False
