"""The meaning of steps and rules in lifted PDDL, straight from the definitions."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from clamp_core.errors import suggest
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.pddl.arithmetic import (
    COMPARE,
    distance,
    rounded,
    value_of,
)
from clamp_planner.pddl.breaches import first_breach
from clamp_planner.pddl.history import Facts, Moment, moments_so_far
from clamp_planner.pddl.instants import Instant, InstantEvaluator
from clamp_planner.pddl.matching import Values
from clamp_planner.pddl.model import (
    DURATION_VARIABLE,
    Number,
    Rule,
    literals,
    terms_in,
)


class Semantics(InstantEvaluator):
    """The meaning of whole steps and of rules over one problem's objects, and of all their parts."""

    def moments(self, history: Sequence[Step]) -> list[Moment]:
        """The states of the history, followed by the problem's first state."""
        between_steps = moments_so_far(self._domain, history, self.with_derived(self._problem.init))
        moments = between_steps[:1]
        for step, (before, after) in zip(history, pairwise(between_steps), strict=True):
            moments += [*map(Moment, self.midway(step, before.facts)), after]
        return moments

    def breach(self, rule: Rule, trace: Sequence[Sequence[Facts]]) -> int | None:
        """The first moment at which the rule is broken for good; one past the last if the end breaks it.

        Each moment has one reading or more, and is judged by the least favourable. None means no breach.
        """
        checkpoint()
        trigger = rule.formulas[0]
        requirement = rule.formulas[-1]
        triggered = []
        met = []
        for readings in trace:
            triggered.append(any(self.holds(trigger, facts, {}) for facts in readings))
            met.append(all(self.holds(requirement, facts, {}) for facts in readings))
        of_steps = any(atom.predicate in self._domain.events for atom, _ in literals(trigger))
        return first_breach(rule, triggered, met, of_steps)

    def fault(self, step: Step, state: Facts) -> str | None:
        """Why the step cannot be done in this state. None if it can."""
        if misuse := self.misuse(step):
            return misuse
        span = self._domain.actions[step.action].span
        if span is None:
            return self.obstacle(self.instants(step, state)[0], state)
        duration = self.duration(step, state)
        if fault := self.wrong_duration(step, state, duration):
            return fault
        start, end = self.instants(step, state, duration)
        if fault := self.obstacle(start, state):
            return fault
        midway = self.after_instant(start, state)
        if fault := self.undefined_flow(end, midway):
            return fault
        last = self.after_running(end, midway)
        halfway = self.after_running(end, midway, Fraction(1, 2))
        # The moments are the same unless a number moves, and are then judged once.
        for moment, is_boundary in {midway: True, last: True, halfway: False}.items():
            if fault := self.broken_invariant(end, moment, is_boundary):
                return fault
        fault = self.obstacle(end, last)
        return fault and f"at its end, {fault}"

    def misuse(self, step: Step) -> str | None:
        """Why the step can be done in no state at all. None if its action and arguments are in order."""
        checkpoint()
        actions = self._domain.actions
        objects = self._problem.objects
        if step.action not in actions:
            return f"unknown action '{step.action}'. {suggest(step.action, actions)}"
        action = actions[step.action]
        if len(step.arguments) != len(action.parameters):
            return f"it is declared as ({' '.join([action.name, *map(str, action.parameters)])})."
        for name, parameter in zip(step.arguments, action.parameters, strict=True):
            if name not in objects:
                return f"unknown object '{name}'. {suggest(name, objects)}"
            if not self._domain.accepts(parameter, objects[name]):
                return f"'{name}' has type {objects[name]}, not {' or '.join(parameter.types)}."
        return None

    def duration(self, step: Step, state: Facts) -> Number | None:
        """The one that our plans give the step, if it starts in this state. None if that is undefined."""
        span = self._domain.actions[step.action].span
        return value_of(span.duration, self.lookup(state, self._values(step))) if span else 0

    def wrong_duration(
        self, step: Step, state: Facts, duration: Number | None, tolerance: Number = 0
    ) -> str | None:
        """Why the durative step cannot take that long, from this state. None if it can."""
        span = self._domain.actions[step.action].span
        assert span, "only a durative action has limits"
        values = self._values(step)
        for limit in span.limits:
            bound = value_of(limit.right, self.lookup(state, values))
            if bound is None:
                return f"its duration has no value{self._readings(terms_in(limit.right), state, values)}."
            if duration is None or COMPARE[limit.operator](duration, bound):
                continue
            if "=" not in limit.operator or distance(duration, bound) > tolerance:
                return (
                    f"it takes {rounded(duration)}, but needs ({limit.operator} ?duration {rounded(bound)})."
                )
        if duration is not None and duration < 0:
            return f"its duration would be {rounded(duration)}."
        return None

    def instants(self, step: Step, state: Facts, duration: Number | None = None) -> list[Instant]:
        """The step itself, or else its start and its end, if it begins in this state."""
        action = self._domain.actions[step.action]
        values = self._values(step)
        if action.span is None:
            return [Instant(action, values)]
        taken = self.duration(step, state) if duration is None else duration
        values = {**values, DURATION_VARIABLE: str(taken or 0)}
        span = action.span
        return [Instant(span.start, values, state), Instant(span.end, values, state, span)]

    def midway(self, step: Step, state: Facts) -> list[Facts]:
        """The state while a durative step runs. There is none for any other step."""
        if not self._domain.is_temporal or self.misuse(step):
            return []
        return [self.after_instant(start, state) for start in self.instants(step, state)[:-1]]

    def after(self, step: Step, state: Facts) -> Facts:
        """The state that the step leads to."""
        for instant in self.instants(step, state):
            state = self.after_instant(instant, self.after_running(instant, state))
        return state

    def _values(self, step: Step) -> Values:
        parameters = self._domain.actions[step.action].parameters
        return {parameter.name: name for parameter, name in zip(parameters, step.arguments, strict=True)}
