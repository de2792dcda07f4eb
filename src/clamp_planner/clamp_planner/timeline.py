"""Judges a plan with times and durations, whose steps may overlap, by the meaning that PDDL 2.1 gives it."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clamp_planner.pddl.arithmetic import distance, rounded
from clamp_planner.pddl.history import Facts, Moment
from clamp_planner.pddl.model import Action, And, Comparison, Domain, Number, Problem
from clamp_planner.pddl.plan_text import Schedule
from clamp_planner.pddl.semantics import Instant, Semantics
from clamp_planner.pddl.simultaneous import first_clash
from clamp_planner.pddl.timing import EPSILON, makespan_of
from clamp_planner.validate import Replay, Verdict, judged, validate, validate_timed, world_for


class _Due(NamedTuple):
    """The start or the end of a step. Tuples sort by time, with ends first."""

    time: Number
    is_start: bool
    place: int


class _FaultError(Exception):
    def __init__(self, place: int, reason: str) -> None:
        super().__init__(reason)
        self.place = place


def validate_schedule(domain: Domain, problem: Problem, schedule: Schedule) -> tuple[Verdict, Number | None]:
    """Returns the verdict on a plan file, and how long the plan takes if its actions have durations.

    Without a duration in the file, the numbers before the steps give only their order.
    """
    if not domain.is_temporal:
        return validate_timed(domain, problem, schedule.steps, schedule.times), None
    if not schedule.times or all(duration is None for duration in schedule.durations):
        verdict = validate(domain, problem, schedule.steps)
        return verdict, makespan_of(verdict.durations)
    world = world_for(domain, problem, schedule.steps, ())
    timeline = _Timeline(world, domain, schedule)
    replay = timeline.replayed()
    return judged(world, domain, problem, schedule.steps, replay, timeline.now), timeline.now


class _Timeline:
    def __init__(self, world: Semantics, domain: Domain, schedule: Schedule) -> None:
        self._world = world
        self._domain = domain
        self._steps = schedule.steps
        self._stated_durations = schedule.durations
        self._agenda = [_Due(time, True, place) for place, time in enumerate(schedule.times)]
        self._running: dict[int, Instant] = {}
        """The end of each step that has started, by its place."""
        self.now: Number = 0

    def replayed(self) -> Replay:
        trace = self._world.moments(())
        replay = Replay(trace, [0], [trace[0].facts])
        try:
            while self._agenda:
                self._advance(replay)
        except _FaultError as fault:
            return replace(replay, fault=f"at time {rounded(self.now)}, {fault}", failed_step=fault.place + 1)
        return replay

    def _advance(self, replay: Replay) -> None:
        """Does all that is due at the next time."""
        world = self._world
        state = replay.states[-1]
        self.now = self._agenda[0].time
        due = []
        while self._agenda and self._agenda[0].time == self.now:
            due.append(heapq.heappop(self._agenda))
        instants = [
            self._started(each.place, state) if each.is_start else self._running.pop(each.place)
            for each in due
        ]
        for each, instant in zip(due, instants, strict=True):
            if obstacle := world.obstacle(instant, state):
                raise _FaultError(each.place, obstacle if each.is_start else f"as it ends, {obstacle}")
        if len(due) > 1 and (clash := first_clash(world, instants, state)):
            other = due[clash.first].place
            reason = f"it interferes with step {other + 1}, {self._steps[other]}, over {clash.fact}."
            raise _FaultError(due[clash.second].place, f"{reason} Leave a gap between them.")
        # None disturbs another, so their order does not matter.
        for instant in instants:
            state = world.after_instant(instant, state)
        finished = (self._steps[each.place] for each in due if each.place not in self._running)
        events = frozenset().union(
            *(self._domain.events_of(step.action, step.arguments) for step in finished)
        )
        replay.states.append(state)
        replay.note(Moment(state, events), due[-1].place + 1)
        self._require_invariants(state)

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
        start, self._running[place] = world.instants(step, state, own if is_own else duration)
        heapq.heappush(self._agenda, _Due(self.now + duration, False, place))
        return start._replace(action=_reading(start.action, span.limits))

    def _require_invariants(self, state: Facts) -> None:
        for place, end in self._running.items():
            span = self._domain.actions[self._steps[place].action].span
            if span and (unmet := self._world.unmet(span.invariant, state, end.values)):
                raise _FaultError(place, f"while it runs, it needs {unmet}.")


def _reading(start: Action, limits: Sequence[Comparison]) -> Action:
    """The start also depends on the numbers that settle its duration."""
    reads = (Comparison("=", limit.right, limit.right) for limit in limits)
    return replace(start, precondition=And((start.precondition, *reads)))
