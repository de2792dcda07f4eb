"""Replays a plan on the lifted model, straight from the definitions.

It shares nothing with grounding, rule monitors or search, so that it can catch their mistakes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from clamp_core.plan import Step
from clamp_planner.limits import MAX_REPLAYED_ATOMS, MAX_REPLAYED_FACTS, BoundedCount, LimitError
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.history import Facts, Moment
from clamp_planner.pddl.model import Domain, Problem, Rule, rule_instances
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.pddl.simultaneous import first_clash, groups


@dataclass(frozen=True)
class Verdict:
    valid: bool
    message: str
    failed_step: int | None = None
    """The first that cannot be done or that breaks a rule, counted from 1."""
    states: tuple[Facts, ...] = ()
    """The first state, and the one after each step that could be done."""
    cost: float = 0.0
    broken: tuple[Rule, ...] = ()
    """Earliest first."""


def validate(
    domain: Domain, problem: Problem, steps: Sequence[Step], history: Sequence[Step] = ()
) -> Verdict:
    """A problem with no goal accepts any plan whose steps can all be done within the rules."""
    world = Semantics(domain, problem, BoundedCount(MAX_REPLAYED_ATOMS, "cases of quantifiers"))
    Expansion(domain, problem).require_replayable([step.action for step in steps], len(history))
    trace = world.moments(history)
    stored = 0
    fault, cost = "", 0.0
    for step in steps:
        if fault := world.fault(step, trace[-1].facts):
            break
        cost += world.cost(step)
        stored += len(trace[-1].facts)
        _require_few_facts(stored)
        trace.append(
            Moment(world.after(step, trace[-1].facts), domain.events_of(step.action, step.arguments))
        )
    states = tuple(moment.facts for moment in trace[len(history) :])
    rules = rule_instances(domain, problem)
    readings = [moment.readings for moment in trace] if rules else []
    breaches = {
        rule: moment - len(history)
        for rule in rules
        if (moment := world.breach(rule, readings)) is not None and not (fault and moment == len(trace))
    }
    if broken := tuple(sorted(breaches, key=breaches.__getitem__)):
        rule, number = broken[0], breaches[broken[0]]
        if number < 1:
            return Verdict(
                False, f"The rule {rule} is broken before the first step.", None, states, cost, broken
            )
        if number > len(steps):
            return Verdict(
                False, f"The plan ends without meeting the rule {rule}.", None, states, cost, broken
            )
        message = f"Step {number}, {steps[number - 1]}, breaks the rule {rule}."
        return Verdict(False, message, number, states, cost, broken)
    if fault:
        number = len(states)
        return Verdict(False, f"Step {number}, {steps[number - 1]}, cannot be done: {fault}", number, states)
    if problem.goal is None:
        return Verdict(True, "Every step can be done. The problem has no goal.", None, states, cost)
    if unmet := world.unmet(problem.goal, states[-1], {}):
        return Verdict(False, f"The plan ends without the goal {unmet}.", None, states, cost)
    return Verdict(True, "The plan is valid.", None, states, cost)


def validate_timed(
    domain: Domain, problem: Problem, steps: Sequence[Step], times: Sequence[float]
) -> Verdict:
    """The steps are in the order of their times. Those with equal times must not depend on their order."""
    verdict = validate(domain, problem, steps)
    world = Semantics(domain, problem)
    shared = [places for places in groups(times) if len(places) > 1]
    for places in shared:
        if verdict.failed_step is not None and verdict.failed_step <= places[0] + 1:
            break
        if places[0] >= len(verdict.states):
            break
        well_formed = [place for place in places if not world.misuse(steps[place])]
        if clash := first_clash(world, [steps[place] for place in well_formed], verdict.states[places[0]]):
            first, second = well_formed[clash.first], well_formed[clash.second]
            message = (
                f"Steps {first + 1} and {second + 1}, {steps[first]} and {steps[second]}, are both at time "
                f"{times[first]:g}, but interfere over {clash.fact}. Give them different times."
            )
            return Verdict(False, message, second + 1, verdict.states[: places[0] + 1])
    if verdict.valid and shared and (domain.rules or problem.rules):
        return _in_reverse_too(domain, problem, steps, times, verdict)
    return verdict


def _in_reverse_too(
    domain: Domain, problem: Problem, steps: Sequence[Step], times: Sequence[float], verdict: Verdict
) -> Verdict:
    """Of two steps with one time, neither is before the other, so no rule may rely on that."""
    order = [place for places in groups(times) for place in reversed(places)]
    other = validate(domain, problem, [steps[place] for place in order])
    if other.valid:
        return verdict
    message = (
        f"The rule {other.broken[0]} is kept only if steps with the same time are done in the order listed. "
        "Give them different times."
    )
    failed_step = order[other.failed_step - 1] + 1 if other.failed_step else None
    return replace(verdict, valid=False, message=message, failed_step=failed_step, broken=other.broken)


def _require_few_facts(count: int) -> None:
    if count > MAX_REPLAYED_FACTS:
        raise LimitError(
            f"The states along the plan are past the limit of {MAX_REPLAYED_FACTS} facts in all. "
            "Check the plan in parts, or use fewer objects."
        )
