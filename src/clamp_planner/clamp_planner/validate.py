"""Replays a plan on the lifted model, straight from the definitions.

It shares nothing with grounding, rule monitors or search, so that it can catch their mistakes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from clamp_core.errors import InputError
from clamp_core.plan import Step
from clamp_planner.limits import MAX_REPLAYED_ATOMS, MAX_REPLAYED_FACTS, BoundedCount, LimitError
from clamp_planner.pddl.arithmetic import value_of
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.history import Facts, Moment
from clamp_planner.pddl.model import (
    TOTAL_COST,
    TOTAL_TIME,
    Atom,
    Domain,
    Number,
    Problem,
    Rule,
    rule_instances,
    text_of,
)
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.pddl.simultaneous import first_clash, groups
from clamp_planner.pddl.timing import makespan_of

# A float holds no more.
_LARGEST_COST = 10**300


@dataclass(frozen=True)
class Verdict:
    valid: bool
    message: str
    failed_step: int | None = None
    """The first step that cannot be done or that breaks a rule, counted from 1."""
    states: tuple[Facts, ...] = ()
    """The first state, and the one after each step that could be done."""
    cost: float | None = None
    """The problem's metric at the end, or else the domain's total cost, if there is either."""
    broken: tuple[Rule, ...] = ()
    """The rules that the plan breaks, earliest first."""
    durations: tuple[Number, ...] = ()
    """Of each step of a valid plan."""
    transitions: tuple[tuple[Facts, Facts], ...] = ()
    """For each step of a valid plan, the state before its start and the one after its end."""


@dataclass
class Replay:
    """How far a plan can be carried out."""

    trace: list[Moment]
    """The moments of the history, the first state, and those of each step that could be done."""
    step_numbers: list[int]
    """For each moment, the step that led to it. That is 0 up to the first state."""
    states: list[Facts]
    """The first state, and the one after each step that could be done."""
    fault: str | None = None
    """Why `failed_step` cannot be done. None if every step was."""
    failed_step: int = 0
    stored_facts: int = 0
    literal_times: dict[int, Number] = field(default_factory=dict)
    """The time of each moment that only timed initial literals led to, by its place in the trace."""

    def note(self, moment: Moment, step_number: int) -> None:
        self.stored_facts += len(moment.facts)
        if self.stored_facts > MAX_REPLAYED_FACTS:
            raise LimitError(
                f"The states along the plan are past the limit of {MAX_REPLAYED_FACTS} facts in all. "
                "Check the plan in parts, or use fewer objects."
            )
        self.trace.append(moment)
        self.step_numbers.append(step_number)


def validate(
    domain: Domain, problem: Problem, steps: Sequence[Step], history: Sequence[Step] = ()
) -> Verdict:
    """Judges whether the steps can be done in turn, keep every rule, and reach the problem's goal.

    `history` holds the steps that were done before the problem's first state, which the rules also judge.
    A problem with no goal accepts any plan whose steps can all be done within the rules.
    A bad plan gives a verdict that says why. A task that is too large raises `LimitError`.
    """
    if problem.timed_literals:
        raise InputError(
            "The problem has timed initial literals, so each step needs a time. "
            "Write them as in '0.5: (pick apple) [2]'."
        )
    world = world_for(domain, problem, steps, history)
    replay = _replay(world, domain, steps, history)
    if not domain.is_temporal:
        return judged(world, domain, problem, steps, replay, len(steps))
    durations = [
        world.duration(step, state) or 0 for step, state in zip(steps, replay.states[:-1], strict=False)
    ]
    verdict = judged(world, domain, problem, steps, replay, makespan_of(durations))
    return replace(verdict, durations=tuple(durations))


def world_for(domain: Domain, problem: Problem, steps: Sequence[Step], history: Sequence[Step]) -> Semantics:
    """Raises `LimitError` if those steps are too many to check."""
    world = Semantics(domain, problem, BoundedCount(MAX_REPLAYED_ATOMS, "cases of quantifiers"))
    Expansion(domain, problem).require_replayable([step.action for step in steps], len(history))
    return world


def judged(
    world: Semantics,
    domain: Domain,
    problem: Problem,
    steps: Sequence[Step],
    replay: Replay,
    makespan: Number,
) -> Verdict:
    """The verdict on a plan that has been replayed."""
    states = tuple(replay.states)
    cost = _cost(world, domain, problem, states[-1], makespan)
    if breaches := _breaches(world, rule_instances(domain, problem), replay):
        broken = tuple(sorted(breaches, key=lambda rule: breaches[rule]))
        number = [*replay.step_numbers, len(steps) + 1][breaches[broken[0]]]
        message, failed_step = _describe_breach(broken[0], number, steps)
        if (time := replay.literal_times.get(breaches[broken[0]])) is not None:
            message = f"At time {text_of(time)}, a timed initial literal breaks the rule {broken[0]}."
            failed_step = None
        return Verdict(False, message, failed_step, states, cost, broken)
    if replay.fault:
        number = replay.failed_step
        return Verdict(
            False, f"Step {number}, {steps[number - 1]}, cannot be done: {replay.fault}", number, states
        )
    if problem.goal is not None and (unmet := world.unmet(problem.goal, states[-1], {})):
        return Verdict(False, f"The plan ends without the goal {unmet}.", None, states, cost)
    message = (
        "Every step can be done. The problem has no goal." if problem.goal is None else "The plan is valid."
    )
    return Verdict(True, message, None, states, cost, transitions=tuple(pairwise(states)))


def validate_timed(
    domain: Domain,
    problem: Problem,
    steps: Sequence[Step],
    times: Sequence[Number],
    history: Sequence[Step] = (),
) -> Verdict:
    """As `validate`, for a plan in which steps with equal times are done at once.

    `times` has one time for each step, in rising order, or is empty. Steps that share a time must not
    depend on their order.
    """
    verdict = validate(domain, problem, steps, history)
    world = Semantics(domain, problem)
    shared = [places for places in groups(times) if len(places) > 1]
    for places in shared:
        if verdict.failed_step is not None and verdict.failed_step <= places[0] + 1:
            break
        if places[0] >= len(verdict.states):
            break
        well_formed = [place for place in places if not world.misuse(steps[place])]
        state = verdict.states[places[0]]
        clash = first_clash(world, [world.instants(steps[place], state)[0] for place in well_formed], state)
        if clash:
            first = well_formed[clash.first]
            second = well_formed[clash.second]
            message = (
                f"Steps {first + 1} and {second + 1}, {steps[first]} and {steps[second]}, are both at time "
                f"{text_of(times[first])}, but interfere over {clash.fact}. Give them different times."
            )
            return Verdict(False, message, second + 1, verdict.states[: places[0] + 1])
    if verdict.valid and shared and (domain.rules or problem.rules):
        return _in_reverse_too(domain, problem, steps, times, history, verdict)
    return verdict


def _replay(world: Semantics, domain: Domain, steps: Sequence[Step], history: Sequence[Step]) -> Replay:
    trace = world.moments(history)
    replay = Replay(trace, [0] * len(trace), [trace[-1].facts])
    for number, step in enumerate(steps, start=1):
        state = replay.states[-1]
        if fault := world.fault(step, state):
            return replace(replay, fault=fault, failed_step=number)
        for midway in world.midway(step, state):
            replay.note(Moment(midway), number)
        replay.states.append(world.after(step, state))
        replay.note(Moment(replay.states[-1], domain.events_of(step.action, step.arguments)), number)
    return replay


def _cost(world: Semantics, domain: Domain, problem: Problem, last: Facts, makespan: Number) -> float | None:
    totals = [Atom(TOTAL_COST)] if Atom(TOTAL_COST) in domain.totals else domain.totals
    if problem.metric and problem.metric.measure != TOTAL_TIME:
        measure = problem.metric.measure
    elif len(totals) == 1:
        measure = totals[0]
    else:
        return None
    lookup = world.lookup(last, {})
    cost = value_of(measure, lambda term: makespan if term == TOTAL_TIME else lookup(term))
    return None if cost is None else float(min(max(cost, -_LARGEST_COST), _LARGEST_COST))


def _breaches(world: Semantics, rules: Sequence[Rule], replay: Replay) -> dict[Rule, int]:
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
    domain: Domain,
    problem: Problem,
    steps: Sequence[Step],
    times: Sequence[Number],
    history: Sequence[Step],
    verdict: Verdict,
) -> Verdict:
    """Of two steps with one time, neither is before the other, so no rule may rely on that."""
    order = [place for places in groups(times) for place in reversed(places)]
    other = validate(domain, problem, [steps[place] for place in order], history)
    if other.valid:
        return verdict
    message = (
        f"The rule {other.broken[0]} is kept only if steps with the same time are done in the order listed. "
        "Give them different times."
    )
    failed_step = order[other.failed_step - 1] + 1 if other.failed_step else None
    return replace(verdict, valid=False, message=message, failed_step=failed_step, broken=other.broken)
