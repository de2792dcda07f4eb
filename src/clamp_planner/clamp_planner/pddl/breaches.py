"""The meaning of each rule operator: when a run breaks it."""

from collections.abc import Sequence

from clamp_planner.pddl.model import Rule


def first_breach(rule: Rule, triggered: Sequence[bool], met: Sequence[bool], of_steps: bool) -> int | None:
    """The first moment at which the rule is broken for good, or one past the last if the end breaks it.

    For each moment, `triggered` says whether the rule's first formula may hold, and `met` whether its last
    formula surely does. `of_steps` says whether the first formula speaks of a step.
    """
    end = len(met)
    steps = rule.steps or 0
    triggers = [time for time in range(end) if triggered[time]]
    match rule.operator:
        case "always":
            return next((time for time in range(end) if not met[time]), None)
        case "sometime":
            return None if any(met) else end
        case "at end":
            return None if met[-1] else end
        case "within":
            return None if any(met[: steps + 1]) else min(steps, end)
        case "sometime-before":
            if triggers and not any(met[: triggers[0]]):
                return triggers[0]
        case "sometime-after":
            if triggers and not any(met[triggers[-1] :]):
                return end
        case "always-within":
            for time in triggers:
                if not any(met[time : time + steps + 1]):
                    return min(time + steps, end)
        case _:  # at-most-once: a state may last, but a step done twice running is done twice.
            for time in triggers[1:]:
                if of_steps or not triggered[time - 1]:
                    return time
    return None
