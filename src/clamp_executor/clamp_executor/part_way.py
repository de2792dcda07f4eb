"""Plans for the first part of a task, which need not leave the table as a whole task would."""

from dataclasses import replace
from itertools import takewhile

from clamp_core.plan import PlanRequest, PlanResult, Source
from clamp_core.protocols import Planner
from clamp_executor.goal_text import NOTHING, parts_of


class PartWay:
    """Plans through the goal and on to an end that the rules allow, and keeps the steps up to the goal."""

    def __init__(self, planner: Planner) -> None:
        self.parse, self.check = planner.parse, planner.check
        self._planner = planner

    def plan(self, request: PlanRequest) -> PlanResult:
        parts, passing = tuple(parts_of(request.goal)), f"(sometime (and {request.goal}))"
        plan = self._planner.plan(with_rule(replace(request, goal=NOTHING), passing))
        steps = takewhile(lambda step: not set(parts) <= set(step.before or ()), plan.steps)
        rules = tuple(rule for rule in plan.rules if rule != passing)
        return replace(plan, goal=parts, rules=rules, steps=tuple(steps))


def with_rule(request: PlanRequest, rule: str) -> PlanRequest:
    return replace(request, rules=Source(f"{request.rules.text if request.rules else ''}\n{rule}", "rules"))
