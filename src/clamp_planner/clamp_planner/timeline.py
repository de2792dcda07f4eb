"""Judges a plan with times and durations, whose steps may overlap, by the meaning that PDDL 2.1 gives it."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from clamp_core.errors import InputError
from clamp_core.plan import Step
from clamp_planner.pddl.arithmetic import distance, rounded
from clamp_planner.pddl.history import Facts, Moment
from clamp_planner.pddl.instants import Instant, Stretch
from clamp_planner.pddl.model import Action, And, Comparison, Domain, Number, Problem
from clamp_planner.pddl.plan_text import Schedule
from clamp_planner.pddl.semantics import Semantics
from clamp_planner.pddl.simultaneous import first_clash
from clamp_planner.pddl.timed_literals import at_any_time, literal_actions
from clamp_planner.pddl.timing import EPSILON, makespan_of
from clamp_planner.validate import Replay, Verdict, judged, validate, validate_timed, world_for


class _Due(NamedTuple):
    """The start or the end of a step. Tuples sort by time, with ends first."""

    time: Number
    is_start: bool
    place: int


class _Running(NamedTuple):
    end: Instant
    since: Number
    until: Number

    def stretch(self, time: Number) -> Stretch:
        """A printed duration is rounded, so this is that share of the exact one."""
        share = Fraction(time, self.until - self.since) if self.until > self.since else 1
        return Stretch(self.end, share * self.end.duration)


class _FaultError(Exception):
    def __init__(self, place: int, reason: str) -> None:
        super().__init__(reason)
        self.place = place


def validate_schedule(
    domain: Domain, problem: Problem, schedule: Schedule, history: Sequence[Step] = ()
) -> tuple[Verdict, Number | None]:
    """Returns the verdict on a plan file, and how long the plan takes if its actions have durations.

    With no duration in the file and no timed literal, the numbers before the steps give only their order.
    """
    steps = schedule.steps
    is_timed = len(schedule.times) == len(steps)
    if not (problem.timed_literals and is_timed):
        if not domain.is_temporal:
            return validate_timed(domain, problem, steps, schedule.times, history), None
        if not schedule.times or all(duration is None for duration in schedule.durations):
            verdict = validate(domain, problem, steps, history)
            return verdict, makespan_of(verdict.durations)
    literals = literal_actions(problem)
    domain, problem = at_any_time(domain, problem)
    world = world_for(domain, problem, steps, history)
    timeline = _Timeline(world, domain, schedule, literals, history)
    verdict = judged(world, domain, problem, steps, timeline.replayed(), timeline.makespan)
    return replace(verdict, transitions=timeline.transitions() if verdict.valid else ()), timeline.makespan


class _Timeline:
    def __init__(
        self,
        world: Semantics,
        domain: Domain,
        schedule: Schedule,
        literals: dict[Number, Action],
        history: Sequence[Step],
    ) -> None:
        self._world = world
        self._domain = domain
        self._steps = schedule.steps
        self._stated_durations = schedule.durations
        self._agenda = [_Due(time, True, place) for place, time in enumerate(schedule.times)]
        self._literals = dict(literals)
        """Those that are still to come."""
        self._running: dict[int, _Running] = {}
        self._before: dict[int, Facts] = {}
        self._after: dict[int, Facts] = {}
        trace = world.moments(history)
        self._replay = Replay(trace, [0] * len(trace), [trace[-1].facts])
        self._now: Number = 0
        self.makespan: Number = 0

    def replayed(self) -> Replay:
        try:
            while self._agenda or self._literals:
                self._advance()
        except _FaultError as fault:
            reason = f"at time {rounded(self._now)}, {fault}"
            return replace(self._replay, fault=reason, failed_step=fault.place + 1)
        return self._replay

    def transitions(self) -> tuple[tuple[Facts, Facts], ...]:
        return tuple((self._before[place], self._after[place]) for place in range(len(self._steps)))

    def _advance(self) -> None:
        """Does all that is due at the next time."""
        world = self._world
        before = self._wait_until(min([*(due.time for due in self._agenda[:1]), *self._literals]))
        due = []
        while self._agenda and self._agenda[0].time == self._now:
            due.append(heapq.heappop(self._agenda))
        instants = [
            self._started(each.place, before) if each.is_start else self._running.pop(each.place).end
            for each in due
        ]
        for each, instant in zip(due, instants, strict=True):
            if obstacle := world.obstacle(instant, before):
                raise _FaultError(each.place, obstacle if each.is_start else f"as it ends, {obstacle}")
        if self._now in self._literals:
            instants.append(self._literal_instant(before))
        self._require_no_clash([each.place for each in due], instants, before)
        state = before
        # None disturbs another, so their order does not matter.
        for instant in instants:
            state = world.after_instant(instant, state)
        self._record(due, before, state)
        for place, running in self._running.items():
            if fault := world.undefined_flow(running.end, state):
                raise _FaultError(place, fault)
            self._require_invariant(place, state, is_boundary=running.since == self._now)

    def _wait_until(self, time: Number) -> Facts:
        """Returns the state just before that time, which continuous effects have led to."""
        state = self._replay.states[-1]
        elapsed = time - self._now
        self._now = time
        flowing = [place for place, running in self._running.items() if running.end.flows]
        halfway = last = state
        if flowing:
            stretches = [self._running[place].stretch(elapsed) for place in flowing]
            halfway = self._world.after_stretches(stretches, state, Fraction(1, 2))
            last = self._world.after_stretches(stretches, state)
            self._replay.note(Moment(last), flowing[-1] + 1)
        if self._domain.flows:
            for place, running in self._running.items():
                self._require_invariant(place, halfway, is_boundary=False)
                self._require_invariant(place, last, is_boundary=running.until == time)
        return last

    def _literal_instant(self, state: Facts) -> Instant:
        instant = Instant(self._literals.pop(self._now), {})
        if obstacle := self._world.obstacle(instant, state):
            raise InputError(f"The timed initial literal at {rounded(self._now)} is faulty: {obstacle}")
        return instant

    def _require_no_clash(self, places: Sequence[int], instants: Sequence[Instant], state: Facts) -> None:
        """An instant after those of the steps is that of the literals."""
        clash = first_clash(self._world, instants, state) if len(instants) > 1 else None
        if clash is None:
            return
        blamed = places[clash.first]
        rival = "a timed initial literal"
        if clash.second < len(places):
            rival = f"step {blamed + 1}, {self._steps[blamed]},"
            blamed = places[clash.second]
        raise _FaultError(blamed, f"it interferes with {rival} over {clash.fact}. Leave a gap between them.")

    def _record(self, due: Sequence[_Due], before: Facts, after: Facts) -> None:
        replay = self._replay
        events: Facts = frozenset()
        for _, is_start, place in due:
            if is_start:
                self._before[place] = before
            if place not in self._running:
                self._after[place] = after
                events |= self._domain.events_of(self._steps[place].action, self._steps[place].arguments)
        if due:
            self.makespan = self._now
        else:
            replay.literal_times[len(replay.trace)] = self._now
        replay.states.append(after)
        replay.note(Moment(after, events), due[-1].place + 1 if due else 0)

    def _started(self, place: int, state: Facts) -> Instant:
        """Returns the step's first instant, and puts any end on the agenda."""
        world = self._world
        step = self._steps[place]
        if misuse := world.misuse(step):
            raise _FaultError(place, misuse)
        span = self._domain.actions[step.action].span
        if span is None:
            return world.instants(step, state)[0]
        own = world.duration(step, state)
        stated = self._stated_durations[place]
        duration = own if stated is None else stated
        if fault := world.wrong_duration(step, state, duration, tolerance=EPSILON):
            raise _FaultError(place, fault)
        assert duration is not None, "an undefined duration is wrong"
        # A printed duration is rounded, and that must not change what the step does.
        is_fixed = any(limit.operator == "=" for limit in span.limits)
        is_own = own is not None and (is_fixed or distance(duration, own) < EPSILON)
        start, end = world.instants(step, state, own if is_own else duration)
        self._running[place] = _Running(end, self._now, self._now + duration)
        heapq.heappush(self._agenda, _Due(self._now + duration, False, place))
        return start._replace(action=_reading(start.action, span.limits))

    def _require_invariant(self, place: int, state: Facts, is_boundary: bool) -> None:
        if fault := self._world.broken_invariant(self._running[place].end, state, is_boundary):
            raise _FaultError(place, fault)


def _reading(start: Action, limits: Sequence[Comparison]) -> Action:
    """The start also depends on the numbers that settle its duration."""
    reads = (Comparison("=", limit.right, limit.right) for limit in limits)
    return replace(start, precondition=And((start.precondition, *reads)))
