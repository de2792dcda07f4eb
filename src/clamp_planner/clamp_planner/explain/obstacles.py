"""Follows a fact that cannot be reached back to the precondition that is missing."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from clamp_core.plan import Step
from clamp_planner.pddl.model import (
    EQUALS,
    TRUE,
    Action,
    And,
    Atom,
    Formula,
    Not,
    Or,
    Parameter,
    assignments,
    conjuncts,
    substituted,
)
from clamp_planner.search.space import Space
from clamp_planner.task.bans import Bans
from clamp_planner.task.condition import ALWAYS, NEVER, Condition, literal
from clamp_planner.task.grounding import Grounding
from clamp_planner.task.instantiate import Instantiator, Values
from clamp_planner.task.reachable import AXIOM_PREFIX, axioms_as_actions

_WAYS_PER_EFFECT = 500
_MAX_LINKS = 8


class _Way(NamedTuple):
    """A step that would bring a literal about."""

    step: Step
    needs: list[Formula]
    missing: list[Formula]


class Obstacles:
    """Judges by the delete relaxation and by mutexes, so whatever it calls impossible is."""

    def __init__(self, grounding: Grounding, space: Space, bans: Bans) -> None:
        self._grounding = grounding
        self._domain = grounding.domain
        self._space = space
        self._bans = bans
        self._possible, self._operators = space.relaxation.possible()
        self._instantiator = Instantiator(grounding.domain, grounding.problem, lambda *_: ALWAYS)

    def actions_that_may_apply(self) -> set[str]:
        return {op.action for op in self._operators if self.may_hold(op.precondition)}

    def predicates_that_may_hold(self) -> set[str]:
        grounding = self._grounding
        reached = (atom for n, atom in enumerate(grounding.task.facts) if self.may_hold(literal(n)))
        return {atom.predicate for atom in (*grounding.problem.init, *reached)}

    def may_hold(self, condition: Condition) -> bool:
        required = [(fact, value) for fact, value in condition.required if fact >= 0]
        return (
            self._possible.issuperset(required)
            and self._space.mutexes.compatible(required)
            and all(any(map(self.may_hold, choice)) for choice in condition.choices)
        )

    def is_possible(self, formula: Formula) -> bool:
        condition = self._grounding.condition(formula)
        return condition is not NEVER and self.may_hold(condition)

    def why_not(self, formula: Formula) -> str:
        """For a formula that is not possible."""
        return "; ".join(self._links(formula, []))

    def why_never(self, action: Action) -> str:
        """For an action that never applies."""
        ways = self._ways(action, {}, action.parameters, TRUE)
        if (way := min(ways, key=lambda way: len(way.missing), default=None)) is None:
            return "no objects fit its parameters"
        return "; ".join(self._links_from(way, []))

    def _links(self, formula: Formula, path: list[Formula]) -> Iterator[str]:
        part = self._impossible_literal(formula)
        if part is None:
            yield f"the parts of {formula} never hold together"
            return
        atom = part.part if isinstance(part, Not) else part
        assert isinstance(atom, Atom), "a literal is an atom or its negation"
        adds = part is atom
        if atom.predicate in self._domain.events:
            yield from self._links_of_event(atom, path)
            return
        ways = [] if atom.predicate == EQUALS else list(self._achievers(atom, adds))
        path = [*path, part]
        # A way that needs what it is meant to bring about explains nothing.
        fresh = [
            way for way in ways if not any(self._impossible_literal(need) in path for need in way.missing)
        ]
        if fresh and len(path) < _MAX_LINKS:
            yield from self._links_from(min(fresh, key=lambda way: len(way.missing)), path)
        elif adds:
            yield f"{atom} is false, and no action {'that can be done ' * bool(ways)}makes it true"
        else:
            yield f"{atom} is true, and no action {'that can be done ' * bool(ways)}makes it false"

    def _links_of_event(self, event: Atom, path: list[Formula]) -> Iterator[str]:
        for name, action in self._domain.actions.items():
            if self._domain.event_of(name) == event.predicate:
                values = {p.name: value for p, value in zip(action.parameters, event.arguments, strict=True)}
                yield from self._links_from(next(self._ways(action, values, action.parameters, TRUE)), path)
                return
        yield f"no step that can be done has {event.arguments[0]} as an argument"

    def _links_from(self, way: _Way, path: list[Formula]) -> Iterator[str]:
        step = way.step
        name = str(step).replace(AXIOM_PREFIX, "")
        if way.missing:
            yield f"{name} needs {' and '.join(map(str, way.missing))}"
            yield from self._links(way.missing[0], path)
        elif ban := self._bans.against(step.action, step.arguments):
            yield f"{name} {ban}"
        elif not self.is_possible(And(tuple(way.needs))):
            needs = list(way.needs)
            for need in way.needs:
                rest = [other for other in needs if other != need]
                needs = needs if self.is_possible(And(tuple(rest))) else rest
            yield f"{name} needs {' and '.join(map(str, needs))}, which never hold together"
        else:
            yield f"{name} can never have that effect"

    def _impossible_literal(self, formula: Formula, positive: bool = True) -> Formula | None:
        """One to blame for the formula's being impossible, if there is one."""
        if isinstance(formula, Not):
            return self._impossible_literal(formula.part, not positive)
        if self.is_possible(formula if positive else Not(formula)):
            return None
        if isinstance(formula, Atom):
            return formula if positive else Not(formula)
        parts: Iterable[Formula]
        if isinstance(formula, And | Or):
            parts = formula.parts
        else:
            cases = assignments(formula.parameters, self._domain, self._grounding.problem.objects)
            parts = (substituted(formula.body, case) for case in cases)
        return next(filter(None, (self._impossible_literal(part, positive) for part in parts)), None)

    def _achievers(self, atom: Atom, adds: bool) -> Iterator[_Way]:
        for action in (*self._domain.actions.values(), *axioms_as_actions(self._domain)):
            for effect in action.effects:
                if (effect.atom.predicate, effect.adds) == (atom.predicate, adds):
                    values = {
                        t: n
                        for t, n in zip(effect.atom.arguments, atom.arguments, strict=True)
                        if t[0] == "?"
                    }
                    if effect.atom.bound(values) == atom:
                        yield from self._ways(
                            action, values, action.parameters + effect.parameters, effect.condition
                        )

    def _ways(
        self, action: Action, values: Values, parameters: tuple[Parameter, ...], condition: Formula
    ) -> Iterator[_Way]:
        ground = self._instantiator
        if any(p.name in values and values[p.name] not in ground.objects(p) for p in parameters):
            return
        cases = ground.cases([p for p in parameters if p.name not in values], values)
        for case in islice(cases, _WAYS_PER_EFFECT):
            needs = conjuncts(substituted(And((action.precondition, condition)), case))
            step = Step(action.name, tuple(case[p.name] for p in action.parameters))
            yield _Way(step, needs, [need for need in needs if not self.is_possible(need)])
