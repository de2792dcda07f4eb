"""Why there is no plan, where it is the numbers that fall short."""

from dataclasses import replace

from clamp_planner.pddl.semantics import Semantics
from clamp_planner.search.space import SearchSpace
from clamp_planner.search.tidy import tidied
from clamp_planner.search.witness import NoWitness, any_plan
from clamp_planner.task.condition import ALWAYS, Condition, literal
from clamp_planner.task.grounding import Grounding
from clamp_planner.task.task import Task


def shortage_in(task: Task, grounding: Grounding) -> str | None:
    """Plans as if no step needed any number, and says where that plan fails. None if that shows nothing.

    The task must be proved to have no plan.
    """
    if task.numbers is None:
        return None
    compared = task.numbers.comparisons

    def without_numbers(condition: Condition) -> Condition:
        return condition.rewritten(lambda fact, value: ALWAYS if fact in compared else literal(fact, value))

    operators = [replace(op, precondition=without_numbers(op.precondition)) for op in task.operators]
    easier = replace(task, operators=operators)
    plan = any_plan(SearchSpace(easier), patient=False)
    if isinstance(plan, NoWitness):
        return None
    world = Semantics(grounding.domain, grounding.problem)
    state = world.with_derived(grounding.problem.init)
    for number, operator in enumerate(tidied(easier, plan, easier.init), start=1):
        if fault := world.fault(operator.step, state):
            example = f"On one way, step {number} would be {operator.step}, but {fault.removesuffix('.')}"
            return f"every way there has a step for which a number falls short. {example}"
        state = world.after(operator.step, state)
    return None
