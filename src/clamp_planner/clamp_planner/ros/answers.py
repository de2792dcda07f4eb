"""From a planner's result to the fields of an answer."""

from typing import Any

from clamp_msgs.msg import Names, Plan

from clamp_core.plan import PlanResult
from clamp_core.ros.codes import STATUS_CODES
from clamp_core.ros.conversions import question_message, step_message
from clamp_core.ros.geometry import duration


def fill(result: Any, planned: PlanResult) -> None:
    result.plan = Plan(steps=list(map(step_message, planned.steps)))
    result.understood = planned.understood
    result.goal = list(planned.goal)
    result.goal_entities = [Names(names=list(names)) for names in planned.goal_entities]
    result.rules = list(planned.rules)
    result.rule_entities = list(planned.rule_entities)
    result.error_code = STATUS_CODES[planned.status]
    result.error_msg = planned.message if result.error_code else ""


def fill_details(result: Any, planned: PlanResult) -> None:
    """The fields that only an answer to planning has."""
    result.question = question_message(planned.question)
    result.is_open = planned.is_open
    result.assumed = list(planned.assumed)
    result.untyped = list(planned.untyped)
    result.unreachable = list(planned.unreachable)
    result.blocking_rules = list(planned.blocking_rules)
    result.look_inside = list(planned.look_inside)
    result.hiding_places = list(planned.hiding_places)
    result.problem = planned.problem
    result.planning_time = duration(planned.stats.seconds)
    result.model_passes = planned.stats.model_passes
    result.tokens = planned.stats.tokens
    result.exact = planned.stats.exact
