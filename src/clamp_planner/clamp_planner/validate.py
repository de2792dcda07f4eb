"""Replays a plan on the lifted model, straight from the definitions.

It shares nothing with grounding, rule monitors or search, so that it can catch their mistakes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from clamp_core.errors import suggest
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Step
from clamp_planner.history import Facts, Moment, moments_so_far
from clamp_planner.pddl.expansion import Expansion
from clamp_planner.pddl.model import (
    EQUALS,
    And,
    Atom,
    Domain,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Problem,
    Rule,
    conjuncts,
    literals,
    objects_for,
    rule_instances,
    substituted,
)
from clamp_planner.pddl.strata import strata

Values = Mapping[str, str]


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
    Expansion(domain, problem).require_within_limits()
    world = World(domain, problem)
    trace = world.moments(history)
    fault, cost = "", 0.0
    for step in steps:
        if fault := world.fault(step, trace[-1].facts):
            break
        cost += world.cost(step)
        trace.append(
            Moment(world.after(step, trace[-1].facts), domain.events_of(step.action, step.arguments))
        )
    states = tuple(moment.facts for moment in trace[len(history) :])
    readings = [moment.readings for moment in trace]
    breaches = {
        rule: moment - len(history)
        for rule in rule_instances(domain, problem)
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


class World:
    """The meaning of formulas, actions and rules over one problem's objects."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem
        self._strata = strata(domain.axioms)
        self._objects: dict[tuple[str, ...], list[str]] = {}

    def moments(self, history: Sequence[Step]) -> list[Moment]:
        return moments_so_far(self._domain, history, self.with_derived(self._problem.init))

    def breach(self, rule: Rule, trace: Sequence[Sequence[Facts]]) -> int | None:
        """The first moment at which the rule is broken for good; one past the last if the end breaks it.

        Each moment has one reading or more, and is judged by the least favourable.
        """
        checkpoint()
        end, steps = len(trace), rule.steps or 0
        possibly = [any(self.holds(rule.formulas[0], r, {}) for r in readings) for readings in trace]
        surely = [all(self.holds(rule.formulas[-1], r, {}) for r in readings) for readings in trace]
        times = [time for time in range(end) if possibly[time]]
        match rule.operator:
            case "always":
                breaches = [time for time in range(end) if not surely[time]]
            case "sometime":
                breaches = [] if any(surely) else [end]
            case "at end":
                breaches = [] if surely[-1] else [end]
            case "within":
                breaches = [] if any(surely[: steps + 1]) else [min(steps, end)]
            case "sometime-before":
                breaches = [time for time in times[:1] if not any(surely[:time])]
            case "sometime-after":
                breaches = [end for time in times[-1:] if not any(surely[time:])]
            case "always-within":
                breaches = [min(t + steps, end) for t in times if not any(surely[t : t + steps + 1])]
            case _:  # at-most-once: a state may last, but a step done twice running is done twice.
                of_steps = any(
                    atom.predicate in self._domain.events for atom, _ in literals(rule.formulas[0])
                )
                breaches = [time for time in times[1:] if of_steps or not possibly[time - 1]]
        return min(breaches, default=None)

    def holds(self, formula: Formula, state: Facts, values: Values) -> bool:
        if isinstance(formula, Atom):
            atom = formula.bound(values)
            return atom.arguments[0] == atom.arguments[1] if atom.predicate == EQUALS else atom in state
        if isinstance(formula, Not):
            return not self.holds(formula.part, state, values)
        if isinstance(formula, And):
            return all(self.holds(part, state, values) for part in formula.parts)
        if isinstance(formula, Or):
            return any(self.holds(part, state, values) for part in formula.parts)
        cases = (self.holds(formula.body, state, case) for case in self._cases(formula.parameters, values))
        return any(cases) if isinstance(formula, Exists) else all(cases)

    def unmet(self, formula: Formula, state: Facts, values: Values) -> str:
        """The conjuncts that do not hold, as text."""
        parts = [part for part in conjuncts(formula) if not self.holds(part, state, values)]
        return " and ".join(str(substituted(part, values)) for part in parts)

    def fault(self, step: Step, state: Facts) -> str:
        """Why the step cannot be done, or nothing."""
        checkpoint()
        actions, objects = self._domain.actions, self._problem.objects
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
        values = self._values(step)
        for term in action.costs:
            if isinstance(term, Atom) and term.bound(values) not in self._problem.values:
                return f"the problem gives no value for its cost {term.bound(values)}."
        unmet = self.unmet(action.precondition, state, values)
        return f"it needs {unmet}." if unmet else ""

    def cost(self, step: Step) -> float:
        terms, values = self._domain.actions[step.action].costs, self._values(step)
        return sum(self._problem.values[t.bound(values)] if isinstance(t, Atom) else t for t in terms)

    def after(self, step: Step, state: Facts) -> Facts:
        """A fact that is both added and deleted ends up true."""
        added: set[Atom] = set()
        deleted: set[Atom] = set()
        for effect in self._domain.actions[step.action].effects:
            for case in self._cases(effect.parameters, self._values(step)):
                if self.holds(effect.condition, state, case):
                    (added if effect.adds else deleted).add(effect.atom.bound(case))
        return self.with_derived((state - deleted) | added)

    def with_derived(self, state: Facts) -> Facts:
        derived = self._domain.derived
        state = frozenset(atom for atom in state if atom.predicate not in derived)
        for stratum in self._strata:
            while True:
                implied = {
                    Atom(axiom.predicate, tuple(case[p.name] for p in axiom.parameters))
                    for axiom in stratum
                    for case in self._cases(axiom.parameters, {})
                    if self.holds(axiom.body, state, case)
                }
                if implied <= state:
                    break
                state |= implied
        return state

    def _values(self, step: Step) -> Values:
        parameters = self._domain.actions[step.action].parameters
        return {parameter.name: name for parameter, name in zip(parameters, step.arguments, strict=True)}

    def _cases(self, parameters: Sequence[Parameter], values: Values) -> Iterator[Values]:
        for parameter in parameters:
            if parameter.types not in self._objects:
                self._objects[parameter.types] = objects_for(parameter, self._domain, self._problem.objects)
        for names in product(*(self._objects[parameter.types] for parameter in parameters)):
            checkpoint()
            yield {**values, **{p.name: name for p, name in zip(parameters, names, strict=True)}}
