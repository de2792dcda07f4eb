"""Replays a plan on the lifted model, straight from the definitions.

It shares nothing with grounding or search, so that it can catch their mistakes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from clamp_core.errors import suggest
from clamp_core.plan import Step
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
    conjuncts,
    objects_for,
)
from clamp_planner.pddl.strata import strata

Facts = frozenset[Atom]
Values = Mapping[str, str]


@dataclass(frozen=True)
class Verdict:
    valid: bool
    message: str
    failed_step: int | None = None
    """Counted from 1; None if every step can be done."""
    states: tuple[Facts, ...] = ()
    """The state after each step that could be done."""
    cost: float = 0.0


def validate(domain: Domain, problem: Problem, steps: Sequence[Step]) -> Verdict:
    """A problem with no goal accepts any plan whose steps can all be done."""
    world = World(domain, problem)
    state = world.with_derived(problem.init)
    states: list[Facts] = []
    cost = 0.0
    for number, step in enumerate(steps, start=1):
        if fault := world.fault(step, state):
            return Verdict(False, f"Step {number}, {step}, cannot be done: {fault}", number, tuple(states))
        cost += world.cost(step)
        state = world.after(step, state)
        states.append(state)
    if problem.goal is None:
        return Verdict(True, "Every step can be done. The problem has no goal.", None, tuple(states), cost)
    if unmet := world.unmet(problem.goal, state, {}):
        return Verdict(False, f"The plan ends without the goal {unmet}.", None, tuple(states), cost)
    return Verdict(True, "The plan is valid.", None, tuple(states), cost)


class World:
    """The meaning of formulas and actions over one problem's objects."""

    def __init__(self, domain: Domain, problem: Problem) -> None:
        self._domain = domain
        self._problem = problem
        self._strata = strata(domain.axioms)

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
        return " and ".join(str(_substituted(part, values)) for part in parts)

    def fault(self, step: Step, state: Facts) -> str:
        """Why the step cannot be done, or nothing."""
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
        for names in product(*(objects_for(p, self._domain, self._problem.objects) for p in parameters)):
            yield {**values, **{p.name: name for p, name in zip(parameters, names, strict=True)}}


def _substituted(formula: Formula, values: Values) -> Formula:
    if isinstance(formula, Atom):
        return formula.bound(values)
    if isinstance(formula, Not):
        return Not(_substituted(formula.part, values))
    if isinstance(formula, And | Or):
        return type(formula)(tuple(_substituted(part, values) for part in formula.parts))
    shadowed = {parameter.name for parameter in formula.parameters}
    free = {name: value for name, value in values.items() if name not in shadowed}
    return type(formula)(formula.parameters, _substituted(formula.body, free))
