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
    """The first step that cannot be done or that breaks a rule, counted from 1."""
    states: tuple[Facts, ...] = ()
    """The first state, and the one after each step that could be done."""
    cost: float = 0.0
    broken: tuple[Rule, ...] = ()
    """The rules that the plan breaks, earliest first."""


@dataclass(frozen=True)
class _Replay:
    """How far a plan can be carried out."""

    trace: list[Moment]
    """The moments of the history, the first state, and one more for each step that could be done."""
    cost: float
    fault: str | None = None
    """Why the next step cannot be done. None if every step was."""


def validate(
    domain: Domain, problem: Problem, steps: Sequence[Step], history: Sequence[Step] = ()
) -> Verdict:
    """Judges whether the steps can be done in turn, keep every rule, and reach the problem's goal.

    `history` holds the steps that were done before the problem's first state, which the rules also judge.
    A problem with no goal accepts any plan whose steps can all be done within the rules.
    A bad plan gives a verdict that says why. A task that is too large raises `LimitError`.
    """
    world = Semantics(domain, problem, BoundedCount(MAX_REPLAYED_ATOMS, "cases of quantifiers"))
    Expansion(domain, problem).require_replayable([step.action for step in steps], len(history))
    replay = _replay(world, domain, steps, history)
    states = tuple(moment.facts for moment in replay.trace[len(history) :])

    breaches = _breaches(world, rule_instances(domain, problem), replay)
    if breaches:
        broken = tuple(sorted(breaches, key=lambda rule: breaches[rule]))
        number = breaches[broken[0]] - len(history)
        message, failed_step = _describe_breach(broken[0], number, steps)
        return Verdict(False, message, failed_step, states, replay.cost, broken)
    if replay.fault:
        number = len(states)
        message = f"Step {number}, {steps[number - 1]}, cannot be done: {replay.fault}"
        return Verdict(False, message, number, states)
    if problem.goal is None:
        return Verdict(True, "Every step can be done. The problem has no goal.", None, states, replay.cost)
    if unmet := world.unmet(problem.goal, states[-1], {}):
        return Verdict(False, f"The plan ends without the goal {unmet}.", None, states, replay.cost)
    return Verdict(True, "The plan is valid.", None, states, replay.cost)


def validate_timed(
    domain: Domain, problem: Problem, steps: Sequence[Step], times: Sequence[float]
) -> Verdict:
    """As `validate`, for a plan in which steps with equal times are done at once.

    `times` has one time for each step, in rising order, or is empty. Steps that share a time must not
    depend on their order.
    """
    verdict = validate(domain, problem, steps)
    world = Semantics(domain, problem)
    shared = [places for places in groups(times) if len(places) > 1]
    for places in shared:
        if verdict.failed_step is not None and verdict.failed_step <= places[0] + 1:
            break
        if places[0] >= len(verdict.states):
            break
        well_formed = [place for place in places if not world.misuse(steps[place])]
        clash = first_clash(world, [steps[place] for place in well_formed], verdict.states[places[0]])
        if clash:
            first = well_formed[clash.first]
            second = well_formed[clash.second]
            message = (
                f"Steps {first + 1} and {second + 1}, {steps[first]} and {steps[second]}, are both at time "
                f"{times[first]:g}, but interfere over {clash.fact}. Give them different times."
            )
            return Verdict(False, message, second + 1, verdict.states[: places[0] + 1])
    if verdict.valid and shared and (domain.rules or problem.rules):
        return _in_reverse_too(domain, problem, steps, times, verdict)
    return verdict


def _replay(world: Semantics, domain: Domain, steps: Sequence[Step], history: Sequence[Step]) -> _Replay:
    trace = world.moments(history)
    stored_facts = 0
    cost = 0.0
    for step in steps:
        state = trace[-1].facts
        if fault := world.fault(step, state):
            return _Replay(trace, cost, fault)
        cost += world.cost(step)
        stored_facts += len(state)
        _require_few_facts(stored_facts)
        trace.append(Moment(world.after(step, state), domain.events_of(step.action, step.arguments)))
    return _Replay(trace, cost)


def _breaches(world: Semantics, rules: Sequence[Rule], replay: _Replay) -> dict[Rule, int]:
    """Each rule that is broken, with the moment of the trace at which that happens."""
    if not rules:
        return {}
    readings = [moment.readings for moment in replay.trace]
    breaches = {}
    for rule in rules:
        moment = world.breach(rule, readings)
        # A plan that is cut short is not blamed for what its later steps might have met.
        is_excused = replay.fault is not None and moment == len(readings)
        if moment is not None and not is_excused:
            breaches[rule] = moment
    return breaches


def _describe_breach(rule: Rule, number: int, steps: Sequence[Step]) -> tuple[str, int | None]:
    """The message for a rule that is broken after `number` steps, and the step to blame, if one is."""
    if number < 1:
        return f"The rule {rule} is broken before the first step.", None
    if number > len(steps):
        return f"The plan ends without meeting the rule {rule}.", None
    return f"Step {number}, {steps[number - 1]}, breaks the rule {rule}.", number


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
